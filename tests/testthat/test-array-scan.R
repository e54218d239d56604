# Scans, selection, filters and scatters, in each type and either side of their kernels' tiles.

tile_lengths <- c(1, 17, 4095, 4097, 8193, 33 * 8192 + 1)

typed_sample <- function(n, type) {
  switch(type,
    double = rnorm(n) * 10^runif(n, -3, 3),
    integer = sample(-999:999, n, TRUE),
    logical = runif(n) < 0.4
  )
}

test_that("scans agree with base R, with a missing value or an overflow anywhere", {
  set.seed(1)
  for (n in c(tile_lengths, 1025 * 8192 + 5)) {
    for (type in c("double", "integer", if (n < 1e6) "logical")) {
      x <- typed_sample(n, type)
      for (values in c(list(x), if (n < 1e6) list(replace(x, sample(n, 1), NA)))) {
        for (f in c("cumsum", "cummax", "cummin")) expect_like_base(f, values, floor = 1e3, info = n)
      }
    }
    expect_like_base("cumprod", 1 + rnorm(n) / 1000, tolerance = 1e-11)
  }
  there_and_back <- c(integer(5000), .Machine$integer.max, 1L, -5L, integer(9000))
  expect_like_base(function(x) list(cumsum(x), cumsum(-x), cumsum(x[-5002])), there_and_back)
  expect_like_base(function(x) list(cumprod(x), prod(x)), c(rep(1e200, 3), rep(1e-200, 5), 1e300, 1e100))
})

test_that("sums and scans in single precision keep double's accuracy until they are stored", {
  set.seed(2)
  x <- as_single(rnorm(2e5) * 10^runif(2e5, -9, 9))
  single <- creategpu(x, type = "single")
  expect_equal(sum(single), sum(x), tolerance = 1e-15)
  expect_null(difference(gathergpu(cumsum(single)), cumsum(x), 2^-24, 1, TRUE))
  expect_identical(gathergpu(cummax(single)), cummax(x))
  expect_identical(sum(creategpu(c(2^60, 1, -2^60), type = "single")), 1)
})

test_that("medians and quantiles by selection agree with base R", {
  set.seed(3)
  summaries <- function(x) {
    some <- list(c(0.3, 0.3, 0), 1:15 / 16, 0:40 / 40)
    c(list(median(x), median(x, na.rm = TRUE)), lapply(some, function(p) quantile(x, p, na.rm = TRUE)))
  }
  for (n in tile_lengths) {
    for (type in c("double", "integer", "logical")) {
      x <- typed_sample(n, type)
      for (values in list(x, c(x, x[1]), replace(x, sample(n, 1), NA))) expect_like_base(summaries, values, info = n)
    }
    x <- as_single(rnorm(n))
    expect_identical(summaries(creategpu(x, type = "single")), summaries(x))
  }
  for (x in list(edge_doubles, edge_integers, 1 + (1:999) * 2^-52)) expect_like_base(summaries, x)
})

test_that("sorts of integers agree with base R, whatever their range", {
  set.seed(4)
  sorts <- function(x) list(sort(x), sort(x, TRUE), order(x), order(x, decreasing = TRUE), rank(x))
  ranges <- list(
    0L, 0:1, 0:256, c(0L, .Machine$integer.max), -3:3, edge_integers, c(1:9, NA), edge_logicals, c(TRUE, FALSE)
  )
  for (values in ranges) expect_like_base(sorts, values[sample(length(values), 9001, TRUE)])
  x <- as_single(sample(c(rnorm(99), edge_doubles), 9001, TRUE))
  expect_identical(gathergpu(sorts(creategpu(x, type = "single"))[1:4]), sorts(x)[1:4])
})

test_that("masks pick what base R picks", {
  set.seed(5)
  for (n in c(tile_lengths, 300 * 4096 + 7)) {
    for (share in c(0, 0.01, 0.6, 1)) {
      mask <- runif(n) < share
      picks <- function(x, mask) list(x[mask], (x > 0)[mask], which(mask), cbind(x, 1)[mask, ])
      expect_like_base(picks, rnorm(n), mask)
      if (n < 1e6) expect_like_base(picks, seq_len(n), replace(mask, sample(n, min(n, 3)), NA))
    }
  }
})

test_that("of repeated positions the last one counts", {
  set.seed(6)
  for (n in tile_lengths) {
    for (i in list(sample(n), sample(n, 2 * n, TRUE), rep(n, 5000), sample(n + 9, 3, TRUE))) {
      expect_like_base(function(x, i, y) `[<-`(x, i, y), rnorm(n), i, rnorm(length(i)))
    }
  }
})

test_that("sums by group agree with base R, from one group to as many as rows", {
  set.seed(7)
  n <- 20011
  groupings <- list(
    rep(3L, n), sample(n), sample(7, n, TRUE), pmin(sample(n), 5000L), sample(c(-0.5, Inf, 2), n, TRUE),
    sample(c(-1L, 1L) * .Machine$integer.max, n, TRUE)
  )
  for (group in groupings) {
    sums <- function(x, group) list(rowsum(x, group), rowsum(x[, 1], group, reorder = FALSE, na.rm = TRUE))
    expect_like_base(sums, replace(random_matrix(n, 3), 5, NA), group, on = list(1, 1:2), floor = 100)
    expect_like_base(sums, matrix(sample(-9:9, 2 * n, TRUE), n), group)
  }
})
