test_that("vctrs combines device arrays with ordinary ones, and takes them as subscripts", {
  skip_if_not_installed("vctrs")
  uses <- list(
    function(x) vctrs::vec_c(x, 1L, NA, TRUE), function(x) vctrs::vec_c(0.5, x, x > 1), function(x) vctrs::vec_c(x),
    function(x) vctrs::vec_ptype2(x, 1L), function(x) vctrs::vec_assign(x, 1, 5L), function(x) vctrs::vec_match(2, x),
    function(x) vctrs::vec_rbind(cbind(a = x, b = 1), cbind(a = 0, b = 0)), function(x) vctrs::vec_slice(7:9, x),
    function(x) vctrs::vec_slice(7:9, x > 1), function(x) vctrs::vec_slice(7:9, which(x > 2)),
    function(x) vctrs::vec_slice(7:9, x^0)
  )
  for (x in list(c(3, 1, 2), c(3L, 1L, 2L))) {
    for (use in uses) expect_like_base(use, x, implicit = "allow", info = deparse(body(use)))
  }
})

test_that("dplyr takes device arrays as columns", {
  skip_if_not_installed("dplyr")
  table <- function(...) dplyr::tibble(...)
  uses <- list(
    function(x) dplyr::bind_rows(table(a = x), table(a = 1:2), table(b = TRUE)),
    function(x) dplyr::bind_rows(table(a = 1:2), table(a = x > 1)),
    function(x) dplyr::left_join(table(k = x, z = 1:3), table(k = c(1, 3), y = 4:5), by = "k"),
    function(x) {
      groups <- dplyr::group_by(table(g = c(1, 1, 2), a = x), !!quote(g))
      as.data.frame(dplyr::mutate(groups, b = !!quote(if (g[[1]] == 1) x[1:2] else a * 2)))
    },
    function(x) dplyr::arrange(dplyr::filter(table(a = x), x > 1), !!quote(a))
  )
  for (use in uses) expect_like_base(use, c(3, 1, 2), implicit = "allow", info = deparse(body(use)))
})
