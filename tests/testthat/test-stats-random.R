generators <- list(
  runifgpu = list(), rnormgpu = list(1, 2), rlognormgpu = list(), rexpgpu = list(3), rgammagpu = list(c(0.3, 4), 2),
  rchisqgpu = list(3), rtgpu = list(5), rbetagpu = list(2, 0.5), rpoisgpu = list(c(3, 500)),
  rbinomgpu = list(c(9, 4000), 0.6), rdirichletgpu = list(1:3), rmvnormgpu = list(1:2, diag(2) + 1)
)

generate <- function(name, n, ...) do.call(name, c(list(n), generators[[name]], list(...)))

# A chi-squared test on about 50 bins of equal probability, and two for the far tails.
expect_fits <- function(draws, family, ..., within = c(-Inf, Inf)) {
  cuts <- suppressWarnings(match.fun(paste0("q", family))(c(1e-4, 1:49 / 50, 1 - 1e-4), ...))
  cuts <- sort(unique(pmin(pmax(cuts, within[[1]]), within[[2]])))
  expected <- diff(c(0, match.fun(paste0("p", family))(cuts, ...), 1))
  counts <- tabulate(findInterval(gathergpu(draws), cuts, left.open = TRUE) + 1, length(expected))
  expect_identical(sum(counts[expected > 0]), length(draws))
  fit <- suppressWarnings(chisq.test(counts[expected > 0], p = expected[expected > 0]))
  expect_gt(fit$p.value, 1e-4, label = paste(family, toString(c(...))))
}

test_that("Philox gives its published known answers", {
  philox <- function(counter, key) {
    gathergpu(cudamatrix:::sample_from("words", 4, list(), key, counter, "double"))
  }
  expect_identical(philox(numeric(4), numeric(2)), c(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8))
  expect_identical(philox(rep(0xffffffff, 4), rep(0xffffffff, 2)), c(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd))
  expect_identical(
    philox(c(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344), c(0xa4093822, 0x299f31d0)),
    c(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1)
  )
  expect_identical(gathergpu(runifgpu(1, seed = 0)), (0x6627e8d5 * 2^21 + 0xe169c58d %/% 2^11) / 2^53)
})

test_that("a seed gives the same draws on both back ends", {
  on_cpu <- in_new_process(generators = generators, env = "CUDAMATRIX_BACKEND=cpu", {
    library(cudamatrix)
    Map(
      function(name, parameters) gathergpu(do.call(name, c(5001, parameters, seed = 7))), names(generators),
      generators
    )
  })
  for (name in names(generators)) {
    expect_equal(gathergpu(generate(name, 5001, seed = 7)), on_cpu[[name]], tolerance = 1e-13)
  }
})

test_that("seeds govern the draws, and a short draw starts a longer one", {
  for (name in names(generators)) {
    long <- gathergpu(generate(name, 3000, seed = 2^40 + 1))
    expect_equal(gathergpu(generate(name, 7, seed = 2^40 + 1.5)), head(long, 7), tolerance = 1e-15)
    expect_false(identical(gathergpu(generate(name, 3000, seed = 1)), long))
    set.seed(1)
    first <- gathergpu(generate(name, 50))
    expect_false(identical(gathergpu(generate(name, 50)), first))
    set.seed(1)
    state <- .Random.seed
    generate(name, 5, seed = 3)
    expect_identical(.Random.seed, state)
    expect_identical(gathergpu(generate(name, 50)), first)
    expect_length(generate(name, 0), 0)
    single <- generate(name, 7, seed = 2^40 + 1, type = "single")
    expect_true(is_single(single))
    expect_equal(gathergpu(single), head(long, 7), tolerance = 1e-6)
  }
})

test_that("successive calls, neighbours and distributions are independent", {
  set.seed(2)
  n <- 1e5
  pairs <- matrix(gathergpu(rnormgpu(2 * n)), ncol = 2, byrow = TRUE)
  draws <- cbind(
    pairs, sapply(1:2, function(i) gathergpu(runifgpu(n))), gathergpu(runifgpu(n, seed = 2)),
    sapply(names(generators)[1:10], function(name) gathergpu(generate(name, 2 * n, seed = 1))[c(TRUE, FALSE)])
  )
  for (transform in list(identity, function(x) abs(scale(x)))) {
    expect_lt(max(abs(cor(transform(draws)) - diag(ncol(draws)))), 4.5 / sqrt(n))
  }
})

test_that("uniforms have 53 bits, and stay inside (0, 1) in single precision too", {
  u <- runifgpu(1e5, seed = 1)
  expect_equal(mean((u * 2^53) %% 2), 0.5, tolerance = 0.02)
  # With this seed a draw lies close enough to 1 to round up to it.
  expect_gt(max(runifgpu(2e6, seed = 11)), 1 - 2^-25)
  expect_lt(max(runifgpu(2e6, seed = 11, type = "single")), 1)
})

test_that("continuous samplers fit their distributions", {
  set.seed(3)
  n <- 3e5
  expect_fits(runifgpu(n), "unif")
  expect_fits(rnormgpu(n + 1, 3, 2), "norm", 3, 2)
  expect_fits(rlognormgpu(n, 1, 0.5), "lnorm", 1, 0.5)
  expect_fits(rexpgpu(n, 4), "exp", 4)
  for (shape in c(0.01, 0.5, 1, 2.5, 1e6, 1e14)) {
    expect_fits(rgammagpu(n, shape, 3), "gamma", shape, scale = 3, within = c(1e-300, Inf))
  }
  for (df in c(0.1, 1, 30)) {
    expect_fits(rchisqgpu(n, df), "chisq", df)
    expect_fits(rtgpu(n, df), "t", df)
  }
  for (shapes in list(c(0.01, 0.01), c(0.01, 1e6), c(1, 1), c(2, 5), c(1e6, 1e6))) {
    draws <- rbetagpu(n, shapes[[1]], shapes[[2]])
    expect_fits(draws, "beta", shapes[[1]], shapes[[2]], within = c(1e-300, 1 - 1e-12))
  }
})

test_that("discrete samplers fit their distributions", {
  set.seed(4)
  n <- 3e5
  for (lambda in c(0.01, 1, 9.9, 10, 35, 1e4, 1e9)) expect_fits(rpoisgpu(n, lambda), "pois", lambda)
  for (case in list(c(1, 0.5), c(19, 0.5), c(20, 0.5), c(100, 0.93), c(100, 0.85), c(1e12, 1e-12), c(1e9, 0.3))) {
    expect_fits(rbinomgpu(n, case[[1]], case[[2]]), "binom", case[[1]], case[[2]])
  }
  expect_identical(gathergpu(rbinomgpu(3, c(5, 5, 0), c(0, 1, 0.5), type = "integer")), c(0L, 5L, 0L))
  expect_identical(gathergpu(rpoisgpu(2, 0)), c(0, 0))
})

test_that("multivariate samplers fit their distributions", {
  set.seed(5)
  n <- 1e5
  shares <- rdirichletgpu(n, c(a = 0.01, b = 2, c = 5))
  expect_identical(dimnames(shares), list(NULL, c("a", "b", "c")))
  expect_lt(max(abs(rowSums(shares) - 1)), 1e-15)
  expect_fits(shares[, 2], "beta", 2, 5.01)
  expect_fits(shares[, 1], "beta", 0.01, 7, within = c(1e-300, 1))
  expect_identical(gathergpu(rdirichletgpu(2, 1e-4)), matrix(1, 2, 1))
  expect_false(anyNA(rdirichletgpu(1000, c(1e-4, 1e-4))))

  for (sigma in list(matrix(c(4, -1, -1, 1), 2), matrix(c(1, 2, 2, 4), 2))) {
    draws <- rmvnormgpu(n, c(1, -2), creategpu(sigma))
    expect_fits(draws %*% c(1, 3), "norm", -5, sqrt(sum(sigma * c(1, 3) %o% c(1, 3))))
    expect_equal(cov(gathergpu(draws)), sigma, tolerance = 0.02)
  }
})

test_that("parameters recycle, from the host or the device", {
  for (place in list(identity, creategpu)) {
    expect_identical(gathergpu(rnormgpu(5, place(1:3), 0)), c(1, 2, 3, 1, 2))
    expect_identical(gathergpu(rnormgpu(2, place(1:3), place(c(0, 0)))), c(1, 2))
    mixed <- gathergpu(rgammagpu(5, place(c(0.5, 9)), place(1:3), seed = 1))
    alone <- function(k) gathergpu(rgammagpu(5, k, seed = 1))
    expect_equal(mixed, ifelse(1:5 %% 2 == 1, alone(0.5), alone(9)) * c(1, 2, 3, 1, 2))
  }
  expect_length(runifgpu(c(5, 5, 5)), 3)
})

test_that("bad arguments are refused by name", {
  bad <- alist(
    n = runifgpu(-1), n = rnormgpu(NA), seed = runifgpu(1, -1), seed = runifgpu(1, "a"), sd = rnormgpu(1, sd = -1),
    mean = rnormgpu(1, NA), mean = rnormgpu(1, numeric()), lambda = rpoisgpu(1, -1), lambda = rpoisgpu(1, Inf),
    k = rgammagpu(1, -1), k = rgammagpu(2, creategpu(c(1, NaN))), theta = rgammagpu(1, 1, -1),
    beta = rbetagpu(1, 1, -1), alpha = rdirichletgpu(1, c(1, -1)), rate = rexpgpu(1, 0), df = rtgpu(1, 0),
    size = rbinomgpu(1, 1.5, 0.5),
    prob = rbinomgpu(1, 1, 2), sigma = rmvnormgpu(1, 0, matrix(1:4, 2)), sigma = rmvnormgpu(1, 0, diag(c(1, -1))),
    mean = rmvnormgpu(1, 1:3, diag(2)), type = runifgpu(1, type = "integer")
  )
  for (k in seq_along(bad)) expect_error(eval(bad[[k]]), paste0("'", names(bad)[[k]], "'"), class = "cudamatrix_error")
})

test_that("a shape or scale of zero gives a point mass, as in base R", {
  zeros <- list(rgammagpu(5, 0), rgammagpu(5, 2, 0), rchisqgpu(5, 0), rbetagpu(5, 0, 2), 1 - rbetagpu(5, 2, 0))
  expect_identical(unique(gathergpu(zeros)), list(numeric(5)))
  expect_identical(gathergpu(rgammagpu(4, 0:1, seed = 1) > 0), c(FALSE, TRUE, FALSE, TRUE))
  coins <- gathergpu(rbetagpu(1e4, 0, 0, seed = 1))
  expect_setequal(coins, 0:1)
  expect_equal(mean(coins), 0.5, tolerance = 0.05)
  shares <- gathergpu(rdirichletgpu(100, c(1, 0, 2), seed = 1))
  expect_identical(shares[, 2], numeric(100))
  expect_equal(rowSums(shares), rep(1, 100))
  expect_error(rdirichletgpu(1, c(0, 0)), "positive", class = "cudamatrix_error")
})

test_that("variates in single precision are those of double, to rounding", {
  for (generator in list(runifgpu, rexpgpu, rlognormgpu, rnormgpu)) {
    floor <- if (identical(generator, rnormgpu)) 1e-3 else 0
    for (n in c(1, 7, 5e6 + 1)) {
      single <- as.vector(generator(n, seed = 3, type = "single"))
      expect_null(difference(single, as.vector(generator(n, seed = 3)), 6 * 2^-23, floor, TRUE))
    }
    expect_identical(as.vector(generator(99, seed = 3, type = "single")), single[1:99])
  }
})
