binary_operators <- c("+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "xor")

# R leaves open whether NA with NaN gives NA or NaN.
all_pairs <- function(x, y) {
  pairs <- expand.grid(x = x, y = y)
  pairs[!(is.na(pairs$x) & is.na(pairs$y) & is.nan(pairs$x) != is.nan(pairs$y)), ]
}

test_that("binary operators agree with base R on edge values of every type", {
  for (name in binary_operators) {
    for (x in edge_values) {
      for (y in edge_values) {
        pairs <- all_pairs(x, y)
        # Where the operands' sizes differ this much, base R's own remainder loses its digits.
        scale <- abs(log(abs(pairs$x)) - log(abs(pairs$y)))
        if (name == "%%") pairs <- pairs[!is.finite(scale) | scale <= 18, ]
        exact <- !name %in% c("^", "%%")
        expect_like_base(name, pairs$x, pairs$y, on = either_side, tolerance = if (exact) 0 else 1e-11)
      }
      for (scalar in list(2, 0.1, 0L, TRUE, -1, 0.25)) {
        if (name == "%%") x <- x[!abs(x) %in% c(1e-300, 1e300) & !abs(x) %in% .Machine$integer.max]
        expect_like_base(name, x, scalar, on = list(1, 1:2), tolerance = 1e-11)
        expect_like_base(name, scalar, x, on = list(2), tolerance = 1e-11)
      }
    }
  }
})

test_that("operators recycle, and keep attributes, as base R does", {
  for (x in shaped_samples) {
    for (y in shaped_samples) {
      for (name in c("-", "<", "&")) expect_like_base(name, x, y, on = either_side)
    }
    for (name in c("-", "+", "!")) expect_like_base(name, x)
  }
  for (x in edge_values) for (name in c("-", "+", "!")) expect_like_base(name, x)
  expect_warning(onesgpu(3) + 1:2, "not a multiple")
  expect_error(eyegpu(2) + eyegpu(3), "non-conformable arrays: 2 x 2 and 3 x 3", class = "cudamatrix_error")
})

test_that("arithmetic has R's bits, and whole powers are exact", {
  set.seed(1)
  for (n in awkward_lengths) {
    expect_like_base(
      function(a, b, c) a * b + c - a / b + sqrt(abs(c)) / 3, rnorm(n), rnorm(n), rnorm(n), tolerance = 0
    )
  }
  expect_like_base("^", rep(c(-3, 2, 5, 7, 10), each = 16), 0:15, tolerance = 0)
  expect_like_base(factorial, 0:20, tolerance = 0)
  expect_like_base(function(x) 1 / (x * -1L), 0L)
})

test_that("math functions agree with base R", {
  set.seed(2)
  names <- setdiff(c(methods::getGroupMembers("Math"), "round", "signif"), c("cumsum", "cumprod", "cummax", "cummin"))
  names <- c(names, "is.na", "is.nan", "is.finite", "is.infinite")
  for (name in names) {
    f <- function(x) do.call(name, list(x))
    for (x in c(edge_values, shaped_samples, list(runif(300, -1, 1), rnorm(300, sd = 30)))) {
      # Base R gives up on the overflow, and is less exact than we are far from zero.
      if (name == "trigamma") x <- x[!x %in% 1e-300]
      loose <- name %in% c("gamma", "lgamma", "digamma", "trigamma", "cospi", "sinpi", "tanpi")
      expect_like_base(f, x, tolerance = if (loose) 1e-11 else 1e-15, floor = if (loose) 1e-3 else 0, info = name)
    }
  }
})

test_that("log1p is accurate over its whole range", {
  set.seed(4)
  sizes <- 10^runif(1e4, -320, 308)
  x <- c(sizes, -sizes[sizes < 1], runif(1e5, -1, 3), 2^-(1:53) - 1, .Machine$double.xmax)
  expect_like_base(log1p, x, tolerance = 5e-16)
})

test_that("round and signif pick base R's candidate", {
  set.seed(3)
  x <- c(edge_doubles, 0.15, 0.25, 0.35, 2.675, 1.005, 5e15 + 2, (1:2000 - 0.5) / 1000, rnorm(2000) * 10^(-8:11))
  for (digits in list(0, 1, 2, 3, 7, 15, -1, -3, 400, -400, NA, Inf, c(1, 2))) {
    expect_like_base(function(x) round(x, digits), x, tolerance = 0, tell_na_from_nan = FALSE, info = digits)
    expect_like_base(
      function(x) signif(x, digits = digits), x, tolerance = 1e-15, tell_na_from_nan = FALSE, info = digits
    )
    expect_like_base(function(x) round(x, digits), c(15L, 25L, NA, -149L), info = digits)
  }
  expect_like_base(round, c(1.234, 5.678), 1:2)
})

test_that("functions of two arguments agree with base R", {
  positive <- c(1e-8, 0.3, 1, 2.5, 14.9, 15, 80, 200, 1e5, 1e12)
  for (name in c("atan2", "beta", "lbeta", "pmin", "pmax", "log")) {
    on <- if (name == "log") list(1, 1:2) else either_side
    for (values in c(edge_values, list(positive))) {
      pairs <- all_pairs(values, values)
      expect_like_base(name, pairs$x, pairs$y, on = on, tolerance = 1e-12, floor = if (name == "lbeta") 1 else 1e-300)
    }
    for (x in shaped_samples) {
      for (y in shaped_samples[c("scalar", "named", "matrix", "empty", "logicals")]) {
        expect_like_base(name, x, y, on = on, floor = 1, tell_na_from_nan = FALSE)
      }
    }
  }
  expect_like_base(function(x) log(x, base = 10), 10^(0:15), tolerance = 0)
  pairs <- all_pairs(edge_doubles, edge_integers)
  expect_like_base(function(x, y) pmin(x, 1, y, na.rm = TRUE), pairs$x, pairs$y, on = either_side)
  expect_like_base(function(x, y) pmax(x, y, na.rm = TRUE), pairs$x, pairs$y, on = either_side)
})

test_that("ifelse has base R's types and laziness", {
  tests <- list(c(TRUE, NA, FALSE), c(a = TRUE, b = TRUE), c(FALSE, NA), NA, logical(), matrix(c(2, 0, NaN, 1), 2))
  for (test in tests) {
    for (yes in list(1L, c(0.5, NaN), TRUE, 1:7)) {
      for (no in list(0L, c(-1, -2, -3), NA)) expect_like_base(ifelse, test, yes, no, on = list(1, 1:3))
    }
  }
  expect_like_base(function(x) ifelse(x > 0, x, stop("not needed")), c(1, 2))
  expect_like_base(function(x) ifelse(x > 1, "big", "small"), c(1, 2), implicit = "allow")
})

test_that("single precision rounds each step, and only a double array promotes it", {
  x <- as_single(c(0.1, NA, NaN, 3, 1e30))
  single <- creategpu(x, type = "single")
  results <- list(
    single * 0.3, 2L + single, exp(single), single + 1:5, pmax(single, 0.5), cumsum(single), single[2:3],
    c(single, 1), sweep(t(single), 2, 0.5)
  )
  for (out in results) expect_true(is_single(out))
  expect_true(identical(gathergpu(single * 0.3 + 1), as_single(as_single(x * as_single(0.3)) + 1)))
  expect_true(identical(gathergpu(single * x), x * x))
  expect_false(is_single(single * creategpu(2)))
  expect_identical(gathergpu(single > 0.1), x > 0.1)
})

test_that("each column meets its own statistic, wherever the columns end", {
  set.seed(1)
  swept <- function(x, s) sweep(x, 2, s)
  totals <- function(x, s) list(colSums(swept(x, s)^2), rowSums(abs(swept(x, s))), max(swept(x, s)))
  for (rows in awkward_lengths[-1]) {
    for (s in list(c(10.5, -20, 30), 1:3 * 10L)) {
      for (f in list(swept, totals)) expect_like_base(f, random_matrix(rows, 3), s, tolerance = 1e-14)
    }
  }
})

test_that("sweep, outer and kronecker agree with base R", {
  cube <- shaped_samples$cube
  for (margin in list(1, 2, 3, c(1, 3), c(3, 2), 1:3)) {
    stats <- base::apply(cube, margin, sum)
    expect_like_base(function(x, s) sweep(x, margin, s, "/"), cube, stats, on = either_side)
    for (n in 1:5) expect_like_base(function(x, s) sweep(x, margin, s), cube, seq_len(n))
  }
  expect_like_base(function(x, s) sweep(x, "across", s, pmax), shaped_samples$labelled_matrix, c(2, 9, 1))
  expect_warning(sweep(eyegpu(3), 1, 1:2), "does not recycle")
  for (x in shaped_samples) {
    for (y in shaped_samples[c("empty", "scalar", "named", "integers", "labelled_matrix")]) {
      expect_like_base(function(x, y) x %o% y, x, y, on = either_side)
      expect_like_base(function(x, y) outer(x, y, function(a, b, k) exp(-(a - b)^2 / k), k = 2), x, y)
      expect_like_base(function(x, y) kronecker(x, y), x, y, on = either_side)
      if (length(y) > 0) expect_like_base(function(x, y) kronecker(x, y, "+", make.dimnames = TRUE), x, y)
    }
  }
  expect_like_base(function(x) outer(x, x, paste), 1:2, implicit = "allow")
})

test_that("further arguments reach the user's function, whatever their names", {
  f <- function(a, b, c, dim) a * c + b * dim
  expect_like_base(function(x) outer(x, x, f, c = 2, dim = 3), c(1, 2))
  expect_like_base(function(x) kronecker(x, x, f, c = 2, dim = 3), diag(2))
  expect_like_base(function(x) sweep(x, 1, 1:2, f, TRUE, 2, dim = 3), diag(2))
})

test_that("single precision is within 2 units in the last place, and compares exactly with any number", {
  set.seed(9)
  numbers <- c(0.1, -0.3, 1e-40, 1e40, 2^24 + 1)
  neighbours <- outer(as_single(numbers[-4]), 1 + -2:2 * 2^-23)
  x <- as_single(c(rnorm(2e4) * 10^runif(2e4, -3, 2), neighbours, edge_doubles))
  single <- creategpu(x, type = "single")
  expect_near <- function(f, info) {
    expected <- as_single(suppressWarnings(f(x)))
    unit <- 2^pmax(floor(log2(abs(expected))) - 23, -149)
    actual <- gathergpu(f(single))
    expect_identical(c(is.na(actual), is.nan(actual)), c(is.na(expected), is.nan(expected)), info = info)
    expect_true(all(actual == expected | abs(actual - expected) <= 2 * unit, na.rm = TRUE), info = info)
  }
  functions <- c(
    "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
    "tanh",
    "sqrt", "pnorm", "qnorm"
  )
  for (name in functions) expect_near(get(name), name)
  for (number in numbers) {
    for (name in c("+", "-", "*", "/", "pmin")) {
      expect_near(function(x) get(name)(x, number), paste(name, number))
      expect_near(function(x) get(name)(number, x), paste(number, name))
    }
    for (f in list(`<`, `<=`, `>`, `>=`, `==`, `!=`)) {
      expect_identical(gathergpu(list(f(single, number), f(number, single))), list(f(x, number), f(number, x)))
    }
  }
})
