# The benchmark cases. `inputs` makes host data, and `run` is timed on their device copies and, for
# base R, on the data themselves. `target` is the least ratio of the best peer's time to ours.
#
# `place` replaces creategpu() for the first input.
# `base` replaces `run` for base R, and `expected` does so where base R's time means nothing.
# `check` compares the two results, which by default must be all.equal. A case with
# `bandwidth` moves that many bytes, and its target is a share of the device's copy rate. One with
# `rival` is measured against that function of the inputs' device copies, and not against the peers.

agree <- function(actual, expected) {
  identical(actual, expected) || isTRUE(all.equal(actual, expected, tolerance = 1e-9))
}

uniform <- function(rows, cols = NULL) {
  x <- runif(prod(rows, cols)) - 0.5
  dim(x) <- if (!is.null(cols)) c(rows, cols)
  x
}

three_vectors <- local({
  made <- NULL
  function() {
    if (is.null(made)) made <<- list(x = uniform(1e8), y = uniform(1e8), z = uniform(1e8))
    made
  }
})

gram_case <- function(rows, cols, target) {
  list(target = target, inputs = function() list(x = uniform(rows, cols)), run = function(x) crossprod(x))
}

symmetric <- function(n) {
  x <- uniform(n, n)
  x + t(x)
}

# Vectors are defined up to sign, so this compares the values, and the product of the factors with a
# random vector.
same_decomposition <- function(actual, expected) {
  probe <- uniform(nrow(actual[[length(actual)]]))
  image <- function(parts) parts[[2]] %*% (parts[[1]] * crossprod(parts[[length(parts)]], probe))
  agree(actual[[1]], expected[[1]]) && agree(image(actual), image(expected))
}

svd_case <- function(rows, cols, target) {
  list(
    target = target, inputs = function() list(x = uniform(rows, cols)), run = function(x) svd(x),
    check = same_decomposition
  )
}

# The five-point Laplacian of a square grid, and a vector.
grid_system <- local({
  made <- list()
  function(side) {
    n <- side^2
    if (length(made$x) != n) {
      rows <- outer(as.integer(c(-side, -1, 0, 1, side)), seq_len(n) - 1L, "+")
      kept <- rows >= 0 & rows < n
      kept[2, seq(1, n, side)] <- kept[4, seq(side, n, side)] <- FALSE
      a <- methods::new(
        methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
        i = rows[kept], p = as.integer(cumsum(c(0, colSums(kept)))), x = rep(c(-1, -1, 4, -1, -1), n)[kept],
        Dim = as.integer(c(n, n))
      )
      made <<- list(a = a, x = uniform(n))
    }
    made
  }
})

matvec_case <- function(place, target) {
  list(
    target = target, inputs = function() grid_system(4096), place = place, run = function(a, x) a %*% x,
    check = function(actual, expected) agree(as.vector(actual), as.vector(expected))
  )
}

cg_on_host <- function(a, b, steps) {
  x <- 0
  p <- r <- b
  rho <- sum(r^2)
  for (step in seq_len(steps)) {
    q <- as.vector(a %*% p)
    alpha <- rho / sum(p * q)
    x <- x + alpha * p
    r <- r - alpha * q
    previous <- rho
    rho <- sum(r^2)
    p <- r + rho / previous * p
  }
  x
}

cg_case <- function(side, target) {
  list(
    target = target, inputs = function() grid_system(side), place = bandedgpu,
    run = function(a, x) cggpu(a, x, tol = 0, maxit = 500)$x, base = function(a, x) cg_on_host(a, x, 500)
  )
}

margin_case <- function(f, rows, cols) {
  list(
    target = 0.7, bandwidth = 8 * (rows * cols + if (identical(f, rowSums)) rows else cols),
    inputs = function() list(x = `dim<-`(three_vectors()$x, c(rows, cols))), run = function(x) f(x)
  )
}

sampler_case <- function(target, run, base, cdf) {
  fits <- function(actual, expected) {
    at <- quantile(expected[1:1e4], 1:9 / 10, names = FALSE)
    length(actual) == length(expected) && all(abs(vapply(at, function(q) mean(actual <= q), 0) - cdf(at)) < 2.5e-4)
  }
  list(target = target, inputs = list, run = run, base = base, check = fits)
}

# Each call builds an expression that has not run before.
new_expression <- local({
  functions <- c("sin", "cos", "exp", "tanh", "abs", "atan", "expm1")
  calls <- 0
  function(x) {
    calls <<- calls + 1
    for (name in functions[calls %/% 7^(0:2) %% 7 + 1]) x <- match.fun(name)(x) * 0.5
    sum(x)
  }
})

cases <- list(
  matmul_8192 = list(target = 0.98, inputs = function() list(a = uniform(8192, 8192)), run = function(a) a %*% a),
  small_matmul_x1000 = list(
    target = 1.3, inputs = function() list(a = uniform(32, 32)),
    run = function(a) {
      for (i in 1:1000) out <- a %*% a
      out
    }
  ),
  crossprod_200000x2000 = gram_case(2e5, 2000, 1.8),
  crossprod_1e6x200 = gram_case(1e6, 200, 0.98),
  upload_1GiB = list(
    target = 4, inputs = function() list(x = uniform(2^27)), stay_on_host = TRUE,
    run = function(x) creategpu(x), expected = function(x) x
  ),
  download_1GiB = list(
    target = 5, inputs = function() list(x = uniform(2^27)),
    run = function(x) gathergpu(x), expected = function(x) x
  ),
  host_matmul_4096 = list(
    target = 4, inputs = function() list(a = uniform(4096, 4096), b = uniform(4096, 4096)), stay_on_host = TRUE,
    run = function(a, b) mmgpu(a, b), base = function(a, b) a %*% b
  ),
  streamed_matmul_16384 = list(
    target = 0.7, inputs = function() list(a = uniform(16384, 16384), b = uniform(16384, 16384)), stay_on_host = TRUE,
    run = function(a, b) {
      old <- options(cudamatrix.memory_limit = 8 * (length(a) + length(b)) / 4)
      on.exit(options(old))
      mmgpu(a, b)
    },
    rival = function(a, b) a %*% b, expected = function(a, b) a %*% (b %*% cos(1:16384)),
    check = function(actual, expected) agree(actual %*% cos(1:16384), expected)
  ),
  solve_8192 = list(
    target = 0.85, inputs = function() list(a = uniform(8192, 8192), b = uniform(8192)),
    run = function(a, b) solve(a, b)
  ),
  chol_8192 = list(
    target = 0.9, inputs = function() list(s = tcrossprod(uniform(8192, 256)) + diag(8192)),
    run = function(s) chol(s)
  ),
  eigen_4096 = list(
    target = 0.95, inputs = function() list(s = symmetric(4096)), run = function(s) eigen(s, symmetric = TRUE),
    check = same_decomposition
  ),
  svd_4096 = svd_case(4096, 4096, 5),
  svd_200000x500 = svd_case(2e5, 500, 1.8),
  lstsq_1e6x200 = list(
    target = 3.5, inputs = function() list(x = uniform(1e6, 200), y = uniform(1e6)), run = function(x, y) qr.solve(x, y)
  ),
  cor_200000x2000 = list(
    target = 1.5, inputs = function() list(x = uniform(2e5, 2000)), run = function(x) cor(x),
    # stats::cor() uses no BLAS, and would take many minutes.
    expected = function(x) cov2cor(crossprod(x) - nrow(x) * tcrossprod(colMeans(x)))
  ),
  stencil_matvec_4096sq = matvec_case(bandedgpu, 1.9),
  csr_matvec_4096sq = matvec_case(creategpu, 0.9),
  cg_500_steps_256sq = cg_case(256, 10),
  cg_500_steps_2048sq = cg_case(2048, 2.2),
  chain_1e8 = list(target = 1.2, inputs = three_vectors, run = function(x, y, z) 2 * x + 3 * y * z - x / 2 + 1),
  gauss_loglik_1e8 = list(target = 1.2, inputs = three_vectors, run = function(x, y, z) sum(z * (x - y)^2 / 2)),
  logit_loglik_1e8 = list(
    target = 1, inputs = function() three_vectors()[1:2], run = function(x, y) sum(y * x - log1p(exp(x)))
  ),
  rnorm_1e8 = sampler_case(0.9, function() rnormgpu(1e8), function() rnorm(1e8), pnorm),
  rgamma_1e8 = sampler_case(1, function() rgammagpu(1e8, 2.5), function() rgamma(1e8, 2.5), function(q) pgamma(q, 2.5)),
  rowsums_tall = margin_case(rowSums, 1e7, 10),
  rowsums_square = margin_case(rowSums, 1e4, 1e4),
  rowsums_wide = margin_case(rowSums, 10, 1e7),
  colsums_tall = margin_case(colSums, 1e7, 10),
  colsums_square = margin_case(colSums, 1e4, 1e4),
  colsums_wide = margin_case(colSums, 10, 1e7),
  new_expression = list(
    target_ms = 2, inputs = function() list(x = uniform(1000)), run = new_expression,
    expected = function(x) {
      environment(new_expression)$calls <- environment(new_expression)$calls - 1
      new_expression(x)
    }
  )
)
