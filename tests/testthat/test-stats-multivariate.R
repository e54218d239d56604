arrests <- as.matrix(USArrests)

test_that("scale agrees with base R", {
  inputs <- list(arrests, as.matrix(airquality[1:4]), cbind(1, 1:3, c(NA, NA, 2), NA), arrests[1, , drop = FALSE] + 1e9)
  for (x in inputs) {
    for (center in list(TRUE, FALSE, c(a = 1.5, b = 2, c = 3, d = 4), 1:2 / 2)) {
      for (by in list(TRUE, FALSE, 4:1)) {
        # The constants are attributes, which must be compared to rounding.
        parts <- function(x) {
          out <- scale(x, center, by)
          list(out[, , drop = FALSE], attr(out, "scaled:center"), attr(out, "scaled:scale"))
        }
        expect_like_base(parts, x, floor = 1, tell_na_from_nan = FALSE)
      }
    }
  }
  expect_like_base(scale, c(a = 1, b = 3))
  expect_true(is_single(scale(creategpu(arrests, type = "single"))))
})

test_that("mahalanobis agrees with stats", {
  places <- list(1, 2, 3, 1:3)
  for (x in list(arrests, arrests[1, ])) {
    expect_like_base(mahalanobis, x, colMeans(arrests), cov(arrests), on = places, tolerance = 1e-11)
  }
  expect_like_base(function(x, v) mahalanobis(x, FALSE, v, inverted = TRUE), arrests, cov(arrests))
  expect_like_base(mahalanobis, arrests, 1:4, matrix(1, 4, 4))
})

test_that("rowsum agrees with base R", {
  set.seed(1)
  inputs <- list(arrests, replace(arrests, c(3, 60), NA), arrests[, 1], matrix(sample(100L), 50), random_matrix(50, 40))
  for (x in inputs) {
    for (group in list(state.region, as.character(state.division), sample(9:1 / 2, 50, TRUE), arrests[, 1] > 7, 1:3)) {
      for (flag in c(TRUE, FALSE)) {
        expect_like_base(function(x, group) rowsum(x, group, flag, !flag), x, group, on = list(1, 1:2), floor = 10)
      }
    }
  }
  expect_like_base(rowsum, c(.Machine$integer.max, 1L, 2L), c(1, 1, NA), implicit = "allow")
})

test_that("prcomp agrees with stats, up to signs", {
  set.seed(2)
  settings <- list(list(), list(scale. = TRUE), list(center = FALSE, rank. = 2), list(tol = 0.1), list(retx = FALSE))
  for (x in list(arrests, as.matrix(longley), random_matrix(300, 40) + 1e6)) {
    for (arguments in settings) {
      unsigned <- function(x) {
        out <- do.call(prcomp, c(list(x), arguments))
        out[] <- lapply(out, abs)
        out
      }
      expect_like_base(unsigned, x, tolerance = 1e-7, floor = 1, info = names(arguments))
    }
  }
  expect_like_base(function(x) prcomp(x)$sdev, t(arrests), floor = 1e4)
  expect_error(prcomp(creategpu(cbind(1:3, 1)), scale. = TRUE), "constant")
  expect_error(prcomp(creategpu(cbind(1:3, NA))), "missing")
})

test_that("summary, predict and biplot take the components", {
  device <- creategpu(arrests[rep(1:50, 100), ])
  expect_lt(cost_of(prcomp(device, scale. = TRUE))$bytes_downloaded, 2000)
  fit <- prcomp(creategpu(arrests), scale. = TRUE)
  expect_true(isgpu(fit$x))
  expect_equal(summary(fit)$importance, summary(prcomp(arrests, scale. = TRUE))$importance)
  for (new in list(USArrests[1:3, ], creategpu(arrests[1:3, ]))) {
    expect_equal(gathergpu(predict(fit, new)), gathergpu(fit$x[1:3, ]))
  }
  pdf(NULL)
  on.exit(dev.off())
  expect_silent(biplot(fit))
})

test_that("dist has the bits of stats", {
  set.seed(3)
  far <- 1e9 + 1e-5 * random_matrix(130, 35)[c(1:129, 1), ]
  special <- rbind(c(1, NA, 3), c(NA, 2, NA), c(Inf, 1, 0), c(Inf, 3, -Inf), NA)
  for (x in list(arrests, as.matrix(airquality), far, special, c(a = 1L, b = 5L), random_matrix(65, 1) > 0)) {
    for (method in c("euclidean", "manh", "maximum")) {
      expect_like_base(function(x) dist(x, method, upper = TRUE), x, tolerance = 2^-52, info = method)
    }
  }
  for (x in list(arrests, 1)) expect_like_base(function(x) dist(x, "minkowski", p = 3), x, implicit = "allow")
  expect_like_base(function(x) list(hclust(dist(x))$merge, cmdscale(dist(x))), arrests, floor = 100)
})

test_that("dist holds to single precision, also at the ends of its range", {
  set.seed(3)
  points <- random_matrix(70, 37)[c(1:69, 1), ]
  special <- replace(points, c(3, 500, 501, 2000, 2001), c(NA, Inf, Inf, NaN, -Inf))
  for (x in list(points, 1e4 + points, points * 1e-30, points * 1e-19, points * 1e18, points * 1e36, special)) {
    single <- creategpu(x, type = "single")
    for (method in c("euclidean", "manhattan", "maximum")) {
      expect_null(difference(c(dist(single, method)), c(dist(gathergpu(single), method)), 4 * 2^-23, 0, FALSE))
    }
  }
})

test_that("k-means takes the same steps as stats", {
  set.seed(4)
  ties <- matrix(sample(4, 600, TRUE), 300)
  for (x in list(arrests, as.matrix(iris[1:4]), random_matrix(2000, 40), ties, cbind(rnorm(90) + 1e9))) {
    starts <- unique(x)[1:5, , drop = FALSE]
    for (centers in list(starts, rbind(starts, -1e6), 1, 9)) {
      for (arguments in list(list(), list(iter.max = 2), list(iter.max = 100, nstart = 3))) {
        seeded <- function(x) {
          set.seed(5)
          do.call(kmeans, c(list(x, centers, algorithm = "Lloyd"), arguments))
        }
        expect_like_base(seeded, x, tolerance = if (ncol(x) == 1) 1e-9 else 1e-12, floor = 1e3, info = names(arguments))
      }
    }
  }
  lloyd <- function(x, centers, ...) kmeans(creategpu(x), centers, ..., algorithm = "Lloyd")
  expect_warning(lloyd(arrests, arrests[1:4, ], 1), "did not converge in 1 iteration")
  expect_warning(lloyd(arrests, rbind(arrests[1, ], 1e6)), "empty cluster")
  expect_error(lloyd(arrests, arrests[c(1, 1), ]), "not distinct")
  expect_error(lloyd(ties, 17), "distinct data points")
  expect_error(lloyd(replace(arrests, 1, NA), 2), "missing")
})

test_that("the nearest centre by products is the exact one, also at ties and far from the origin", {
  set.seed(5)
  grid <- matrix(sample(0:3, 900, TRUE), 300)
  for (x in list(grid / 10, 1e9 + grid + rnorm(900) * 1e-7, rbind(grid * 1e-9, 1e6), random_matrix(300, 3) * 1e-90)) {
    centres <- x[1:40, ]
    expected <- apply(x, 1, function(point) which.min(Reduce(`+`, asplit((t(centres) - point)^2, 1))))
    points <- cudamatrix:::points_for_products(creategpu(x))
    for (most in c(1000, 1e6)) {
      expect_identical(gathergpu(cudamatrix:::nearest_centres(points, creategpu(centres), most)), expected)
    }
    by_products <- cudamatrix:::centre_finder(creategpu(x), nrow(centres), most_terms = 0)
    expect_identical(gathergpu(by_products(creategpu(centres))), expected)
    expect_identical(gathergpu(cudamatrix:::nearest_exactly(creategpu(x), creategpu(centres), 1)), expected)
  }
})
