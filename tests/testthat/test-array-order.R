set.seed(1)
order_samples <- c(edge_values, shaped_samples, list(
  labelled(c(2, NA, 1, 2, NaN, 1)), sample(20, 3000, TRUE), c(rnorm(70001), NA), c(NA_real_, NA)
))

test_that("sort, order and rev agree with base R", {
  for (x in order_samples) {
    for (decreasing in c(FALSE, TRUE)) {
      for (na_last in c(NA, TRUE, FALSE)) {
        info <- c(decreasing, na_last)
        expect_like_base(function(x) sort(x, decreasing, na.last = na_last), x, info = info)
        expect_like_base(function(x) order(x, decreasing = decreasing, na.last = na_last), x, info = info)
      }
    }
    expect_like_base(rev, x)
  }
})

test_that("order takes several keys, on the host or the device", {
  first <- sample(c(1:3, NA), 200, TRUE)
  second <- sample(c(0.5, 2, NA), 200, TRUE)
  for (na_last in c(NA, TRUE, FALSE)) {
    expect_like_base(function(x, y) order(x, -y, na.last = na_last), first, second, on = either_side)
  }
  expect_like_base(function(x, y) order(x, y, decreasing = c(TRUE, FALSE), method = "radix"), first, second)
  expect_like_base(order, 1:2, 1:3)
  expect_like_base(function(x) order(x, c("b", "a")), c(1, 1), implicit = "allow")
})

test_that("rank agrees with base R for every way to treat ties and NA", {
  for (x in order_samples) {
    for (ties in c("average", "first", "last", "min", "max", "random")) {
      for (na_last in list(TRUE, FALSE, NA, "keep")) {
        expect_like_base(x, info = c(ties, na_last), f = function(x) {
          set.seed(2)
          rank(x, na_last, ties)
        })
      }
    }
  }
})

test_that("quantile agrees with base R for every type", {
  probs <- c(0, 0.1, 0.25, 1 / 3, 0.5, 0.7, 0.999, 1)
  for (x in c(order_samples, list(1:10, 1:30 / 7))) {
    for (type in 1:9) {
      expect_like_base(function(x) quantile(x, probs, TRUE, type = type), x, tell_na_from_nan = FALSE, info = type)
    }
    expect_like_base(quantile, x)
  }
  expect_like_base(function(x) quantile(x, c(NA, 0.5), names = FALSE), c(1, 5, 2))
  expect_like_base(function(x) quantile(x, 2), c(1, 5, 2))
})

test_that("diff agrees with base R", {
  for (x in c(order_samples, list(labelled(random_matrix(9, 2))))) {
    for (lag in 0:2) {
      for (differences in 1:2) {
        expect_like_base(function(x) diff(x, lag, differences), x, tell_na_from_nan = FALSE, info = c(lag, differences))
      }
    }
  }
})

test_that("sorting keeps the sign of zero", {
  for (x in list(c(0, -0, 1, -0, 0, -1), rep(c(-0, 2, 0, -0), 5000))) {
    for (decreasing in c(FALSE, TRUE)) {
      expect_like_base(function(x) list(1 / sort(x, decreasing), order(x, decreasing = decreasing)), x)
    }
  }
  expect_like_base(function(x) 1 / median(x), c(-0, -0, -0))
})
