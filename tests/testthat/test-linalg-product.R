products <- list(
  "%*%" = function(x, y) x %*% y, crossprod = function(x, y) crossprod(x, y),
  tcrossprod = function(x, y) tcrossprod(x, y)
)

test_that("products give base R's shapes, dimnames and errors", {
  set.seed(1)
  shapes <- list(0, 1, 2, 3, c(1, 1), c(1, 2), c(2, 1), c(2, 3), c(3, 2), c(0, 2), c(2, 0), c(1, 1, 2))
  operands <- lapply(shapes, function(s) if (length(s) == 1) rnorm(s) else array(rnorm(prod(s)), s))
  operands <- c(operands, shaped_samples[c("named", "labelled_matrix", "column")], list(labelled(random_matrix(3, 3))))
  operands <- c(operands, list(matrix(1:9, 3, dimnames = list(down = letters[1:3], across = NULL))))
  for (name in names(products)) {
    for (x in operands) {
      for (y in operands) expect_like_base(products[[name]], x, y, on = either_side, floor = 1, info = name)
    }
  }
  for (x in operands) {
    expect_like_base(crossprod, x, floor = 1)
    expect_like_base(tcrossprod, x, floor = 1)
  }
})

test_that("every routine and transposition agrees with base R", {
  set.seed(2)
  for (shape in list(c(70, 33, 45), c(1, 300, 40), c(40, 300, 1), c(1, 5000, 1), c(32, 32, 32), c(1100, 20, 1100))) {
    x <- random_matrix(shape[[1]], shape[[2]])
    y <- random_matrix(shape[[2]], shape[[3]])
    like_base <- function(f, ...) expect_like_base(f, ..., floor = shape[[2]])
    like_base(function(x, y) x %*% y, x, y)
    like_base(function(x, y) t(x) %*% t(y), t(x), t(y))
    like_base(function(x, y) crossprod(t(x), y), x, y)
    like_base(function(x, y) tcrossprod(x + 1, t(y)), x, y)
    like_base(function(x) x %*% t(x), x)
    gram <- gathergpu(tcrossprod(creategpu(x)))
    expect_identical(gram, t(gram))
  }
  expect_like_base(function(x) x %*% x, random_matrix(20, 20), floor = 20)
  expect_like_base(function(x) t(x) %*% t(x), random_matrix(20, 20), floor = 20)
  expect_like_base(function(x) `dim<-`(t(x), c(6, 2)) %*% 1:2, random_matrix(3, 4), floor = 1)
})

test_that("products keep NA, NaN and Inf", {
  for (n in c(3, 40, 1100)) {
    for (special in c(NA, NaN, Inf)) {
      x <- matrix(rep_len(c(0, 1, 2), n * 4), n)
      x[2, 3] <- special
      expect_like_base(function(x, y) x %*% y, x, matrix(c(1, 1, 0, 1, 2, 2, 2, 2), 4))
      expect_like_base(function(x, y) x %*% y, x, c(1, 1, 0, 1))
      expect_like_base(tcrossprod, x)
    }
  }
})

test_that("a product is single only if no operand is double", {
  set.seed(3)
  x <- as_single(random_matrix(50, 30))
  single <- creategpu(x, type = "single")
  for (out in list(crossprod(single), t(single) %*% single, crossprod(single, single + 0))) {
    expect_true(is_single(out))
    expect_equal(gathergpu(out), crossprod(x), tolerance = 1e-5)
  }
  expect_equal(gathergpu(single %*% single[1, ]), x %*% x[1, ], tolerance = 1e-5)
  expect_false(is_single(crossprod(single, x)))
  expect_equal(gathergpu(crossprod(single, x)), crossprod(x), tolerance = 1e-14)
  expect_like_base(crossprod, matrix(c(TRUE, FALSE, TRUE, TRUE), 2), matrix(1:4, 2))
})

test_that("t(X) %*% X makes no copy of X", {
  x <- onesgpu(1000, 10)
  cost <- cost_of(gpusync(t(x) %*% x))
  expect_equal(c(cost$bytes_allocated, cost$fused_passes), c(800, 0))
})

test_that("mismatched shapes are named", {
  expect_error(eyegpu(2) %*% eyegpu(3), "non-conformable arguments.*2 x 2.*3 x 3", class = "cudamatrix_error")
})

test_that("t transposes every type and shape", {
  for (x in shaped_samples) expect_like_base(t, x)
  for (shape in list(c(1, 50), c(3, 700), c(16, 16), c(33, 65), c(257, 31))) {
    for (values in edge_values) {
      x <- matrix(rep_len(values, prod(shape)), shape[[1]])
      expect_like_base(function(x) gpusync(t(x)), x)
      expect_like_base(function(x) t(t(x)), x)
    }
    x <- matrix(rep_len(c(NA, NaN, 1:5), prod(shape)), shape[[1]])
    expect_true(identical(gathergpu(gpusync(t(creategpu(x, type = "single")))), t(x)))
  }
})

test_that("a large symmetric product keeps the NA that meets a zero", {
  x <- matrix(0, 1024, 2)
  x[, 2] <- 1
  x[c(5, 1000), 1] <- c(NA, Inf)
  expect_like_base(tcrossprod, x, tell_na_from_nan = FALSE)
  expect_like_base(crossprod, t(x), tell_na_from_nan = FALSE)
})
