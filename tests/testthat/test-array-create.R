test_that("a round trip returns an identical object", {
  one_dimensional <- array(1:3 / 2, 3, list(k = c("a", "b", "c")))
  for (x in c(edge_values, shaped_samples, list(one_dimensional, integer(), logical()))) {
    device <- creategpu(x, type = typeof(x))
    expect_true(isgpu(device))
    expect_true(identical(gathergpu(device), x))
    expect_identical(c(length(device), dim(device)), c(length(x), dim(x)))
  }
})

test_that("large arrays survive the chunked and threaded transfers", {
  x <- runif(9e6 + 3)
  for (threads in c(1, 2)) {
    with_options(list(cudamatrix.threads = threads), expect_true(identical(gathergpu(creategpu(x)), x)))
  }
  expect_true(identical(gathergpu(creategpu(x) + 1), x + 1))
  expect_true(identical(gathergpu(creategpu(seq_along(x))), as.double(seq_along(x))))
  expect_lt(max(abs(as_single(x) / x - 1)), 2^-24)
})

test_that("the class follows the shape and the mode", {
  expect_identical(class(creategpu(1:3)), c("gpuvector", "gpuarray", "numeric"))
  expect_identical(class(creategpu(TRUE)), c("gpulogical", "gpuvector", "gpuarray", "logical"))
  expect_identical(class(eyegpu(2)), c("gpumatrix", "gpuarray", "matrix", "array"))
  expect_identical(class(creategpu(array(0, 1:3))), c("gpundarray", "gpuarray", "array"))
  expect_false(isgpu(1:3))
  expect_identical(gathergpu(iris), iris)
})

test_that("types convert as in base R", {
  expect_identical(gathergpu(creategpu(c(a = 1L, b = NA))), c(a = 1, b = NA))
  for (x in edge_values) {
    for (type in c("double", "integer", "logical")) {
      expected <- suppressWarnings(as.vector(x, type))
      expect_true(identical(gathergpu(creategpu(x, type = type)), expected))
      expect_true(identical(gathergpu(creategpu(creategpu(x), type = type)), expected))
    }
  }
})

test_that("single precision takes half the memory and tells NA from NaN", {
  expect_true(identical(as_single(c(NA, NaN, Inf, 0.5, 1e300)), c(NA, NaN, Inf, 0.5, Inf)))
  expect_identical(as_single(0.1), 13421773 / 2^27)
  expect_equal(cost_of(creategpu(numeric(100), type = "single"))$bytes_allocated, 400)
  expect_true(is_single(creategpu(creategpu(1:3, type = "single"))))
})

test_that("nrow and ncol reshape, and must fit", {
  expect_identical(gathergpu(creategpu(1:6, nrow = 2)), matrix(as.double(1:6), 2))
  expect_identical(dim(creategpu(1:6, ncol = 2)), c(3L, 2L))
  expect_identical(dim(creategpu(diag(2), 1, 4)), c(1L, 4L))
  expect_identical(dim(creategpu(numeric(), 0, 3)), c(0L, 3L))
  for (shape in list(list(4, NULL), list(2, 2), list(0, NULL), list(-1, NULL), list(NA, 2), list("a", 1))) {
    expect_error(creategpu(1:6, shape[[1]], shape[[2]]), "nrow", class = "cudamatrix_error")
  }
})

test_that("data frames and dense Matrix objects become matrices", {
  expect_identical(gathergpu(creategpu(mtcars)), as.matrix(mtcars))
  expect_error(creategpu(iris), "column 'Species'.*factor", class = "cudamatrix_error")
  expect_equal(gathergpu(creategpu(Matrix::Matrix(1:6 + 0, 2))), matrix(1:6, 2), ignore_attr = "dimnames")
})

test_that("input that is not numbers is refused by name", {
  refused <- list(
    character = "a", complex = 1i, factor = factor(1), Date = Sys.Date(), POSIXct = Sys.time(),
    integer64 = structure(0, class = "integer64"), list = list(1), "NULL" = NULL, raw = raw(1)
  )
  for (kind in names(refused)) {
    expect_error(creategpu(refused[[kind]]), paste0("'input'.*", kind), class = "cudamatrix_error")
  }
  expect_error(creategpu(1, type = "half"), "'type'", class = "cudamatrix_error")
})

test_that("zeros, ones and the identity are made without a transfer", {
  for (type in c("double", "integer", "logical")) {
    typed <- function(x) `storage.mode<-`(x, type)
    expect_identical(gathergpu(zerosgpu(3, type = type)), typed(numeric(3)))
    expect_identical(gathergpu(onesgpu(2, 3, type)), typed(matrix(1, 2, 3)))
    expect_identical(gathergpu(eyegpu(37, type)), typed(diag(37)))
  }
  expect_true(is_single(eyegpu(2, "single")))
  expect_identical(gathergpu(eyegpu(0)), diag(0))
  expect_equal(cost_of(onesgpu(10, 10))[c("bytes_allocated", "bytes_uploaded")], list(800, 0), ignore_attr = TRUE)
  for (bad in list(-1, NA, 1:2, "3", Inf)) expect_error(zerosgpu(bad), "'nrow'", class = "cudamatrix_error")
})

test_that("print and str download only what they show", {
  x <- creategpu(labelled(matrix(as.double(1:1e6), 1000)))
  cost <- cost_of({
    expect_output(print(x), paste0("gpumatrix: 1000 x 1000, double, on ", gpubackend(), ".*a10 +10 +1010"))
    expect_output(str(list(x)), "gpumatrix \\[1000 x 1000, double, on .*\\] 1 2 3 4 5 \\.\\.\\.")
  })
  expect_lt(cost$bytes_downloaded, 1000)
  expect_output(print(creategpu(c(a = 1.5), type = "single")), "length 1, single.*a.*1.5")
  for (x in shaped_samples) expect_output(print(to_device(x)), "^<gpu")
})

test_that("the single-precision mark counts only where the values bear it out", {
  single <- creategpu(120, type = "single")
  tail <- pweibull(single, 1, lower.tail = FALSE)
  expect_identical(gathergpu(list(log(tail), c(tail, tail))), list(-120, rep(exp(-120), 2)))
  marked <- creategpu(pi)
  attributes(marked) <- attributes(single)
  expect_identical(gathergpu(marked + 0), pi)
  written <- unclass(single)
  written[1] <- pi
  class(written) <- class(single)
  expect_identical(gathergpu(written + 0), pi)
})

test_that("joining or picking values never rounds an integer to single precision", {
  moves <- list(
    cbind, rbind, c, pmax, function(x, v) replace(x, 1, v), function(x, v) ifelse(x == 0:1, x, v),
    function(x, v) `diag<-`(as.matrix(x), v), function(x, v) as.matrix(replace(sparsegpu(x), 1, v)),
    function(x, v) as.matrix(bandedgpu(list(x, v), 0:1))
  )
  single <- creategpu(c(0, 0), type = "single")
  for (move in moves) {
    for (value in list(20240101L, 20240101, 1e300, 1e-300, creategpu(20240101L, type = "integer"))) {
      expect_identical(max(move(single, value)), as.double(value))
    }
    for (value in list(1L, 0.1, TRUE, Inf, NA)) expect_true(is_single(move(single, value)))
  }
})
