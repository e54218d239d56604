parameter_grids <- list(
  norm = list(c(0, -3, 100), c(1, 0.01, 50)),
  lnorm = list(c(0, 2), c(1, 0.1, 3)),
  logis = list(c(0, 5), c(1, 0.2)),
  exp = list(c(1, 0.001, 40)),
  unif = list(c(0, -3), c(1, 7.5)),
  gamma = list(c(0.01, 0.5, 1, 2.5, 14, 16, 300), c(1, 0.3)),
  chisq = list(c(0.1, 1, 2, 7, 500)),
  beta = list(c(0.05, 0.5, 1, 3, 20, 400), c(0.05, 1, 2.5, 14, 900)),
  t = list(c(0.5, 1, 2.5, 29, 31, 1000, Inf)),
  f = list(c(1, 2, 7.5, 200, Inf), c(1, 5, 300, Inf)),
  binom = list(c(1, 10, 37, 2000), c(0.001, 0.3, 0.5, 0.97)),
  pois = list(c(0.01, 1, 14.5, 900))
)

large_parameter_grids <- list(
  gamma = list(c(1e-10, 1e-4, 1.9e4, 2.1e4, 1e6, 1e10), 1),
  chisq = list(c(1e5, 1e9)),
  beta = list(c(1e-9, 0.7, 5, 1e4, 1e8), c(1e-6, 3, 1e5, 3e8)),
  t = list(c(0.1, 1e5, 1e10)),
  f = list(c(3, 1e6), c(1e5, 1e8)),
  binom = list(c(1e6, 1e10), c(1e-9, 0.01, 0.5)),
  pois = list(c(1e-12, 1e5, 1e9))
)

with_quantiles <- c("norm", "lnorm", "logis", "exp", "unif")

# Every function of a family, with every option.
each_function <- function(family, f) {
  for (log in c(FALSE, TRUE)) {
    f(paste0("d", family), list(log = log))
    for (lower in c(TRUE, FALSE)) {
      for (kind in c("p", if (family %in% with_quantiles) "q")) {
        f(paste0(kind, family), list(lower.tail = lower, log.p = log))
      }
    }
  }
}

expect_like_stats <- function(name, options, operands, ...) {
  f <- function(...) do.call(name, c(list(...), options))
  do.call(expect_like_base, c(f, unname(operands), list(..., info = c(name, deparse(options)))))
}

# Compares at the points that have these probabilities in either tail.
expect_family <- function(family, grid, probabilities, tolerance) {
  cases <- expand.grid(c(list(probabilities), grid))
  quantiles <- function(lower) {
    suppressWarnings(do.call(paste0("q", family), c(unname(cases), lower.tail = lower)))
  }
  points <- c(quantiles(TRUE), quantiles(FALSE))
  # Out there, intermediate results of stats underflow.
  points[abs(points) > 1e150 | abs(points) < 1e-290] <- 1
  each_function(family, function(name, options) {
    values <- points
    if (startsWith(name, "q")) values <- if (options$log.p) log(cases[[1]]) else cases[[1]]
    # A log density and a quantile pass through zero, where only an absolute error makes sense.
    floor <- if (isTRUE(options[["log"]]) || startsWith(name, "q") && family != "exp") 1 else 1e-290
    expect_like_stats(name, options, c(list(values), cases[-1]), tolerance = tolerance, floor = floor)
  })
}

test_that("the body of each distribution agrees with stats to 1e-12", {
  for (family in names(parameter_grids)) {
    expect_family(family, parameter_grids[[family]], c(1e-4, 0.003, seq(0.02, 0.5, 0.03)), 1e-12)
  }
})

test_that("far tails and large parameters agree with stats to 1e-9", {
  for (family in names(parameter_grids)) {
    expect_family(family, parameter_grids[[family]], 10^-c(6, 10, 15, 30, 80, 200), 1e-9)
  }
  for (family in names(large_parameter_grids)) {
    expect_family(family, large_parameter_grids[[family]], c(1e-100, 1e-20, 1e-5, 0.01, 0.2, 0.45, 0.5), 1e-9)
  }
  beyond <- c(-1e100, -1e5, -40, -30, -29.9, 40)
  expect_like_base(function(x) pnorm(x, log.p = TRUE), beyond, floor = 1e-290)
  expect_like_base(function(x) pt(x * 1e200, 3, log.p = TRUE), beyond, floor = 1e-290)
  expect_like_base(function(x) pgamma(-x, 5, lower.tail = FALSE, log.p = TRUE), beyond)
  expect_like_base(function(x) dpois(x, 1e9), 1e9)
  near_half <- 0.5 + c(-30, -2, 0, 0.1, 1, 60) * 2.5e-7
  expect_like_base(function(x) pbeta(x, 2e12, 2e12, log.p = TRUE), near_half, tolerance = 1e-8, floor = 1e-290)
})

test_that("qnorm inverts pnorm, also where R's own has lost digits", {
  z <- creategpu(-c(10^seq(-1, 150, 0.5), 1:60))
  expect_lt(max(abs(qnorm(pnorm(z, log.p = TRUE), log.p = TRUE) / z - 1)), 1e-14)
  expect_like_base(qnorm, 0.5 + c(-1, 1) * 2^-(2:53))
})

test_that("the edges of the support and of the parameters agree with stats", {
  edges <- c(NA, NaN, -Inf, -1, 0, 0.5, 1, 2, 3, Inf)
  for (family in names(parameter_grids)) {
    operands <- expand.grid(rep(list(edges), length(parameter_grids[[family]]) + 1))
    # Each version of stats has its own slips at the ends of a degenerate beta distribution.
    if (family == "beta") {
      degenerate <- operands[[2]] %in% c(0, Inf) | operands[[3]] %in% c(0, Inf)
      operands <- operands[!degenerate | operands[[1]] %in% c(NA, NaN, 0.5), ]
    }
    # stats allows a rate of -Inf.
    if (family == "exp") operands <- operands[!operands[[2]] %in% -Inf, ]
    each_function(family, function(name, options) {
      # Where stats gives NaN for an infinite argument, these may give the limit instead.
      limits <- name %in% c("qunif", "pgamma", "pchisq", "df", "dbinom") &
        is.nan(suppressWarnings(do.call(name, c(unname(operands), options)))) &
        rowSums(is.infinite(as.matrix(operands))) > 0
      expect_like_stats(name, options, operands[!limits, ], tolerance = 1e-12, floor = 1)
    })
  }
})

test_that("densities agree with stats where all elements share their parameters", {
  for (family in c("gamma", "chisq", "beta", "t", "f")) {
    # At Inf, df() of stats may give NaN for the limit.
    edges <- c(NA, NaN, -Inf, -1, 0, 1e-120, 1, 1e120, if (family != "f") Inf)
    grid <- expand.grid(lapply(parameter_grids[[family]], function(values) c(values[is.finite(values)], 14.9)))
    for (parameters in asplit(unname(as.matrix(grid)), 1)) {
      at <- suppressWarnings(do.call(paste0("q", family), c(list(c(1e-4, 1:9 / 10, 1 - 1e-4)), parameters)))
      operands <- c(list(c(at, edges)), parameters)
      name <- paste0("d", family)
      expect_like_stats(name, list(log = FALSE), operands, on = list(1), tolerance = 1e-12, floor = 1e-290)
      expect_like_stats(name, list(log = TRUE), operands, on = list(1), tolerance = 1e-12, floor = 1)
    }
  }
})

test_that("a degenerate beta distribution is a point mass", {
  at <- creategpu(c(-1, 0, 1, 2))
  expect_identical(gathergpu(pbeta(at, 0, 1)), c(0, 1, 1, 1))
  expect_identical(gathergpu(pbeta(at, Inf, 1)), c(0, 0, 1, 1))
  expect_identical(gathergpu(dbeta(at, 0, 0)), c(0, Inf, Inf, 0))
})

test_that("a device operand may stand anywhere, and gives its attributes as in stats", {
  for (x in shaped_samples[names(shaped_samples) != "no_rows"]) {
    expect_like_base(dnorm, x, c(a = 0, b = 1), 2, on = list(1, 2, 3, 1:3))
    expect_like_base(function(x, s) pgamma(1.5, s, scale = x), x, 2, on = either_side)
  }
  expect_like_base(function(r) dgamma(1:3, 2, rate = r), c(0.5, 2, 3))
  expect_like_base(function(x) dgamma(x, 2, rate = 2, scale = 3), 1:2, implicit = "allow")
  expect_like_base(function(x) pt(x, 4, ncp = 1), 1:2, implicit = "allow")
  expect_like_base(dt, 1:2)
  expect_true(is_single(dnorm(creategpu(1:3, type = "single"), 0.1, 2)))
})

test_that("a log likelihood is one pass", {
  y <- creategpu(rpois(1000, 3))
  eta <- creategpu(rnorm(1000))
  cost <- cost_of(sum(dpois(y, exp(eta), log = TRUE) + dnorm(eta, log = TRUE)))
  expect_equal(c(cost$fused_passes, cost$bytes_allocated), c(1, 0))
})
