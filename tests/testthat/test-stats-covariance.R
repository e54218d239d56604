rules <- c("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")

awkward_data <- function() {
  x <- labelled(random_matrix(12, 7))
  x[, 2] <- 0.1
  x[2:5, 3] <- NA
  x[, 4] <- c(NA, 1:4, rep(0.3, 7))
  x[1, 5] <- NaN
  x[, 6] <- round(x[, 6])
  x[3, 7] <- Inf
  list(
    longley = as.matrix(longley), air = as.matrix(airquality), awkward = x, complete = x[6:12, ],
    one_row = unname(x[7, , drop = FALSE]),
    disjoint = cbind(c(1, 2, NA, NA), c(NA, NA, 3, 5), NA), logical = random_matrix(9, 2) > 0,
    integer = matrix(c(1:5, 3L), 3)
  )
}

test_that("cov, cor and var agree with stats under every rule", {
  set.seed(1)
  inputs <- awkward_data()
  for (name in names(inputs)) {
    x <- inputs[[name]]
    for (use in rules) {
      like_stats <- function(f, ...) {
        expect_like_base(f, ..., tolerance = 1e-12, floor = 1, tell_na_from_nan = FALSE, info = c(name, use, method))
      }
      for (method in c("pearson", "spearman")) {
        for (f in c(cor, if (method == "pearson" || use != "pairwise.complete.obs") cov)) {
          like_stats(function(x) f(x, use = use, method = method), x)
          like_stats(function(x, y) f(x, y, use, method), x, x[, 2:1, drop = FALSE], on = either_side)
          like_stats(function(x, y) f(x, y, use, method), x[, 1], x)
          like_stats(function(x, y) f(x, y, use, method), x[, 1], x[, 2])
        }
      }
      like_stats(function(x) list(var(x, use = use), var(x[, 1, drop = FALSE], x, use = use)), x)
    }
    like_stats(function(x) list(var(x), var(x, na.rm = TRUE)), x)
  }
  x <- inputs$longley
  expect_like_base(function(x) cor(x, longley), x, floor = 1)
  expect_like_base(function(x) cor(x, method = "kendall"), x, implicit = "allow")
  for (f in list(cor, cov)) expect_like_base(f, x[, 1], implicit = "allow")
  expect_error(cor(creategpu(x), 1:3), "incompatible dimensions", class = "cudamatrix_error")
  expect_error(cor(creategpu(x), use = "some"), "'use'")
})

test_that("a constant column gives NA, and a warning", {
  x <- cbind(0.1, c(1, 5, 2), c(NA, 1, 2))
  for (use in rules[-2]) {
    expect_warning(out <- gathergpu(cor(creategpu(x), use = use)), "standard deviation is zero")
    expect_identical(out[1, 2:3], c(NA_real_, NA_real_))
  }
  expect_silent(cor(creategpu(x[, -1])))
})

test_that("data far from zero keep their digits", {
  set.seed(2)
  x <- random_matrix(500, 6) + 1e9
  gappy <- replace(x, sample(3000, 300), NA)
  # One pair's rows lie far from their columns' means.
  gappy[1:250, 1] <- NA
  gappy[1:250, 2] <- -1e9
  for (f in list(cov, cor)) {
    expect_like_base(f, x, tolerance = 1e-12, floor = 1)
    expect_like_base(function(x) f(x, use = "pairwise"), gappy, tolerance = 1e-12, floor = 1)
  }
  single <- creategpu(x - 1e9 + 1e5, type = "single")
  expect_true(is_single(cor(single)) && is_single(cov(single, use = "pairwise")))
  expect_equal(gathergpu(cov(single)), cov(gathergpu(single)), tolerance = 1e-6)
  extreme <- creategpu(sweep(x - 1e9, 2, 10^c(25, -25, 0, 0, 0, 0), "*"), type = "single")
  expect_equal(gathergpu(cor(extreme)), cor(gathergpu(extreme)), tolerance = 1e-6)
})

test_that("pairs are computed by products, and nothing is downloaded", {
  set.seed(3)
  cost <- function(p) {
    x <- creategpu(replace(random_matrix(300, p), sample(300 * p, 30 * p), NA))
    cost_of(gpusync(cor(x, use = "pairwise")))[c("fused_passes", "bytes_downloaded")]
  }
  expect_identical(cost(100), cost(20))
  x <- replace(round(random_matrix(30, 8)), sample(240, 40), NA)
  zeros <- list(count = rep(30, 64), covariance = numeric(64), xy = numeric(64), xx = numeric(64), yy = numeric(64))
  in_batches <- function(most) {
    gathergpu(cudamatrix:::recompute_moments(zeros, creategpu(1:64), creategpu(x), creategpu(x), TRUE, most))
  }
  expect_identical(in_batches(30 * 7), in_batches(2^24))
})

test_that("cov2cor agrees with stats", {
  for (v in list(cov(longley), matrix(4), diag(c(1, 0, 2)), matrix(c(4L, 1L, 1L, 9L), 2))) expect_like_base(cov2cor, v)
  expect_like_base(cov2cor, matrix(1:6, 2), implicit = "allow")
})

test_that("the centred copy is released at once, and the data are not", {
  host <- random_matrix(5000, 4)
  x <- creategpu(host)
  for (f in list(cov, cor, function(x) cov(x, x), function(x) cor(x, x))) {
    expect_lt(cost_of(out <- f(x))$bytes_live, 8 * 5000)
    expect_equal(gathergpu(out), f(host))
  }
  expect_identical(gathergpu(x), host)
})
