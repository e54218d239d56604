# The leading singular triplets, by a restarted block Krylov method from a random start (Musco and
# Musco 2015). It touches `x` only through products.

krylov_blocks <- 4

truncated_svd <- function(x, k, tol) {
  width <- 2 * k + 10
  smaller <- min(dim(x))
  # After about this many cycles, the full SVD would have been cheaper.
  cycles <- floor(4 * smaller / (krylov_blocks * width))
  if (2 * krylov_blocks * width <= smaller) {
    # A fixed seed makes the result repeatable, and leaves R's generator alone.
    start <- rnormgpu(ncol(x) * width, seed = 1, type = real_type(x))
    v <- orthonormal_basis(with_attributes(start, list(dim = c(ncol(x), width))))
    first <- seq_len(k)
    for (cycle in seq_len(cycles)) {
      ritz <- krylov_cycle(x, v)
      v <- ritz$v
      out <- list(d = slice(ritz$d, 1, k), u = ritz$u[, first, drop = FALSE], v = v[, first, drop = FALSE])
      # x v = d u holds by construction.
      largest <- max(ritz$d, .Machine$double.xmin)
      error <- (crossprod(x, out$u) - sweep(out$v, 2, out$d, "*")) / largest
      if (sqrt(max(colSums(error^2))) <= tol) {
        return(lapply(out, function(part) stored(relabel(part, list(dim = dim(part))))))
      }
    }
  }
  out <- decompose_svd(as.matrix(x), k, k)
  out$d <- slice(out$d, 1, k)
  out
}

orthonormal_basis <- function(x) qr.Q(qr(x, tol = 0))

# The best approximations within the space that repeated products with x' x span from `v`.
krylov_cycle <- function(x, v) {
  width <- ncol(v)
  basis <- v
  newest <- image <- x %*% v
  for (block in seq_len(krylov_blocks - 1)) {
    grown <- cbind(basis, crossprod(x, newest / max(abs(newest), .Machine$double.xmin)))
    fresh <- orthonormal_basis(grown)[, block * width + seq_len(width), drop = FALSE]
    newest <- x %*% fresh
    basis <- cbind(basis, fresh)
    image <- cbind(image, newest)
  }
  small <- decompose_svd(image, width, width)
  list(d = small$d, u = small$u, v = basis %*% small$v)
}
