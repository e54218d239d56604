# Data far from unit size, whose squares and products leave the range of doubles. Base R overflows in
# some of these too, so the reference is its answer at unit size, scaled.

scale_pairs <- list(c(1e160, 1e160), c(1e-160, 1e-160), c(1e160, 1), c(1, 1e-160), c(1e14, 1e300), c(3e153, 3e153))

set.seed(1)
unit_x <- random_matrix(50, 4)
unit_y <- drop(unit_x %*% 1:4) + rnorm(50)
gappy_x <- replace(unit_x, c(3, 60, 170), NA)

test_that("correlations and covariances hold at any scale", {
  expect_equal(cor(creategpu(c(1, 2, 4, 3, 9) * 1e160), c(1, 3, 2, 5, 7)), cor(c(1, 2, 4, 3, 9), c(1, 3, 2, 5, 7)))
  for (scales in c(scale_pairs, list(c(1e300, 1e-300)))) {
    y <- creategpu(unit_y * scales[[2]])
    for (use in c("everything", "complete.obs", "pairwise.complete.obs")) {
      for (host in list(unit_x, gappy_x)) {
        x <- creategpu(host * scales[[1]])
        expect_equal(gathergpu(cor(x, use = use)), cor(host, use = use), tolerance = 1e-12)
        expect_equal(gathergpu(cor(x, y, use)), cor(host, unit_y, use), tolerance = 1e-12)
        expect_equal(gathergpu(cov(x, y, use)), cov(host, unit_y, use) * prod(scales), tolerance = 1e-12)
      }
    }
  }
  for (scale in c(1e-25, 1e25)) {
    expect_equal(gathergpu(cor(creategpu(unit_x * scale, type = "single"))), cor(unit_x), tolerance = 1e-6)
  }
  outlier <- cbind(c(1e200, unit_y), c(NA, unit_x[, 1]))
  expect_like_base(function(x) cor(x, use = "pairwise"), outlier)
})

test_that("a variance is finite wherever base R's is", {
  x <- cbind(c(5e154, numeric(99)), 1:100, c(1e160, numeric(99)))
  expect_like_base(function(x) list(var(x[, 1]), sd(x[, 1]), apply(x, 2, var), apply(x, 2, sd)), x)
})

test_that("least squares, with its standard errors, holds at any scale", {
  reference <- lm(unit_y ~ unit_x - 1)
  table <- unname(summary(reference)$coefficients)
  for (scales in c(scale_pairs, list(c(1e-14, 1e-300)))) {
    x <- creategpu(unit_x * scales[[1]])
    y <- creategpu(unit_y * scales[[2]])
    ratio <- scales[[2]] / scales[[1]]
    fit <- lapply(gathergpu(lmfitgpu(x, y)), unname)
    expect_equal(gathergpu(qr.solve(x, y)) / ratio, table[, 1], tolerance = 1e-12)
    expect_equal(cbind(fit$coefficients, fit$std.errors) / ratio, table[, 1:2], tolerance = 1e-12)
    expect_equal(fit$residuals / scales[[2]], unname(resid(reference)), tolerance = 1e-12)
  }
  single <- Map(function(x, scale) creategpu(x * scale, type = "single"), list(unit_x, unit_y), c(1e5, 1e35))
  expect_equal(gathergpu(qr.solve(single[[1]], single[[2]])) / 1e30, table[, 1], tolerance = 1e-5)
})

test_that("factorizations and clusters hold at any scale", {
  square <- unit_x[1:4, ]
  clusters <- function(x) kmeans(x, x[1:3, ], 50, algorithm = "Lloyd")
  for (scale in c(1e-160, 1e160)) {
    proportional <- list(
      function(x) svd(x)$d, function(x) prcomp(x)$sdev, function(x) norm(x, "F"), function(x) qr.R(qr(x)),
      function(x) clusters(x)$centers
    )
    for (f in proportional) expect_equal(gathergpu(f(creategpu(unit_x * scale))) / scale, f(unit_x))
    expect_equal(gathergpu(solve(creategpu(square * scale))) * scale, solve(square))
    expect_equal(rcond(creategpu(square * scale)), rcond(square))
    binary <- function(fit, x) fit(x, unit_y > 0, family = quasibinomial("cauchit"), control = list(maxit = 3))
    fits <- suppressWarnings(list(binary(glmfitgpu, unit_x * scale), binary(glm.fit, unit_x)))
    expect_equal(fits[[1]]$coefficients * scale, fits[[2]]$coefficients)
  }
})
