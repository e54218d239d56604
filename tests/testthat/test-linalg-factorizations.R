test_that("determinants agree with base R, and do not overflow", {
  set.seed(1)
  inputs <- list(
    matrix(-3), random_matrix(2, 2), labelled(random_matrix(45, 45)), diag(3)[3:1, ], matrix(c(1, 2, 2, 4), 2)
  )
  for (x in inputs) {
    for (f in list(det, determinant, function(x) determinant(x, FALSE))) expect_like_base(f, x, tolerance = 1e-11)
  }
  expect_like_base(determinant, random_matrix(200, 200) * 1e150)
  expect_equal(c(determinant(creategpu(diag(10^c(200, 200, -200, -200))), FALSE)$modulus), 1)
  for (x in shaped_samples) expect_like_base(det, x, implicit = "allow")
  for (special in c(NA, Inf)) expect_like_base(det, replace(diag(3), 1, special), implicit = "allow")
})

test_that("lugpu factors every shape", {
  set.seed(2)
  for (shape in list(c(1, 1), c(50, 50), c(70, 9), c(9, 70), c(0, 3), c(3, 0))) {
    x <- random_matrix(shape[[1]], shape[[2]])
    for (type in names(precisions)) {
      lu <- lugpu(creategpu(x, type = type))
      expect_identical(is_single(lu$L) && is_single(lu$U), type == "single")
      lu <- gathergpu(lu)
      expect_equal(lu$L %*% lu$U, x[lu$pivot, , drop = FALSE], tolerance = 100 * precisions[[type]])
      expect_true(all(diag(lu$L) == 1, abs(lu$L) <= 1, lu$L[upper.tri(lu$L)] == 0, lu$U[lower.tri(lu$U)] == 0))
    }
  }
  expect_error(lugpu(matrix(c(1, NA, 3, 4), 2)), "infinite or missing")
})

test_that("solve reuses an LU factorization", {
  set.seed(3)
  a <- labelled(random_matrix(20, 20))
  for (lu in list(lugpu(a), lugpu(creategpu(a)))) {
    for (b in list(rnorm(20), labelled(random_matrix(20, 2)))) expect_equal(gathergpu(solve(lu, b)), solve(a, b))
    expect_equal(gathergpu(solve(lu)), solve(a))
    expect_identical(isgpu(solve(lu, 1:20)), isgpu(lu$L))
    expect_error(solve(lu, 1:3), "must be compatible")
  }
  expect_error(solve(lugpu(hilbert(14)), 1:14), "computationally singular")
  expect_error(solve(lugpu(matrix(0, 2, 2)), 1:2, tol = 0), "singular")
  expect_error(solve(lugpu(a[, 1:3]), 1:20), "must be square")
})

test_that("pivoted chol has base R's pivot and rank", {
  set.seed(4)
  # Rows beyond the rank mean nothing, and differ among versions of R.
  meaningful <- function(x, ...) {
    r <- chol(x, pivot = TRUE, ...)
    list(r[seq_len(attr(r, "rank")), , drop = FALSE], attributes(r)[c("dim", "dimnames", "pivot", "rank")])
  }
  inputs <- list(
    matrix(4), labelled(positive_definite(5)), positive_definite(300), diag(c(1, 3, 1, 3, 2)), cor(mtcars),
    matrix(1, 4, 4), matrix(0, 2, 2), diag(c(2, -1, 3)), replace(positive_definite(3), 2, NA)
  )
  for (x in inputs) expect_like_base(meaningful, x, tolerance = 1e-10, floor = 1)
  low_rank <- crossprod(random_matrix(140, 200))
  expect_like_base(function(x) meaningful(x, tol = 1e-8), low_rank, tolerance = 1e-9, floor = 1)
  expect_warning(r <- chol(creategpu(low_rank), pivot = TRUE, tol = 1e-8), "rank-deficient")
  expect_equal(gathergpu(crossprod(r)), low_rank[attr(r, "pivot"), attr(r, "pivot")])
  single <- chol(creategpu(inputs[[3]], type = "single"), pivot = TRUE)
  expect_true(is_single(single))
  pivot <- attr(single, "pivot")
  expect_equal(gathergpu(crossprod(single)), inputs[[3]][pivot, pivot], tolerance = 1e-5)
  expect_like_base(meaningful, replace(diag(2), 3, NaN), implicit = "allow")
})

test_that("chol2inv agrees with base R", {
  set.seed(5)
  r <- chol(labelled(positive_definite(40)))
  r[lower.tri(r)] <- NA
  expect_like_base(chol2inv, r, floor = 1)
  expect_like_base(function(r) chol2inv(r, 7), r[, 1:20], floor = 1)
  for (x in shaped_samples) expect_like_base(chol2inv, x, implicit = "allow")
  expect_identical(error_text(chol2inv(creategpu(diag(1:0)))), error_text(chol2inv(diag(1:0))))
})

test_that("norms and condition numbers agree with base R", {
  set.seed(6)
  for (x in list(matrix(2), random_matrix(30, 30), random_matrix(50, 8), random_matrix(8, 50), hilbert(6))) {
    measures <- list(
      rcond, function(x) rcond(x, "I"), function(x) rcond(x, "1", triangular = TRUE),
      function(x) rcond(x, "I", triangular = TRUE), kappa, function(x) kappa(x, exact = TRUE),
      function(x) kappa(x, norm = "I"), function(x) norm(x, "2")
    )
    for (f in measures) expect_like_base(f, x, tolerance = 1e-8)
    expect_like_base(function(x) kappa(qr(x)), x, tolerance = 1e-8)
    expect_like_base(function(x) kappa(x, method = "direct"), x, implicit = "allow", tolerance = 1e-8)
  }
  for (x in list(matrix(0, 2, 2), diag(c(1, 0)))) {
    for (f in list(rcond, function(x) rcond(x, triangular = TRUE))) expect_like_base(f, x)
  }
  expect_like_base(function(x) kappa(x, exact = TRUE), diag(c(4, 2, 0)))
  for (x in shaped_samples) expect_like_base(function(x) norm(x, "2"), x, implicit = "allow")
  expect_like_base(rcond, replace(diag(2), 2, NA), implicit = "allow")
})

test_that("the functions by name return results where their input was", {
  x <- cov(trees)
  unsigned <- function(out) rapply(out, abs, how = "replace")
  pairs <- list(
    list(function(x) unsigned(svdgpu(x)), function(x) unsigned(svd(x))), list(qrgpu, qr), list(cholgpu, chol),
    list(function(x) unsigned(eigengpu(x)), function(x) unsigned(eigen(x))), list(solvegpu, solve), list(detgpu, det),
    list(function(x) solvegpu(x, 1:3), function(x) solve(x, 1:3)), list(tracegpu, function(x) sum(diag(x))),
    list(condgpu, function(x) kappa(x, exact = TRUE))
  )
  for (pair in pairs) {
    for (input in list(x, as.data.frame(x))) {
      out <- pair[[1]](input)
      expect_identical(out, gathergpu(out))
      expect_equal(out, pair[[2]](x))
    }
    expect_equal(gathergpu(pair[[1]](creategpu(x))), pair[[2]](x))
    expect_error(pair[[1]](letters), "must be numeric or logical", class = "cudamatrix_error")
  }
  expect_true(all(vapply(svdgpu(creategpu(x)), isgpu, NA)))
  expect_identical(condgpu(diag(1:0)), Inf)
  expect_error(tracegpu(matrix(1:6, 2)), "square")
})
