test_that("solve agrees with base R", {
  set.seed(1)
  for (n in c(1, 2, 33, 300)) {
    a <- labelled(random_matrix(n, n))
    for (b in list(rnorm(n), labelled(random_matrix(n, 3)), seq_len(n))) {
      expect_like_base(solve, a, b, on = either_side, tolerance = 1e-9, floor = 1)
    }
    expect_like_base(solve, a, tolerance = 1e-9, floor = 1)
    expect_like_base(function(a) solve(t(a)), unname(a), tolerance = 1e-9, floor = 1)
  }
  expect_true(isgpu(solve(diag(2), onesgpu(2))))
  for (a in shaped_samples) expect_like_base(solve, a)
  for (b in shaped_samples) expect_like_base(solve, matrix(c(2L, 1L, 5L, 7L), 2), b, tell_na_from_nan = FALSE)
  for (scale in c(1e-300, 1e300)) expect_like_base(solve, matrix(c(2, 1, 5, 7), 2) * scale)
})

test_that("singular systems raise base R's errors", {
  exact <- matrix(c(1, 2, 2, 4), 2)
  expect_identical(error_text(solve(creategpu(exact))), error_text(solve(exact)))
  expect_error(solve(creategpu(exact), 1:2), class = "cudamatrix_error")
  expect_error(solve(creategpu(hilbert(14))), "computationally singular", class = "cudamatrix_error")
  expect_true(isgpu(solve(creategpu(hilbert(14)), tol = 0)))
  expect_true(isgpu(solve(creategpu(hilbert(10)))))
  expect_error(solve(creategpu(hilbert(8), type = "single")), "computationally singular")
})

test_that("solve accepts and refuses the systems that base R does, at any scale", {
  set.seed(6)
  refuses <- function(...) inherits(try(solve(...), silent = TRUE), "try-error")
  for (n in c(3, 40)) {
    for (smallest in 10^-c(2, 5, 8, 11, 14)) {
      for (scale in c(1, 1e-200, 1e200)) {
        a <- scale * with_singular_values(n, n, c(rep(1, n - 1), smallest))
        # A right-hand side in the range of `a` hides the small singular value.
        b <- a %*% rep(1, n)
        for (tol in rcond(a) * c(0.3, 3)) {
          expect_identical(refuses(creategpu(a), b, tol = tol), refuses(a, b, tol = tol))
          expect_identical(refuses(creategpu(a), tol = tol), refuses(a, tol = tol))
        }
      }
    }
  }
})

test_that("the condition estimate is LAPACK's", {
  set.seed(2)
  for (n in c(2, 5, 40, 200)) {
    a <- random_matrix(n, n)
    reported <- as.numeric(sub(".*= ", "", error_text(solve(creategpu(a), tol = 2))))
    expect_equal(reported, rcond(a), tolerance = 1e-5)
  }
})

test_that("chol agrees with base R, and reads only the upper triangle", {
  set.seed(3)
  for (n in c(1, 2, 33, 300)) {
    a <- labelled(positive_definite(n))
    expect_like_base(chol, a, tolerance = 1e-11, floor = 1)
    a[lower.tri(a)] <- NA
    expect_like_base(chol, a, tolerance = 1e-11, floor = 1)
  }
  for (a in shaped_samples) expect_like_base(chol, a)
  indefinite <- diag(c(1, 1, -1, 1))
  expect_identical(error_text(chol(creategpu(indefinite))), error_text(chol(indefinite)))
})

test_that("missing and infinite values do what they do in base R", {
  for (special in c(NA, NaN, Inf)) {
    for (at in c(1, 4, 9)) {
      a <- replace(diag(3) + 1, at, special)
      expect_like_base(solve, a, c(1, 2, 3), implicit = "allow")
      expect_like_base(chol, a, implicit = "allow")
    }
  }
})

test_that("triangular solves agree with base R", {
  set.seed(4)
  a <- random_matrix(40, 37) / 10 + diag(1, 40, 37)
  for (f in list(backsolve, forwardsolve)) {
    for (x in list(rnorm(40), labelled(random_matrix(38, 3)), rnorm(5), matrix(0, 40, 0))) {
      expect_like_base(f, a, x, on = either_side, floor = 1)
      for (upper in c(TRUE, FALSE)) {
        for (transpose in c(TRUE, FALSE)) {
          expect_like_base(function(a, x) f(a, x, 5, upper, transpose), a, x, floor = 1)
          expect_like_base(function(a, x) f(t(a), x, 5, upper, transpose), a, x, floor = 1)
        }
      }
    }
  }
  singular <- diag(c(1, 0, 0))
  expect_identical(error_text(backsolve(creategpu(singular), 1:3)), error_text(backsolve(singular, 1:3)))
})

test_that("single precision stays single, and the inputs are left alone", {
  set.seed(5)
  a <- as_single(positive_definite(30))
  single <- creategpu(a, type = "single")
  for (f in list(solve, chol, function(a) solve(a, a[, 1]), function(a) backsolve(a, a))) {
    expect_true(is_single(f(single)))
    expect_equal(gathergpu(f(single)), f(a), tolerance = 1e-4)
  }
  expect_identical(gathergpu(single), a)
})
