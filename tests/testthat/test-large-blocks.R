# Runs `code` with room for a quarter of `x`.
streamed <- function(x, code) with_options(list(cudamatrix.implicit = "error"), with_room(2 * length(x), code))

test_that("lmfitgpu streams a matrix that does not fit", {
  set.seed(1)
  d <- regression_data(20001, 12)
  for (y in list(d$normal, cbind(a = d$normal, b = d$count), unname(d$count))) {
    for (w in list(NULL, d$w)) expect_equal(streamed(d$x, lmfitgpu(d$x, y, w)), lmfitgpu(d$x, y, w), tolerance = 1e-10)
  }
  frame <- as.data.frame(d$x)
  expect_equal(streamed(d$x, lmfitgpu(frame, d$normal))$coefficients, lm.fit(d$x, d$normal)$coefficients)
  y <- creategpu(d$normal)
  expect_equal(gathergpu(streamed(cbind(d$x, d$x), lmfitgpu(d$x, y))), lmfitgpu(d$x, d$normal))
  d$x[20001, 1] <- NA
  expect_error(streamed(d$x, lmfitgpu(d$x, d$normal)), "missing values in 'x'", class = "cudamatrix_error")
})

test_that("a streamed fit keeps the digits of an ill-conditioned problem", {
  x <- outer(seq(0, 1, length.out = 20000), 0:9, "^")
  y <- drop(x %*% rep(1, 10))
  expect_lt(max(abs(streamed(x, lmfitgpu(x, y))$coefficients - 1)), 1e-7)
})

test_that("glmfitgpu streams a matrix that does not fit, and returns all that glm.fit does", {
  set.seed(2)
  d <- regression_data(8001, 12)
  full <- d$x[, -4]
  # Less than the matrix, and enough for blocks of 512 rows.
  streamed <- function(x, code) with_room(7e5, code)
  # The first block is all but empty.
  sparse_start <- replace(d$w, 4:600, 0)
  calls <- alist(
    fit(full, d$binary, family = binomial()),
    fit(unname(full), cbind(d$binary, d$w), family = binomial("probit"), intercept = FALSE),
    fit(full, d$count, sparse_start, offset = d$offset, family = poisson(), start = rep(0.1, 11)),
    fit(full, d$positive, family = Gamma("log"), control = list(maxit = 2)),
    fit(full, d$count, family = MASS::negative.binomial(3)),
    fit(d$x, d$normal, d$w + 1)
  )
  for (call in calls) {
    expected <- with_warnings(eval(call, list(fit = glm.fit)))
    actual <- with_warnings(streamed(full, eval(call, list(fit = glmfitgpu))))
    # Beyond the rank, the factors hold only rounding errors.
    arbitrary <- if (anyNA(expected$value$coefficients)) c("qr", "R", "effects")
    parts <- setdiff(names(expected$value), c("family", arbitrary))
    expect_identical(names(actual$value), names(expected$value))
    expect_equal(actual$value[parts], expected$value[parts], tolerance = 1e-9, info = deparse(call))
    expect_identical(actual$warnings, expected$warnings)
  }
  fit <- streamed(d$x, glm(d$binary ~ 0 + d$x, binomial, method = glmfitgpu))
  expected <- glm(d$binary ~ 0 + d$x, binomial)
  expect_equal(list(coef(summary(fit)), hatvalues(fit)), list(coef(summary(expected)), hatvalues(expected)))
  expect_error(streamed(full, glmfitgpu(full, d$binary, family = binomial("log"))), "no valid set")
})

test_that("svdgpu streams a matrix that does not fit", {
  set.seed(3)
  cases <- list(
    list(cols = 200, k = 3, d = 0.7^(0:199)), list(cols = 200, k = 3, d = c(2, 1)),
    list(cols = 12, k = 12, d = 10^-(0:11))
  )
  for (case in cases) {
    x <- with_singular_values(if (case$cols > 100) 30000 else 20000, case$cols, case$d)
    out <- streamed(x, svdgpu(x, k = case$k))
    expect_equal(out$d, c(case$d, 0)[seq_len(case$k)], tolerance = 1e-10)
    expect_lt(max(orthogonality_ratio(out$u), orthogonality_ratio(out$v)), 30)
    expect_lt(max(abs(x %*% out$v - sweep(out$u, 2, out$d, "*"))), 1e-12)
  }
  expect_identical(lapply(streamed(x, svdgpu(x, nu = 2, nv = 0, k = 3)), dim), list(d = NULL, u = c(20000L, 2L)))
})

test_that("a streamed fit can be interrupted, and leaks nothing", {
  x <- cbind(1, rep(1:4, 5e5))
  before <- live_bytes()
  with_room(2e4, expect_error(within_seconds(0.3, lmfitgpu(x, x[, 2])), "time limit"))
  expect_identical(live_bytes(), before)
})
