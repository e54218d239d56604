expect_like_lm <- function(x, y, w = NULL, tolerance = 1e-9) {
  expected <- if (is.null(w)) lm.fit(x, y) else lm.wfit(x, y, w)
  parts <- c("coefficients", "residuals", "fitted.values", "rank", "df.residual", if (!is.null(w)) "weights")
  for (place in list(identity, creategpu)) {
    fit <- with_options(list(cudamatrix.implicit = "error"), lmfitgpu(place(x), y, w))
    expect_identical(isgpu(fit$residuals), isgpu(place(x)))
    expect_equal(gathergpu(fit[parts]), expected[parts], tolerance = tolerance)
  }
  errors <- apply(as.matrix(y), 2, function(y) sqrt(diag(suppressWarnings(vcov(lm(y ~ 0 + x, weights = w))))))
  expect_equal(as.vector(fit$std.errors), as.vector(errors), tolerance = tolerance)
}

test_that("lmfitgpu agrees with lm.fit and lm.wfit", {
  set.seed(1)
  expect_like_lm(cbind(1, as.matrix(longley[-7])), longley$Employed)
  cars <- model.matrix(mpg ~ ., mtcars)
  aliased <- cbind(cars[, 1:3], twice = 2 * cars[, 2], zero = 0, cars[, 4:6])
  for (x in list(cars, aliased, unname(cars[, 6, drop = FALSE]))) {
    for (y in list(setNames(mtcars$mpg, rownames(mtcars)), as.matrix(mtcars[c("mpg", "qsec")]) + rnorm(64), 1:32)) {
      for (w in list(NULL, runif(32), rep(0:3, 8))) expect_like_lm(x, y, w)
    }
  }
  expect_like_lm(random_matrix(3, 6), rnorm(3))
  expect_like_lm(random_matrix(3000, 30), random_matrix(3000, 1))
  expect_identical(lmfitgpu(matrix(0, 3, 2), 1:3)$coefficients, c(x1 = NA_real_, x2 = NA_real_))
  expect_identical(lmfitgpu(matrix(0, 3, 0), 1:3)$residuals, c(1, 2, 3))
  single <- lmfitgpu(creategpu(aliased, type = "single"), creategpu(mtcars$mpg, type = "single"), rep(2, 32))
  expect_true(all(vapply(single[1:4], is_single, NA)))
  expect_equal(gathergpu(single$coefficients), lm.fit(aliased, mtcars$mpg)$coefficients, tolerance = 1e-4)
})

test_that("lmfitgpu names what is wrong with its input", {
  x <- cbind(1, 1:3)
  expect_error(lmfitgpu(x, 1:2), "incompatible", class = "cudamatrix_error")
  expect_error(lmfitgpu(x, c(1, NA, 3)), "missing values in 'y'")
  expect_error(lmfitgpu(x * Inf, 1:3), "missing values in 'x'")
  expect_error(lmfitgpu(x, 1:3, c(1, -1, 1)), "negative weights")
  expect_error(lmfitgpu(x[0, ], numeric()), "0 \\(non-NA\\) cases")
  expect_error(lmfitgpu(iris, iris[[1]]), "Species")
})

expect_like_glm <- function(call, tolerance = 1e-8, derived = TRUE) {
  call <- substitute(call)
  expected <- with_warnings(eval.parent(call))
  call$method <- glmfitgpu
  actual <- with_options(list(cudamatrix.implicit = "error"), with_warnings(eval.parent(call)))
  expect_identical(actual$warnings, expected$warnings)
  view <- function(fit) {
    # Beyond the rank, the factors hold only rounding errors.
    arbitrary <- if (anyNA(coef(fit))) c("qr", "R", "effects")
    more <- if (derived) {
      list(
        coef(summary(fit)), vcov(fit), predict(fit, type = "response", se.fit = TRUE), hatvalues(fit),
        as.matrix(anova(fit, test = "Chisq")), logLik(fit)
      )
    }
    c(list(names(fit), class(fit)), fit[setdiff(names(fit), c("call", "method", "control", "family", arbitrary))], more)
  }
  suppressWarnings(expect_equal(view(actual$value), view(expected$value), tolerance = tolerance))
}

test_that("glmfitgpu agrees with glm for the usual families and links", {
  for (link in c("logit", "probit", "cloglog", "cauchit")) {
    expect_like_glm(glm(cbind(ncases, ncontrols) ~ agegp + alcgp, binomial(link), esoph))
  }
  expect_like_glm(glm(factor(am) ~ wt, binomial, mtcars))
  expect_like_glm(glm(am > 0 ~ wt, quasibinomial, mtcars, weights = carb - 1))
  for (link in c("log", "sqrt", "identity")) expect_like_glm(glm(breaks ~ wool * tension, poisson(link), warpbreaks))
  expect_like_glm(glm(carb ~ wt + offset(log(hp)), quasipoisson, mtcars, weights = gear))
  for (link in c("identity", "log", "inverse")) {
    expect_like_glm(glm(Ozone ~ Wind + Temp, gaussian(link), airquality, na.action = na.exclude))
    expect_like_glm(glm(mpg ~ wt + hp, Gamma(link), mtcars))
  }
  expect_like_glm(glm(mpg ~ wt, inverse.gaussian, mtcars))
  expect_like_glm(glm(Employed ~ ., gaussian, longley))
  expect_like_glm(glm(carb ~ wt + I(2 * wt) + hp, poisson, mtcars))
  expect_like_glm(glm(carb ~ 0 + wt, poisson, mtcars, offset = qsec / 100))
  expect_like_glm(glm(carb ~ 0, poisson, mtcars), derived = FALSE)
  expect_like_glm(glm(carb ~ wt, poisson, mtcars, start = c(1, 0)), derived = FALSE)
  expect_like_glm(glm(carb ~ wt, poisson, mtcars, etastart = wt / 3))
  expect_like_glm(glm(carb ~ wt, poisson, mtcars, mustart = wt))
})

test_that("any other family works, and a changed one is respected", {
  changed <- poisson()
  changed$variance <- function(mu) mu^1.5
  for (family in list(MASS::negative.binomial(3), quasi(power(1 / 3), "mu"), changed)) {
    expect_like_glm(glm(breaks ~ wool + tension, family, warpbreaks))
  }
})

test_that("the iteration of a usual family downloads no vector", {
  set.seed(2)
  x <- creategpu(cbind(1, random_matrix(5000, 3)))
  y <- rbinom(5000, 1, 0.3)
  downloaded <- function(maxit) {
    cost_of(suppressWarnings(glmfitgpu(x, y, family = binomial(), control = list(maxit = maxit))))$bytes_downloaded
  }
  expect_lt(downloaded(3) - downloaded(1), 2000)
  fit <- glmfitgpu(x, creategpu(y), family = binomial())
  expect_true(isgpu(fit$qr$qr))
  expect_equal(gathergpu(fit)[1:7], glm.fit(gathergpu(x), y, family = binomial())[1:7])
})

test_that("separation, halved steps and non-convergence warn as in R", {
  separated <- data.frame(x = 1:10, y = rep(0:1, each = 5))
  expect_like_glm(glm(y ~ x, binomial, separated), tolerance = 1e-4, derived = FALSE)
  expect_like_glm(glm(am ~ wt, binomial, mtcars, control = list(maxit = 2)))
  expect_like_glm(glm(am ~ wt, binomial("log"), mtcars, start = c(-1, 0), maxit = 4), derived = FALSE)
  expect_error(glm(am ~ wt, binomial("log"), mtcars, method = glmfitgpu), "no valid set of coefficients")
  expect_error(glm(am ~ wt + I(-wt), binomial, mtcars, singular.ok = FALSE, method = glmfitgpu), "singular fit")
  expect_error(glm(wt ~ am, binomial, mtcars, method = glmfitgpu), "y values must be")
  expect_error(glmfitgpu(diag(2), 1:3), "incompatible")
  expect_error(glmfitgpu(diag(2), 1:2, offset = 1:3), "'offset'")
  expect_error(glmfitgpu(diag(2), 1:2, family = "poisson"), "family object")
  traced <- function(...) capture.output(invisible(glm(am ~ wt, binomial, mtcars, trace = TRUE, ...)))
  expect_identical(traced(method = glmfitgpu), traced())
})

test_that("residuals are orthogonal to an ill-conditioned model matrix, also when it is streamed", {
  set.seed(1)
  t <- runif(20000)
  x <- outer(t, 0:12, "^")
  y <- sin(5 * t) + rnorm(20000)
  for (w in list(NULL, runif(20000))) {
    largest_cosine <- function(r) {
      max(abs(crossprod(x, if (is.null(w)) r else w * r)) / sqrt(colSums(x^2) * sum(r^2)))
    }
    expect_lt(largest_cosine(lmfitgpu(x, y, w)$residuals), 1e-14)
    expect_lt(largest_cosine(with_room(4e6, lmfitgpu(x, y, w))$residuals), 1e-14)
  }
})

test_that("a row of zero weight may hold anything", {
  set.seed(1)
  x <- cbind(1, rnorm(20000))
  y <- rnorm(20000)
  w <- c(0, 0, 0, runif(19997))
  x[1, 2] <- NA
  y[2:3] <- c(NA, Inf)
  parts <- c("coefficients", "residuals", "fitted.values", "df.residual")
  for (room in c(1e6, 1e8)) expect_equal(with_room(room, lmfitgpu(x, y, w))[parts], lm.wfit(x, y, w)[parts])
  expect_error(lmfitgpu(x, y, w + 1), "missing values in 'x'")
})
