with_aliases <- function(rows, cols) {
  x <- random_matrix(rows, cols)
  x[, 2] <- 3 * x[, 1]
  x[, 5] <- x[, 3] - x[, 4]
  x[, 6] <- 0
  x
}

designs <- function() {
  list(
    unit = matrix(2), row = random_matrix(1, 3), column = labelled(random_matrix(4, 1)), vector = c(a = 1, b = 2),
    square = labelled(random_matrix(6, 6), c("down", "across")), tall = labelled(random_matrix(40, 7)),
    wide = labelled(random_matrix(3, 8)), panels = random_matrix(330, 270), integers = matrix(c(1:5, 7L), 3),
    triangle = chol(positive_definite(4)), aliased = labelled(with_aliases(30, 9)), aliased_wide = with_aliases(5, 12),
    aliased_square = with_aliases(9, 9), low_rank = with_singular_values(50, 20, 7:1), zero = matrix(0, 4, 3),
    factors = model.matrix(~ 0 + wool + tension + wool:tension, warpbreaks)[, c(1:6, 3, 1)],
    no_rows = matrix(0, 0, 2), no_columns = matrix(0, 3, 0)
  )
}

test_that("qr has base R's layout when the rank is full", {
  set.seed(1)
  inputs <- designs()
  for (name in c(names(inputs)[1:10], "zero", "no_rows", "no_columns")) {
    expect_like_base(qr, inputs[[name]], tolerance = 1e-11, floor = 1, info = name)
    expect_like_base(function(x) qr.Q(qr(x), TRUE), inputs[[name]], tolerance = 1e-11, floor = 1, info = name)
  }
  expect_like_base(function(x) qr.Q(qr(x), Dvec = 7:1), inputs$tall, floor = 10)
  expect_like_base(function(x) qr.X(qr(x), ncol = 9), inputs$tall, floor = 10)
  expect_silent(qr(creategpu(random_matrix(50000, 2))))
  expect_like_base(function(x) qr(x, LAPACK = TRUE), inputs$tall, implicit = "allow")
})

test_that("rank, pivot and everything derived from them are base R's", {
  set.seed(2)
  inputs <- designs()
  for (name in names(inputs)) {
    x <- inputs[[name]]
    like_base <- function(f, ...) expect_like_base(f, ..., tolerance = 1e-10, floor = 1, info = name)
    like_base(function(x) qr(x)[c("rank", "pivot")], x)
    like_base(function(x) crossprod(qr.R(qr(x))), x)
    like_base(function(x) dim(qr.R(qr(x), complete = TRUE)), x)
    like_base(function(x) qr.X(qr(x)), x)
    like_base(function(x) qr.X(qr(x), ncol = NCOL(x)), x)
    like_base(qr.solve, x)
    for (y in list(labelled(rnorm(NROW(x))), labelled(random_matrix(NROW(x), 2)), seq_len(NROW(x)), 1:77)) {
      for (f in list(qr.coef, qr.fitted, qr.resid, solve)) {
        sides <- if (length(x) == 0) list(1) else if (identical(f, solve)) list(1, 1:2) else either_side
        if (qr(x)$rank > 0 || !identical(f, qr.fitted)) like_base(function(x, y) f(qr(x), y), x, y, on = sides)
      }
      like_base(function(x, y) qr.qy(qr(x), qr.qty(qr(x), y)), x, y, on = list(if (length(x) == 0) 1 else 1:2))
      like_base(qr.solve, x, y, on = if (length(x) == 0) list(1) else either_side)
    }
  }
  expect_like_base(function(x, y) qr.fitted(qr(x), y, 2), inputs$tall, rnorm(40), floor = 1)
  expect_like_base(function(x, y) qr.qty(qr(x), y), inputs$tall, rnorm(40), floor = 10)
})

test_that("tol decides the rank as in base R", {
  set.seed(3)
  x <- random_matrix(60, 12)
  for (j in 2:6 * 2) x[, j] <- x[, j - 1] + 10^-j * rnorm(60)
  for (tol in c(0, 10^-(1:6 * 2 + 1), 0.9, 2)) {
    for (rows in list(1:60, 1:8)) expect_like_base(function(x) qr(x, tol)[c("rank", "pivot")], x[rows, ], info = tol)
  }
  expect_like_base(function(x) qr.coef(qr(x, tol = 0), 1:3), cbind(1:3, 0))
  expect_identical(qr(creategpu(with_aliases(200, 9), type = "single"))$pivot, c(1L, 3L, 4L, 7:9, 2L, 5L, 6L))
})

test_that("base R's own functions read the result rightly", {
  set.seed(4)
  for (x in designs()[c("tall", "wide", "square", "aliased")]) {
    y <- rnorm(nrow(x))
    device <- qr(creategpu(x))
    for (f in list(base::qr.coef, base::qr.resid, base::qr.fitted)) expect_equal(gathergpu(f(device, y)), f(qr(x), y))
    expect_equal(base::qr.Q(device), gathergpu(qr.Q(device)))
    expect_equal(gathergpu(qr.coef(unserialize(serialize(device, NULL)), y)), qr.coef(qr(x), y))
  }
})

test_that("Q and R are accurate for every spectrum and scale", {
  set.seed(5)
  for (shape in list(c(300, 40), c(70, 70), c(40, 90))) {
    inputs <- lapply(spectra(min(shape)), function(d) with_singular_values(shape[[1]], shape[[2]], d))
    scaled <- list(inputs$even * 1e-160, inputs$even * 1e160, t(t(inputs$even) * 10^c(-200, 200)))
    for (type in names(precisions)) {
      for (x in c(inputs, if (type == "double") scaled)) {
        device <- creategpu(x, type = type)
        factors <- qr(device, tol = 0)
        expect_identical(is_single(qr.Q(factors)), type == "single")
        q <- gathergpu(qr.Q(factors))
        sizes <- rep(apply(abs(x), 2, max), each = nrow(x))
        expect_lt(residual_ratio(x / sizes, q %*% gathergpu(qr.R(factors)) / sizes, precisions[[type]]), 30)
        expect_lt(orthogonality_ratio(q, precisions[[type]]), 30)
      }
    }
  }
})

test_that("polynomial designs lose no more digits than in base R", {
  set.seed(1)
  orders <- c(list(1:640), replicate(8, sample(640), simplify = FALSE))
  fallbacks <- NULL
  for (degree in 2:13) {
    # These designs and responses are exact, so all of the error is the method's.
    x <- outer(rep(0:15, 40), 0:degree, "^")
    coefficients <- 16^-(0:degree)
    y <- x %*% coefficients
    # Either method's error varies fifty-fold with the order of the rows, so one order says little.
    error <- function(place) {
      median(vapply(orders, function(i) max(abs(qr.solve(place(x[i, ]), y[i], tol = 0) / coefficients - 1)), 0))
    }
    expect_lte(error(creategpu), 10 * max(error(identity), 1e-14), label = paste("the error at degree", degree))
    fallbacks <- c(fallbacks, cost_of(qr.solve(creategpu(x), y, tol = 0))$fallbacks)
  }
  expect_identical(fallbacks[c(1, 6, 12)], c(0, 0, 1))
  x <- cbind(1, as.matrix(longley[-7]))
  expect_like_base(qr.solve, x, longley$Employed, tolerance = 1e-9)
  for (scale in c(1e-170, 1e170)) expect_like_base(qr.solve, x * scale, longley$Employed, tolerance = 1e-9)
})

test_that("least squares takes one pass only where that is accurate", {
  set.seed(7)
  passes <- NULL
  for (condition in 10^(0:6)) {
    x <- with_singular_values(2000, 20, seq(1, 1 / condition, length.out = 20))
    y <- x %*% rep(1, 20)
    device <- creategpu(x)
    cost <- cost_of(out <- gathergpu(qr.solve(device, y, tol = 0)))
    passes <- c(passes, 1 + (cost$bytes_allocated > 8 * length(x)))
    expect_lte(max(abs(out - 1)), 10 * condition * 2^-52)
  }
  expect_identical(passes[c(1, 2, 5, 7)], c(1, 1, 2, 2))
  for (scale in c(1e-158, 1e150)) {
    expect_like_base(qr.solve, random_matrix(50, 3) * scale, rnorm(50) * scale, tolerance = 1e-11)
  }
})

test_that("missing and infinite values do what they do in base R", {
  set.seed(6)
  x <- random_matrix(8, 2)
  for (special in c(NA, Inf)) {
    expect_error(qr(creategpu(replace(x, 3, special))), "NA/NaN/Inf", class = "cudamatrix_error")
    expect_error(qr.solve(creategpu(replace(x, 3, special)), 1:8), "NA/NaN/Inf")
    y <- replace(rnorm(8), 2, special)
    for (f in list(qr.coef, qr.resid, qr.qy, qr.solve)) {
      expect_like_base(function(x, y) f(qr(x), y), x, y, implicit = "allow", tell_na_from_nan = FALSE)
    }
    expect_like_base(qr.solve, x, y, implicit = "allow")
  }
})
