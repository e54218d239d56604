reduction_samples <- c(shaped_samples, list(
  edge_integers, edge_logicals, c(TRUE, TRUE), c(FALSE, NA), integer(), logical(), NA_integer_, c(NA, NA_real_),
  c(1, NaN), c(NaN, NA, 1), c(Inf, 1), c(-Inf, Inf, NA), c(-Inf, -Inf), c(0, -0), c(2, 7, 7, 2),
  c(1e308, 1e308, -1e308), c(1e200, 1e200, 1e-200), rep(.Machine$integer.max, 2)
))

test_that("reductions agree with base R on edge values", {
  for (x in reduction_samples) {
    mixed_missing <- any(is.nan(x)) && any(is.na(x) & !is.nan(x)) || all(c(-Inf, Inf) %in% x)
    for (name in c("sum", "prod", "min", "max", "range", "any", "all", "mean", "sd", "median")) {
      for (na_rm in c(FALSE, TRUE)) {
        f <- function(x) do.call(name, list(x, na.rm = na_rm))
        expect_like_base(f, x, tell_na_from_nan = !mixed_missing, info = c(name, na_rm))
      }
    }
    for (name in c("which.min", "which.max", "anyNA")) expect_like_base(name, x)
    expect_like_base(function(x) range(x, finite = TRUE), x)
    expect_like_base(function(x) var(c(x), na.rm = TRUE), x)
    for (name in c("cumsum", "cumprod", "cummax", "cummin")) {
      expect_like_base(name, x, tell_na_from_nan = !mixed_missing)
    }
  }
  expect_like_base(max, c(NaN, NA, 1))
  expect_like_base(cumsum, c(.Machine$integer.max, 1L, -5L))
})

test_that("summaries take several arguments, and return ordinary values", {
  for (name in c("sum", "prod", "min", "range", "any")) {
    expect_like_base(name, c(2L, 5L), 0.5, c(TRUE, FALSE), on = list(1, c(1, 3), 1:3))
    expect_like_base(function(x, y) do.call(name, list(x, y, na.rm = TRUE)), c(NA, 2L), c(NA, 3L), on = list(1, 1:2))
  }
  expect_false(isgpu(sum(eyegpu(2))) || isgpu(range(eyegpu(2))))
})

test_that("reductions and scans are right at every length", {
  set.seed(1)
  for (n in c(awkward_lengths, 3e6 + 1)) {
    x <- runif(n) + 0.5
    for (f in list(sum, mean, var, range, which.max, which.min, cumsum, cummax, cummin, function(x) which(x > 1))) {
      expect_like_base(f, x, tolerance = 1e-14, info = n)
    }
    for (f in list(prod, cumprod)) expect_like_base(f, exp((x - 1) / 100), tolerance = 1e-11)
  }
})

test_that("sums and moments keep their digits", {
  set.seed(2)
  cancelling <- c(1e15, rep(0.1, 1e5), -1e15)
  expect_lt(abs(sum(creategpu(cancelling)) - 1e4), abs(sum(cancelling) - 1e4))
  expect_identical(c(mean(creategpu(rep(0.1, 12345))), var(creategpu(rep(0.1, 12345)))), c(0.1, 0))
  expect_like_base(var, 1e9 + rnorm(1e4), tolerance = 1e-12)
  expect_equal(sum(creategpu(rep(0.1, 1e6), type = "single")), 1e6 * as_single(0.1), tolerance = 1e-14)
  for (trim in c(0.1, 0.25, 0.5)) expect_like_base(function(x) mean(x, trim, na.rm = TRUE), c(rnorm(20), NA), floor = 1)
})

test_that("row and column reductions agree with base R on every shape", {
  set.seed(3)
  shapes <- list(
    c(1, 1), c(0, 3), c(3, 0), c(5, 3), c(9, 300), c(131, 9), c(5, 16), c(300, 17), c(257, 129), c(3, 40001),
    c(10, 8300), c(40001, 3), c(1, 700), c(32, 64), c(61, 2047), c(2, 2048)
  )
  for (shape in shapes) {
    x <- random_matrix(shape[[1]], shape[[2]])
    x[seq_along(x) %% 97 == 5] <- NA
    for (na_rm in c(FALSE, TRUE)) {
      for (f in list(rowSums, colSums, rowMeans, colMeans)) {
        expect_like_base(function(x) f(x, na_rm) + f(x * 2, na_rm), x, floor = 1)
      }
    }
    # The bits do not depend on whether the terms are stored.
    device <- creategpu(x)
    expect_identical(gathergpu(rowSums(device * 2)), 2 * gathergpu(rowSums(device)))
    for (type in c("O", "I", "F", "M", "1", "e")) expect_like_base(function(x) norm(x, type), replace(x, is.na(x), 1))
    for (ties in c("first", "last")) expect_like_base(function(x) max.col(x, ties), round(x), info = ties)
  }
  for (x in shaped_samples) {
    for (f in list(rowSums, colMeans, norm, function(x) rowMeans(x, dims = 2), function(x) colSums(x, dims = 2))) {
      expect_like_base(f, x, info = deparse(f))
    }
  }
})

test_that("apply runs the six usual functions on the device", {
  set.seed(4)
  gappy <- labelled(replace(random_matrix(7, 4), c(2, 9, 16, 23, 3), NA))
  for (x in list(gappy, matrix(c(1:5, NA), 2), gappy > 0, matrix(.Machine$integer.max, 2, 2), matrix(1:3))) {
    for (f in list(sum, mean, min, max, var, sd, stats::sd, "mean")) {
      for (margin in 1:2) {
        expect_like_base(function(x) apply(x, margin, f), x, floor = 1, info = deparse(f)[[1]])
        expect_like_base(function(x) apply(x, margin, f, na.rm = TRUE), x, floor = 1, info = deparse(f)[[1]])
      }
    }
  }
})

test_that("max.col breaks ties evenly at random", {
  set.seed(5)
  expect_like_base(max.col, rbind(random_matrix(50, 6), NA))
  picks <- gathergpu(max.col(creategpu(rbind(matrix(c(5, 1, 5 + 1e-9, 5), 3000, 4, byrow = TRUE), NA, 1:4))))
  expect_identical(picks[3001:3002], c(NA, 4L))
  expect_identical(sort(unique(picks[1:3000])), c(1L, 3L, 4L))
  expect_gt(chisq.test(table(picks[1:3000]))$p.value, 0.001)
})
