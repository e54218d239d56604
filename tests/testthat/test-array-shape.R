test_that("reshaping agrees with base R", {
  reshapes <- list(
    drop, as.matrix, c, diag, isSymmetric, unname,
    function(x) `dim<-`(x, NULL), function(x) `dim<-`(x, c(1, length(x))), function(x) `dim<-`(x, c(2, 3)),
    function(x) `names<-`(x, seq_along(x)), function(x) `rownames<-`(x, c("p", "q")),
    function(x) head(x, 2), function(x) tail(x, 2), function(x) head(x, -1), function(x) tail(x, c(1, 2)),
    function(x) matrix(x), function(x) matrix(x, 2), function(x) matrix(x, ncol = 4, byrow = TRUE),
    function(x) matrix(x, 2, 6, dimnames = list(c("p", "q"), NULL)), function(x) matrix(x, -1),
    function(x) diag(x, 3), function(x) diag(x, 2, 4), function(x) diag(x, names = FALSE),
    function(x) `diag<-`(x, 0.5), function(x) `diag<-`(x, 1:2)
  )
  square <- matrix(1:4, 2, dimnames = list(1:2, 1:2))
  thin <- array(1:2, c(1, 2, 1), list("a", NULL, "b"))
  for (x in c(shaped_samples, list(square, thin))) {
    for (f in reshapes) expect_like_base(f, x, info = deparse(f)[1:2])
  }
  # Under R CMD check, base R would give an error in place of this warning.
  expect_warning(short <- matrix(creategpu(1:6), 2, 2), "differs from the size")
  expect_identical(gathergpu(short), matrix(c(1, 2, 3, 4), 2))
  for (order in list(NULL, c(2, 1, 3), c(3, 1, 2))) expect_like_base(function(x) aperm(x, order), shaped_samples$cube)
})

test_that("results stay on the device, with the class of their shape", {
  x <- creategpu(1:6)
  expect_s3_class(`dim<-`(x, 2:3), "gpumatrix")
  for (out in list(drop(matrix(x)), c(matrix(x)), rep(x, 2), head(x, 2), diag(diag(x)))) {
    expect_s3_class(out, "gpuvector")
  }
  expect_equal(cost_of(drop(as.matrix(x)))$bytes_allocated, 0)
})

test_that("rep agrees with base R", {
  choices <- list(
    list(2), list(0), list(each = 2), list(2, each = 3), list(length.out = 7), list(each = 2, length.out = 5),
    list(c(2, 0, 1)), list(each = 0), list(-1), list(len = 2), list()
  )
  for (x in shaped_samples[c("empty", "scalar", "named", "integers", "matrix", "annotated")]) {
    for (arguments in choices) {
      expect_like_base(function(x) do.call(rep, c(list(x), arguments)), x, info = deparse(arguments))
    }
    expect_like_base(function(x) rep_len(x, 4), x)
    expect_like_base(function(x) rep.int(x, 2), x)
  }
})

test_that("c, cbind and rbind agree with base R", {
  for (x in shaped_samples) {
    for (y in c(shaped_samples, list(NULL))) {
      expect_like_base(function(x, y) c(x, b = y), x, y, on = list(1, 1:2))
      expect_like_base(function(x, y) cbind(x, y), x, y, on = either_side)
      expect_like_base(function(x, y) rbind(x, 1L, last = y), x, y, on = either_side)
    }
    for (level in 0:2) {
      expect_like_base(function(x) cbind(x, x + 1, x + 1234567, deparse.level = level), x, info = level)
    }
  }
  expect_like_base(function(x) c(x, x, use.names = FALSE), c(a = 1))
})

test_that("isSymmetric has base R's tolerance", {
  set.seed(1)
  a <- positive_definite(20)
  for (x in list(a, labelled(a), replace(a, c(2, 21), NA), replace(a, 2, NA), replace(a, 45, Inf), a > 0)) {
    expect_like_base(isSymmetric, x)
    expect_like_base(function(x) isSymmetric(x, check.attributes = FALSE), x)
  }
  for (error in c(1e-15, 1e-12, 1e-3)) {
    for (at in c(2, 85)) {
      expect_like_base(isSymmetric, replace(a, at, a[at] * (1 + error)))
      expect_like_base(function(x) isSymmetric(x, 1e-6), replace(a, at, a[at] * (1 + error)))
    }
  }
})

test_that("binding many parts takes time in proportion to their number", {
  skip_if_instrumented("too slow under a sanitizer")
  row <- creategpu(c(a = 1, b = 2))
  seconds_for <- function(count, last) {
    parts <- c(rep(list(row), count), list(last))
    seconds <- system.time(out <- do.call(rbind, parts), gcFirst = TRUE)[["elapsed"]]
    expect_identical(gathergpu(out), do.call(rbind, gathergpu(parts)))
    seconds
  }
  # The second is left to base R.
  for (last in list(3, 3i)) expect_lt(seconds_for(60000, last), 30 * max(seconds_for(6000, last), 0.1))
})
