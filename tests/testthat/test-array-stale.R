test_that("behaviour follows the real shape where base code has left a stale class", {
  reshapes <- list(
    function(x) base::drop(x[, 1, drop = FALSE]), function(x) structure(c(x), dim = dim(x)),
    function(x) `attr<-`(x, "dim", NULL), function(x) structure(x, dim = c(2, 2, 3))
  )
  uses <- list(
    function(x) head(x, 2), function(x) tail(x, 2), function(x) subset(x, rep(c(TRUE, FALSE), NROW(x) / 2)), unique,
    duplicated, anyDuplicated, summary, as.data.frame, t, as.matrix, function(x) x + 1, function(x) x[2:3],
    function(x) boxplot(x, plot = FALSE)$stats, function(x) cbind(x, 1), rev, function(x) dim(format(x))
  )
  for (reshape in reshapes) {
    for (use in uses) {
      expect_like_base(function(x) use(reshape(x)), matrix(c(1, 2, 1, 4, 5, 6), 6, 2), implicit = "allow",
                       info = deparse(use)[1:2])
    }
  }
  expect_like_base(function(x) isSymmetric(structure(x, dim = c(2, 2))), c(1, 0, 0, 1))
  expect_output(print(base::drop(onesgpu(3, 1))), "<gpuvector: length 3")
})
