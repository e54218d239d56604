# Large jobs at fixed sizes, whose figures the manual gives. bench/base.R times base R on these.
headline <- function(name, ...) case(..., name = name, types = "double", sizes = "fixed")

centred_uniform <- function(...) {
  shape <- toString(format(rev(c(...)), scientific = FALSE))
  extents <- c(...)
  make <- bquote(gpusync(`dim<-`(runifgpu(.(prod(extents))) - 0.5, .(if (length(extents) > 1) extents))))
  do.call(input, list(make, sprintf("uniform(%s) - 0.5", shape)))
}

on_host <- function(x) do.call(input, list(bquote(gathergpu(.(x$make))), sprintf("download(%s)", x$peer)))

with_a <- function(...) list(a = centred_uniform(...))

three_vectors <- list(x = centred_uniform(1e8), y = centred_uniform(1e8), z = centred_uniform(1e8))

on_grid <- function(grid, place = "identity") {
  a <- do.call(input, list(call(place, call("laplacian", "double", grid)), sprintf("laplacian(%d)", grid)))
  list(a = a, x = centred_uniform(grid^2))
}

# Each call builds an expression that has not run before.
new_expression <- local({
  functions <- c("sin", "cos", "exp", "tanh", "abs", "atan", "expm1")
  calls <- 0
  function(x, again = FALSE) {
    calls <<- calls + !again
    for (name in functions[calls %/% 7^(0:3) %% 7 + 1]) x <- match.fun(name)(x) * 0.5
    sum(x)
  }
})

within_memory <- function(bytes, code) {
  old <- options(cudamatrix.memory_limit = gpustats()$bytes_live + bytes)
  on.exit(options(old))
  code
}

is_product <- function(near, out, a, b) near(out %*% probe(ncol(b)), a %*% (b %*% probe(ncol(b))))

is_gram <- function(near, out, a) near(out %*% probe(ncol(a)), crossprod(a, a %*% probe(ncol(a))))

c(
  headline("matmul_8192", a %*% a, "a @ a", inputs = with_a(8192, 8192), holds = is_product(near, out, a, a)),
  headline("small_matmul", a %*% a, "a @ a", inputs = with_a(32, 32), queued = TRUE),
  headline("crossprod_200000x2000", crossprod(a), "a @ a.T", inputs = with_a(2e5, 2000), holds = is_gram(near, out, a)),
  headline("crossprod_1e6x200", crossprod(a), "a @ a.T", inputs = with_a(1e6, 200), holds = is_gram(near, out, a)),
  headline("upload_1GiB", creategpu(a), "upload(a)", inputs = lapply(with_a(2^27), on_host), holds = near(out, a)),
  headline("download_1GiB", gathergpu(a), "download(a)", inputs = with_a(2^27), holds = near(out, a)),
  headline(
    "host_matmul_4096", mmgpu(a, b), "download(upload(b) @ upload(a))", base = a %*% b,
    inputs = lapply(list(a = centred_uniform(4096, 4096), b = centred_uniform(4096, 4096)), on_host),
    holds = is_product(near, out, a, b)
  ),
  headline(
    "streamed_matmul_16384", within_memory(2^30, mmgpu(a, b)), base = a %*% b, holds = is_product(near, out, a, b),
    inputs = lapply(list(a = centred_uniform(16384, 16384), b = centred_uniform(16384, 16384)), on_host)
  ),
  headline(
    "solve_8192", solve(a, b), "la.solve(a.T, b)", inputs = c(with_a(8192, 8192), list(b = centred_uniform(8192))),
    holds = near(a %*% out, b)
  ),
  headline(
    "chol_8192", chol(s), "la.cholesky(s)", holds = is_gram(near, s, out),
    inputs = c(with_a(8192, 256), list(s = input(gpusync(tcrossprod(a) + eyegpu(8192)), "a.T @ a + eye(8192)")))
  ),
  headline(
    "eigen_4096", eigen(s, symmetric = TRUE), "la.eigh(s)", holds = near(recomposed(out), s %*% probe(4096)),
    inputs = c(with_a(4096, 4096), list(s = input(gpusync(a + t(a)), "a + a.T")))
  ),
  headline(
    "svd_4096", svd(a), "la.svd(a, full_matrices=False)", inputs = with_a(4096, 4096),
    holds = near(recomposed(out), a %*% probe(4096))
  ),
  headline(
    "svd_200000x500", svd(a), "la.svd(a.T, full_matrices=False)", inputs = with_a(2e5, 500),
    holds = near(recomposed(out), a %*% probe(500))
  ),
  headline(
    "lstsq_1e6x200", qr.solve(a, y), "least_squares(a.T, y)", holds = fits_least_squares(near, a, y, out),
    inputs = c(with_a(1e6, 200), list(y = centred_uniform(1e6)))
  ),
  headline(
    "cor_200000x2000", cor(a), "xp.corrcoef(a)", inputs = with_a(2e5, 2000), base = NULL,
    holds = is_gram(near, out * (2e5 - 1), scale(a))
  ),
  headline("stencil_matvec_4096sq", a %*% x, "a @ x", inputs = on_grid(4096), holds = near(out, sparsegpu(a) %*% x)),
  headline(
    "csr_matvec_4096sq", a %*% x, "a @ x", inputs = on_grid(4096, "sparsegpu"), holds = near(out, bandedgpu(a) %*% x)
  ),
  headline(
    "cg_500_steps_256sq", cggpu(a, x, tol = 0, maxit = 500), "cg(a, x, 500)", inputs = on_grid(256), base = NULL,
    holds = reports_residual(out, a, x)
  ),
  headline(
    "cg_500_steps_2048sq", cggpu(a, x, tol = 0, maxit = 500), "cg(a, x, 500)", inputs = on_grid(2048), base = NULL,
    holds = reports_residual(out, a, x)
  ),
  headline(
    "chain_1e8", 2 * x + 3 * y * z - x / 2 + 1, "2 * x + 3 * y * z - x / 2 + 1", inputs = three_vectors, each = TRUE
  ),
  headline("gauss_loglik_1e8", sum(z * (x - y)^2 / 2), "(z * (x - y) ** 2 / 2).sum()", inputs = three_vectors),
  headline(
    "logit_loglik_1e8", sum(y * x - log1p(exp(x))), "(y * x - xp.log1p(xp.exp(x))).sum()", inputs = three_vectors
  ),
  headline("rnorm_1e8", rnormgpu(1e8), "draw_normal(10**8)", base = rnorm(1e8), holds = follows(out, qnorm)),
  headline(
    "rgamma_1e8", rgammagpu(1e8, 2.5), "draw_gamma(10**8, 2.5)", base = rgamma(1e8, 2.5),
    holds = follows(out, qgamma, 2.5)
  ),
  headline(
    "new_expression", new_expression(a), inputs = with_a(1000), base = NULL,
    holds = near(out, new_expression(gathergpu(a), again = TRUE))
  )
)
