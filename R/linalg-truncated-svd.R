# The leading singular triplets, by a restarted block Krylov method from a random start (Musco and
# Musco 2015). It touches `x` only through products. An ordinary `x` is streamed, and then all that
# has as many rows stays on the host.

krylov_blocks <- 4

krylov_width <- function(k) 2 * k + 10

uses_krylov <- function(x, k) 2 * krylov_blocks * krylov_width(k) <= min(dim(x))

must_stream_svd <- function(x, k) {
  # The method holds `x` once, and factors matrices that are narrower.
  wanted <- 8 * (length(x) + 8 * krylov_blocks * krylov_width(k) * sum(dim(x)))
  if (uses_krylov(x, k)) !is_dense(x) && device_room(wanted) < wanted else !is.null(streaming_height(x))
}

times <- function(x, v) if (isgpu(x)) x %*% v else mmgpu(x, gathergpu(v))

transpose_times <- function(x, u) if (isgpu(x)) crossprod(x, u) else creategpu(crossprodgpu(x, u))

# The first `k` triplets, from the whole decomposition. `u` is where `x` is.
leading_svd <- function(x, k) {
  height <- streaming_height(x)
  if (is.null(height)) {
    out <- decompose_svd(if (is_sparse(x)) as.matrix(x) else matrix_operand(x), k, k)
    return(list(d = slice(out$d, 1, k), u = placed_like(out$u, x), v = out$v))
  }
  rows <- compress_rows(list(x = x), height, function(block) block$x)
  out <- leading_svd(rows$stack, k)
  out$u <- rows$expand(out$u)
  out
}

truncated_svd <- function(x, k, tol) {
  if (uses_krylov(x, k)) {
    width <- krylov_width(k)
    # A fixed seed makes the result repeatable, and leaves R's generator alone.
    start <- rnormgpu(ncol(x) * width, seed = 1, type = real_type(x))
    v <- orthonormal_basis(with_attributes(start, list(dim = c(ncol(x), width))))
    first <- seq_len(k)
    progress <- progress_meter("SVD cycle")
    on.exit(progress(NULL))
    # After about this many cycles, the full SVD would have been cheaper.
    for (cycle in seq_len(floor(4 * min(dim(x)) / (krylov_blocks * width)))) {
      progress(cycle)
      ritz <- krylov_cycle(x, v)
      v <- ritz$v
      out <- list(d = slice(ritz$d, 1, k), u = ritz$u[, first, drop = FALSE], v = v[, first, drop = FALSE])
      if (has_converged(x, out, tol)) {
        return(lapply(out, function(part) stored(`dimnames<-`(part, NULL))))
      }
    }
  }
  leading_svd(x, k)
}

# Each triplet is judged beside its own value, until it meets the rounding errors of the largest.
has_converged <- function(x, triplets, tol) {
  # x v = d u holds by construction.
  errors <- transpose_times(x, triplets$u) - sweep(triplets$v, 2, triplets$d, "*")
  # Within the span of the right vectors, the errors are rounding alone.
  errors <- errors - triplets$v %*% crossprod(triplets$v, errors)
  all(column_norms(errors) <= pmax(tol * triplets$d, 4 * epsilon_of(x) * nrm2gpu(triplets$d)))
}

orthonormal_basis <- function(x) qr.Q(decompose_qr(x, tol = 0))

# The best approximations within the space that repeated products with x' x span from `v`.
krylov_cycle <- function(x, v) {
  width <- ncol(v)
  basis <- v
  newest <- image <- times(x, v)
  for (block in seq_len(krylov_blocks - 1)) {
    grown <- cbind(basis, transpose_times(x, newest / max(abs(newest), .Machine$double.xmin)))
    fresh <- orthonormal_basis(grown)[, block * width + seq_len(width), drop = FALSE]
    newest <- times(x, fresh)
    basis <- cbind(basis, fresh)
    image <- cbind(image, newest)
  }
  small <- leading_svd(image, width)
  list(d = small$d, u = small$u, v = basis %*% small$v)
}
