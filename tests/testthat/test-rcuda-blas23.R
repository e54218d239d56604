# Runs a BLAS function in both precisions. `expected` takes the host values of the arrays in `...`.
# Only the operand `written` may change, and it must be what the function returns.
expect_blas <- function(f, written, expected, ...) {
  arguments <- list(...)
  arrays <- intersect(names(arguments), c("A", "B", "C", "x", "y"))
  for (type in c("double", "single")) {
    device <- arguments
    device[arrays] <- lapply(arguments[arrays], creategpu, type = type)
    before <- lapply(device[arrays], gathergpu)
    returned <- do.call(f, device)
    after <- lapply(device[arrays], gathergpu)
    wanted <- before[[written]]
    wanted[] <- do.call(expected, before)
    modes <- deparse1(arguments[setdiff(names(arguments), arrays)])
    expect_equal(after[[written]], wanted, tolerance = if (type == "double") 1e-13 else 1e-5, info = modes)
    expect_identical(gathergpu(returned), after[[written]])
    expect_identical(after[arrays != written], before[arrays != written])
  }
}

op <- function(a, trans) if (trans == 1) a else t(a)

in_triangle <- function(a, fillmode) if (fillmode == 1) row(a) >= col(a) else row(a) <= col(a)

triangle <- function(a, fillmode, diagmode = 1) {
  a[!in_triangle(a, fillmode)] <- 0
  if (diagmode == 2) diag(a) <- 1
  a
}

symmetric <- function(a, fillmode) ifelse(in_triangle(a, fillmode), a, t(a))

# NaN stands wherever a routine must not read.
triangular_input <- function(n, fillmode, diagmode = 1) {
  a <- random_matrix(n, n) / n + diag(n)
  a[!in_triangle(a, fillmode) | diagmode == 2 & row(a) == col(a)] <- NaN
  a
}

band_storage <- function(m, kl, ku, padding) {
  inside <- which(row(m) - col(m) <= kl & col(m) - row(m) <= ku, arr.ind = TRUE)
  out <- matrix(NaN, kl + ku + 1 + padding, ncol(m))
  out[cbind(ku + 1 + inside[, 1] - inside[, 2], inside[, 2])] <- m[inside]
  out
}

banded <- function(m, kl, ku) replace(m, row(m) - col(m) > kl | col(m) - row(m) > ku, 0)

each_mode <- function(f, ...) invisible(.mapply(f, unname(expand.grid(...)), NULL))

set.seed(1)

test_that("general products agree with base R", {
  each_mode(transa = 1:3, transb = 1:3, scale = c(1, 20), f = function(transa, transb, scale) {
    a <- op(random_matrix(5 * scale, 3), transa)
    b <- op(random_matrix(3, 4), transb)
    expect_blas(
      gemmgpu, "C", function(A, B, C) 2 * op(A, transa) %*% op(B, transb) - 0.5 * C,
      transa = transa, transb = transb, alpha = 2, A = a, B = b, beta = -0.5, C = random_matrix(5 * scale, 4)
    )
    expect_blas(
      gemvgpu, "y", function(A, x, y) 2 * op(A, transa) %*% c(x) + 3 * y,
      trans = transa, alpha = 2L, A = a, x = t(rnorm(3)), beta = 3, y = rnorm(5 * scale)
    )
    expect_blas(
      geamgpu, "C", function(A, B, C) 2 * op(A, transa) + 3 * op(B, transb),
      transa = transa, transb = transb, alpha = 2, A = a, B = op(random_matrix(5 * scale, 3), transb), beta = 3,
      C = matrix(NaN, 5 * scale, 3)
    )
  })
  a <- random_matrix(5, 3)
  expect_blas(gergpu, "A", function(A, x, y) A + 2 * x %o% y, alpha = 2, x = rnorm(5), y = rnorm(3), A = a)
  expect_blas(dgmmgpu, "C", function(A, x, C) A %*% diag(x), A = a, x = rnorm(3), C = a * NaN)
  expect_blas(dgmmgpu, "C", function(A, x, C) diag(x) %*% A, sidemode = 2, A = a, x = rnorm(5), C = a)
})

test_that("beta = 0 ignores what it multiplies, and an empty product leaves beta * C", {
  for (n in c(3, 80)) {
    a <- positive_definite(n)
    poison <- a * NaN
    expect_blas(gemmgpu, "C", function(A, B, C) A %*% B, A = a, B = a, C = poison)
    expect_blas(symmgpu, "C", function(A, B, C) A %*% B, A = a, B = a, C = poison)
    expect_blas(geamgpu, "C", function(A, B, C) A, A = a, B = poison, C = poison)
    expect_blas(syrkgpu, "C", function(A, C) ifelse(in_triangle(C, 1), A %*% A, C), A = a, C = poison)
    for (f in list(gemvgpu, symvgpu)) expect_blas(f, "y", function(A, x, y) A %*% x, A = a, x = a[, 1], y = poison[, 1])
    expect_blas(gbmvgpu, "y", function(A, x, y) c(A) * x, kl = 0, ku = 0, A = t(a[, 1]), x = a[, 1], y = poison[, 1])
  }
  expect_blas(gemmgpu, "C", function(A, B, C) 2 * C, A = matrix(0, 2, 0), B = matrix(0, 0, 2), beta = 2, C = diag(2))
  expect_blas(syrkgpu, "C", function(A, C) 2 * C, A = matrix(0, 2, 0), beta = 2, C = diag(2))
  expect_blas(
    gbmvgpu, "y", function(A, x, y) 2 * y, kl = 0, ku = 0, A = matrix(0, 1, 0), x = numeric(), beta = 2,
    y = 1:2
  )
  expect_blas(trsvgpu, "x", function(A, x) x, A = diag(0), x = numeric())
})

test_that("symmetric routines read and write one triangle", {
  each_mode(fillmode = 1:2, other = 1:2, f = function(fillmode, other) {
    a <- triangular_input(4, fillmode)
    b <- op(random_matrix(4, 6), other)
    updated <- function(old, new) ifelse(in_triangle(old, fillmode), new, old)
    expect_blas(
      symvgpu, "y", function(A, x, y) 2 * symmetric(A, fillmode) %*% x - y,
      fillmode = fillmode, alpha = 2, A = a, x = rnorm(4), beta = -1, y = rnorm(4)
    )
    expect_blas(
      symmgpu, "C", function(A, B, C) 2 * op(symmetric(A, fillmode) %*% op(B, other), other) - C,
      sidemode = other, fillmode = fillmode, alpha = 2, A = a, B = b, beta = -1, C = b + 1
    )
    full <- random_matrix(4, 4)
    cross <- function(p, q) tcrossprod(op(p, other), op(q, other))
    expect_blas(
      syrgpu, "A", function(A, x) updated(A, A + 2 * x %o% x), fillmode = fillmode, alpha = 2, x = rnorm(4),
      A = full
    )
    expect_blas(
      syr2gpu, "A", function(A, x, y) updated(A, A + 2 * (x %o% y + y %o% x)),
      fillmode = fillmode, alpha = 2, x = rnorm(4), y = rnorm(4), A = full
    )
    expect_blas(
      syrkgpu, "C", function(A, C) updated(C, 2 * tcrossprod(op(A, other)) - C),
      fillmode = fillmode, trans = other, alpha = 2, A = b, beta = -1, C = full
    )
    expect_blas(
      syr2kgpu, "C", function(A, B, C) updated(C, 2 * (cross(A, B) + cross(B, A)) - C),
      fillmode = fillmode, trans = other, alpha = 2, A = b, B = b^2, beta = -1, C = full
    )
  })
})

test_that("triangular routines agree with base R in every mode", {
  each_mode(1:2, 1:3, 1:2, 1:2, f = function(fillmode, trans, diagmode, sidemode) {
    modes <- list(fillmode = fillmode, trans = trans, diagmode = diagmode)
    check <- function(f, written, expected, ...) do.call(expect_blas, c(list(f, written, expected, ...), modes))
    tri <- function(a) op(triangle(a, fillmode, diagmode), trans)
    beside <- function(a, b) if (sidemode == 1) a %*% b else b %*% a
    a <- triangular_input(5, fillmode, diagmode)
    b <- op(random_matrix(5, 3), sidemode)
    check(trmvgpu, "x", function(A, x) tri(A) %*% x, A = a, x = rnorm(5))
    check(trsvgpu, "x", function(A, x) solve(tri(A), x), A = a, x = rnorm(5))
    check(
      trmmgpu, "C", function(A, B, C) 2 * beside(tri(A), B), sidemode = sidemode, alpha = 2, A = a, B = b,
      C = b * NaN
    )
    check(trsmgpu, "B", function(A, B) 2 * beside(solve(tri(A)), B), sidemode = sidemode, alpha = 2, A = a, B = b)

    widths <- if (fillmode == 1) c(2, 0) else c(0, 2)
    m <- banded(as_single(a), widths[[1]], widths[[2]])
    stored <- band_storage(m, widths[[1]], widths[[2]], padding = 2 * (sidemode - 1))
    check(tbmvgpu, "x", function(A, x) tri(m) %*% x, k = 2, A = stored, x = rnorm(5))
    check(tbsvgpu, "x", function(A, x) solve(tri(m), x), k = 2, A = stored, x = rnorm(5))
  })
  expect_false(all(is.finite(trsvgpu(A = diag(c(1, 0)), x = onesgpu(2)))))
})

test_that("band products take compact and padded storage", {
  each_mode(trans = 1:3, kl = c(0, 2), ku = c(1, 7), padding = c(0, 2), f = function(trans, kl, ku, padding) {
    m <- banded(as_single(random_matrix(6, 4)), kl, ku)
    expect_blas(
      gbmvgpu, "y", function(A, x, y) 2 * op(m, trans) %*% x - y,
      trans = trans, kl = kl, ku = ku, alpha = 2, A = band_storage(m, kl, ku, padding),
      x = rnorm(ncol(op(m, trans))), beta = -1, y = rnorm(nrow(op(m, trans)))
    )
  })
  m <- banded(as_single(positive_definite(6)), 2, 2)
  for (fillmode in 1:2) {
    expect_blas(
      sbmvgpu, "y", function(A, x, y) 2 * m %*% x - y,
      fillmode = fillmode, k = 2, alpha = 2, A = band_storage(m, 4 - 2 * fillmode, 2 * fillmode - 2, 1),
      x = rnorm(6), beta = -1, y = rnorm(6)
    )
  }
})

test_that("modes may be words", {
  a <- positive_definite(3)
  solved <- function(...) gathergpu(trsmgpu(..., A = a, B = creategpu(a + 1:3)))
  expect_identical(solved("right", "upper", "T", "unit"), solved(2, 2, 2, 2))
  expect_identical(solved("left", "lower", "N", "non-unit"), solved())
})

test_that("an output may also be an input, and copies keep the old values", {
  for (n in c(4, 100)) {
    a <- random_matrix(n, n)
    run <- function(f) {
      x <- creategpu(a)
      earlier <- t(x)
      f(x)
      expect_identical(gathergpu(earlier), t(a))
      gathergpu(f(creategpu(a)))
    }
    expect_equal(run(function(x) gemmgpu(A = x, B = x, beta = 1, C = x)), a %*% a + a)
    expect_equal(run(function(x) geamgpu(2, A = x, B = x, beta = 1, C = x)), t(a) + a)
    expect_equal(run(function(x) trmmgpu(A = x, B = x, C = x)), triangle(a, 1) %*% a)
    expect_equal(run(function(x) symmgpu(A = x, B = t(x), C = x)), symmetric(a, 1) %*% t(a))
    expect_equal(run(function(x) gergpu(x = x[, 1], y = x[1, ], A = x)), a + a[, 1] %o% a[1, ])
  }
})

test_that("operands may be ordinary, integer, or of mixed precision", {
  y <- zerosgpu(2)
  expect_identical(gathergpu(gemvgpu(A = matrix(1:4, 2), x = creategpu(c(TRUE, TRUE)), y = y)), c(4, 6))
  single <- zerosgpu(1, type = "single")
  gemvgpu(A = creategpu(t(c(1 + 2^-30, -1))), x = c(1, 1), y = single)
  expect_true(is_single(single))
  expect_identical(gathergpu(single), 2^-30)
})

test_that("gemmgpu into an existing C allocates nothing", {
  a <- onesgpu(100, 70)
  out <- zerosgpu(100, 100)
  expect_equal(cost_of(for (i in 1:3) gemmgpu(transb = "T", A = a, B = a, beta = 1, C = out))$bytes_allocated, 0)
  expect_identical(range(out), c(210, 210))
})

test_that("a bad code or shape is refused before anything is written", {
  a <- onesgpu(3, 3)
  b <- onesgpu(3, 2)
  v <- onesgpu(3)
  refused <- function(code, pattern) expect_error(code, pattern, class = "cudamatrix_error")
  for (bad in list(0, 4, 1.5, NA, "x", 1:2, NULL)) {
    refused(gemmgpu(transb = bad, A = a, B = a, C = a), "'transb' must be")
    refused(trmmgpu(fillmode = bad, A = a, B = b, C = b), "'fillmode' must be")
    refused(trsvgpu(diagmode = bad, A = a, x = v), "'diagmode' must be")
    refused(dgmmgpu(sidemode = bad, A = a, x = v, C = a), "'sidemode' must be")
  }
  refused(gemmgpu(A = b, B = a, C = a), "'A' is 3 x 2, 'B' is 3 x 3, 'C' is 3 x 3")
  refused(geamgpu(A = a, B = b, C = a), "non-conformable")
  refused(gemvgpu(A = b, x = v, y = v), "non-conformable")
  refused(gemvgpu(A = a, x = b, y = v), "'x' must be a vector")
  refused(gemmgpu(A = array(1, c(3, 3, 1)), B = a, C = a), "'A' must be a matrix or a vector")
  refused(sbmvgpu(k = 1, A = a, x = 1:2, y = v), "non-conformable")
  refused(gemvgpu(A = a, x = v, y = NULL), "non-conformable")
  refused(symvgpu(A = b, x = v, y = v), "non-conformable")
  refused(syrkgpu(A = b, C = b), "non-conformable")
  refused(syr2kgpu(A = b, B = a, C = a), "non-conformable")
  refused(syr2gpu(x = v, y = 1:2, A = b), "non-conformable")
  refused(trsmgpu(sidemode = 2, A = a, B = b), "They fit sidemode = 1.*RCUDA")
  refused(gbmvgpu(kl = 2, ku = 1, A = a, x = v, y = v), "at least 4 rows")
  refused(tbsvgpu(k = -1, A = a, x = v), "'k'")
  refused(gemmgpu(A = a, B = a, C = diag(3)), "'C'.*creategpu")
  refused(gemmgpu(alpha = "a", A = a, B = a, C = a), "'alpha'")
  refused(swapgpu(v, 1:3), "'y'.*creategpu")
  expect_identical(range(a, b, v), c(1, 1))
})

test_that("rotgpu and swapgpu write both vectors", {
  x <- creategpu(c(a = 1, b = 2))
  y <- creategpu(c(10, 20), type = "single")
  swapgpu(x, y)
  expect_identical(list(gathergpu(x), gathergpu(y)), list(c(a = 10, b = 20), c(1, 2)))
  rotgpu(x, y, 0.5, 0.25)
  expect_identical(list(as.vector(x), as.vector(y)), list(c(5.25, 10.5), c(-2, -4)))
  expect_true(is_single(y) && !is_single(x))
})

test_that("a missing value reaches the elements that it is a term of, also beside zeros", {
  skip_if(gpubackend() == "cuda", "this is about the terms that the host's BLAS skips")
  n <- 6
  # As a %*% b, but an element that the storage leaves out is no term.
  sum_terms <- function(a, stored, b) {
    outer(seq_len(n), seq_len(ncol(b)), Vectorize(function(i, j) sum((a[i, ] * b[, j])[stored[i, ]])))
  }
  b <- replace(random_matrix(n, n), sample(n^2, 18), 0)
  b[3:4, 1] <- 0
  each_mode(fillmode = 1:2, trans = 1:2, f = function(fillmode, trans) {
    a <- random_matrix(n, n)
    a[cbind(3:4, 4:3)] <- NaN
    inside <- in_triangle(a, fillmode)
    near <- abs(row(a) - col(a)) <= 1
    packed <- band_storage(a, fillmode == 1, fillmode == 2, 0)
    check <- function(f, written, value, ...) expect_blas(f, written, function(...) value, ...)
    on_triangle <- function(..., stored, b) {
      check(value = sum_terms(op(a, trans), op(stored, trans), b), fillmode = fillmode, trans = trans, ...)
    }
    first <- b[, 1, drop = FALSE]
    on_triangle(trmmgpu, "C", A = a, B = b, C = b, stored = inside, b = b)
    on_triangle(trmvgpu, "x", A = a, x = first, stored = inside, b = first)
    on_triangle(tbmvgpu, "x", k = 1, A = packed, x = first, stored = inside & near, b = first)
    right <- t(sum_terms(t(op(a, trans)), t(op(inside, trans)), b))
    check(trmmgpu, "C", right, sidemode = 2, fillmode = fillmode, trans = trans, A = a, B = t(b), C = b)
    whole <- symmetric(a, fillmode)
    check(symmgpu, "C", whole %*% b, fillmode = fillmode, A = a, B = b, C = b)
    check(symvgpu, "y", whole %*% first, fillmode = fillmode, A = a, x = first, y = first)
    check(sbmvgpu, "y", sum_terms(whole, near, first), fillmode = fillmode, k = 1, A = packed, x = first, y = first)
    expected <- sum_terms(op(a, trans), near, first)
    check(gbmvgpu, "y", expected, trans = trans, kl = 1, ku = 1, A = band_storage(a, 1, 1, 1), x = first, y = first)
    half <- op(a, trans) %*% t(op(b, trans))
    expected <- ifelse(inside, half + t(half), b)
    check(syr2kgpu, "C", expected, fillmode = fillmode, trans = trans, A = a, B = b, C = b)
  })
})
