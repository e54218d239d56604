expect_good_svd <- function(x, type = "double", decompose = svd, info = NULL) {
  eps <- precisions[[type]]
  device <- creategpu(x, type = type)
  x <- gathergpu(device)
  out <- with_options(list(cudamatrix.implicit = "error"), decompose(device))
  expect_identical(vapply(out, is_single, NA), c(d = TRUE, u = TRUE, v = TRUE) & type == "single")
  out <- gathergpu(out)
  expected <- svd(x, 0, 0)$d
  ratios <- c(
    residual = residual_ratio(x, out$u %*% (out$d * t(out$v)), eps),
    left = orthogonality_ratio(out$u, eps), right = orthogonality_ratio(out$v, eps),
    values = max(abs(cbind(out$d, gathergpu(svd(device, 0, 0)$d)) - expected)) /
      max(expected, 1e-300) / (sqrt(max(dim(x))) * eps)
  )
  expect(all(ratios < 30), paste(info, type, toString(dim(x)), toString(signif(ratios, 3))))
  expect_true(!is.unsorted(rev(out$d)) && min(out$d) >= 0)
  expect_identical(gathergpu(device), x)
}

test_that("svd is accurate for every shape, spectrum and scale", {
  set.seed(1)
  for (shape in list(c(1, 1), c(5, 1), c(1, 5), c(7, 7), c(150, 150), c(170, 140), c(600, 130), c(130, 600))) {
    choices <- spectra(min(shape))
    for (name in names(choices)) {
      x <- with_singular_values(shape[[1]], shape[[2]], choices[[name]])
      for (type in names(precisions)) expect_good_svd(x, type, info = name)
    }
    x <- random_matrix(shape[[1]], shape[[2]])
    for (scale in c(0, 1e-150, 1e150, 1e-290, 1e300)) expect_good_svd(x * scale, info = scale)
    for (scale in c(1e-30, 1e30)) expect_good_svd(x * scale, "single", info = scale)
  }
  for (x in list(matrix(1, 140, 140), diag(140), matrix(1:19600, 140), upper.tri(diag(140)) + 0)) expect_good_svd(x)
})

test_that("small singular values of a graded matrix keep their digits", {
  set.seed(2)
  for (rows in c(140, 400)) {
    x <- random_matrix(rows, 140) %*% diag(10^seq(0, -16, length.out = 140))
    expect_lt(max(abs(gathergpu(svd(creategpu(x))$d) / svd(x, 0, 0)$d - 1)), 1e-8)
  }
})

test_that("each fast method hands over when its check fails", {
  set.seed(3)
  x <- random_matrix(150, 150)
  expect_identical(cost_of(expect_good_svd(x))$fallbacks, 0)
  strict <- function(x) cudamatrix:::decompose_svd(x, NULL, NULL, slack = 0)
  expect_identical(cost_of(expect_good_svd(x, decompose = strict))$fallbacks, 2)
  square <- function(d) cost_of(expect_good_svd(with_singular_values(150, 150, d)))$fallbacks
  expect_identical(square(1e5^-(0:149 / 149)), 0)
  expect_identical(square(1e10^-(0:149 / 149)), 1)
  # Well enough conditioned to be tried through the Gram matrix, which cannot tell the small values apart.
  expect_identical(square(c(rep(1, 75), 1e-5 + 1e-13 * 75:1)), 1)
  tall <- function(condition) creategpu(with_singular_values(500, 20, condition^-(0:19 / 19)))
  expect_identical(cost_of(svd(tall(1e6)))$fallbacks, 0)
  expect_identical(cost_of(svd(tall(1e10)))$fallbacks, 1)
})

test_that("svd has base R's shapes for every nu and nv", {
  set.seed(4)
  for (x in list(labelled(random_matrix(9, 3)), random_matrix(3, 9), random_matrix(4, 4), 1:3)) {
    for (nu in c(0, 2, 3, 5, 9, 12)) {
      for (nv in c(0, 1, 4, 9)) {
        out <- gathergpu(svd(creategpu(x), nu, nv))
        expected <- svd(x, nu, nv)
        expect_identical(lapply(out, attributes), lapply(expected, attributes))
        for (side in names(out)[-1]) {
          known <- seq_len(min(length(out$d), ncol(out[[side]])))
          expect_equal(abs(out[[side]][, known]), abs(expected[[side]][, known]))
          expect_lt(orthogonality_ratio(out[[side]]), 30)
        }
      }
    }
    expect_like_base(function(x) lapply(La.svd(x), abs), x, floor = 1)
  }
  for (x in shaped_samples) expect_like_base(function(x) svd(x, 0, 0), x, floor = 1)
})

test_that("missing and infinite values are errors", {
  for (special in c(NA, NaN, -Inf)) {
    for (x in list(matrix(1, 3, 3), matrix(1, 40, 2), matrix(1, 2, 3))) {
      x <- creategpu(replace(x, 5, special))
      expect_error(svd(x), "infinite or missing values in 'x'", class = "cudamatrix_error")
      expect_error(svdgpu(x, k = 1), "infinite or missing values in 'x'")
    }
    x <- creategpu(replace(diag(3), 4, special))
    for (symmetric in c(TRUE, FALSE)) expect_error(eigen(x, symmetric), "infinite or missing values in 'x'")
  }
})

test_that("svdgpu finds the leading triplets to its tolerance", {
  set.seed(5)
  inputs <- list(
    decaying = with_singular_values(500, 320, 0.9^(1:320)), wide = with_singular_values(320, 500, 1 / (1:320)),
    flat = random_matrix(400, 320), low_rank = with_singular_values(400, 320, 3:1), zero = matrix(0, 400, 320),
    small = random_matrix(12, 8)
  )
  inputs$huge <- inputs$decaying * 1e200
  seed <- .Random.seed
  for (x in inputs) {
    for (tol in c(1e-4, 1e-10, 0)) {
      out <- svdgpu(x, k = 5, tol = tol)
      d <- svd(x, 0, 0)$d
      allowed <- max(tol, 1e-13) * d[[1]]
      expect_lte(max(abs(out$d - d[1:5])), allowed)
      expect_lte(max(abs(x %*% out$v - out$u %*% diag(out$d))), allowed)
      expect_lte(max(abs(t(x) %*% out$u - out$v %*% diag(out$d))), allowed)
      expect_lt(max(orthogonality_ratio(out$u), orthogonality_ratio(out$v)), 30)
    }
  }
  expect_identical(.Random.seed, seed)
  x <- creategpu(inputs$decaying, type = "single")
  out <- svdgpu(x, k = 1, nu = 0)
  expect_identical(lapply(out, is_single), list(d = TRUE, v = TRUE))
  expect_equal(gathergpu(out$d), 0.9, tolerance = 1e-5)
  for (k in list(0, 321, NA, "a")) expect_error(svdgpu(x, k = k), "invalid 'k'")
})

test_that("symmetric eigen is accurate for every spectrum and scale", {
  set.seed(6)
  for (n in c(1, 2, 33, 200)) {
    for (d in spectra(n)) {
      q <- orthonormal(n, n)
      x <- q %*% (d * sample(c(-1, 1), n, TRUE) * t(q))
      for (case in list(c(double = 1), c(double = 1e-150), c(double = 1e150), c(single = 1))) {
        eps <- precisions[[names(case)]]
        device <- creategpu((x + t(x)) * case[[1]], type = names(case))
        out <- gathergpu(eigen(device))
        expected <- eigen(gathergpu(device), only.values = TRUE)$values
        expect_s3_class(out, "eigen")
        expect_lt(max(abs(out$values - expected)) / max(abs(expected)) / (n * eps), 30)
        expect_lt(residual_ratio(gathergpu(device), out$vectors %*% (out$values * t(out$vectors)), eps), 30)
        expect_lt(orthogonality_ratio(out$vectors, eps), 30)
      }
    }
  }
})

test_that("eigen has base R's arguments and errors", {
  set.seed(7)
  unsigned <- function(...) {
    out <- eigen(...)
    out$vectors <- abs(out$vectors)
    out
  }
  x <- labelled(random_matrix(6, 6))
  expect_like_base(function(x) unsigned(x, symmetric = TRUE), x, floor = 10)
  expect_like_base(function(x) unsigned(x + t(x)), x, floor = 10)
  expect_like_base(function(x) eigen(x + t(x), only.values = TRUE), x, floor = 10)
  for (x in shaped_samples) expect_like_base(unsigned, x)
})

test_that("general eigen gives base R's values, real or complex", {
  set.seed(8)
  similar <- function(n) {
    basis <- random_matrix(n, n) / n + diag(n)
    basis %*% (seq_len(n) * (-1)^seq_len(n) * solve(basis))
  }
  unbalanced <- random_matrix(12, 12) * outer(10^(1:12 * 2), 10^-(1:12 * 2))
  inputs <- list(
    random_matrix(3, 3), random_matrix(90, 90), random_matrix(9, 9) * 1e150, random_matrix(9, 9) * 1e-150,
    similar(2), similar(40), matrix(c(0, 1, -1, 0), 2), matrix(c(2, 0, 1, 2), 2), matrix(3), matrix(0, 3, 3), unbalanced
  )
  for (x in inputs) {
    expected <- eigen(x, FALSE)
    out <- gathergpu(eigen(creategpu(x), FALSE))
    scale <- max(Mod(expected$values), 1e-300)
    expect_identical(lapply(out, typeof), lapply(expected, typeof))
    expect_equal(out$values / scale, expected$values / scale, tolerance = 1e-10)
    expect_equal(gathergpu(eigen(creategpu(x), FALSE, TRUE))$values / scale, expected$values / scale, tolerance = 1e-10)
    expect_lte(max(Mod(x %*% out$vectors - t(out$values * t(out$vectors)))), 30 * nrow(x) * 2^-52 * norm(x))
    expect_equal(colSums(Mod(out$vectors)^2), rep(1, nrow(x)))
  }
  expect_equal(gathergpu(eigen(creategpu(inputs[[6]], type = "single"))$values), 40:1 * (-1)^(40:1), tolerance = 1e-4)
})

test_that("leading singular values are accurate beside a far larger one", {
  set.seed(1)
  x <- random_matrix(600, 400) + 1e9
  expect_lt(max(abs(svdgpu(x, k = 5)$d / svd(x, 0, 0)$d[1:5] - 1)), 1e-6)
})
