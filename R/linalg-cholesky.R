# The Cholesky factor, and the inverse from it.

cholesky_of <- function(x, pivot = FALSE, tol = -1, ...) {
  if (!is_flag(pivot)) {
    return(NULL)
  }
  a <- as_matrix(x)
  if (nrow(a) != ncol(a)) abort("'a' must be a square matrix, not ", shape_text(a))
  if (nrow(a) == 0) abort("'a' must have dims > 0")
  if (pivot) pivoted_cholesky(a, tol) else plain_cholesky(a)
}

# These two return NULL if `a` is not finite.
plain_cholesky <- function(a) {
  out <- cholesky_factor(a)
  if (!is.null(out)) with_attributes(out, attributes(a))
}

pivoted_cholesky <- function(a, tol) {
  out <- pivoted_cholesky_factor(a, check_tolerance(tol))
  if (is.null(out)) {
    return(NULL)
  }
  if (out$rank < nrow(a)) warning("the matrix is either rank-deficient or not positive definite", call. = FALSE)
  attributes <- attributes(a)
  if (!is.null(colnames(a))) attributes$dimnames[[2]] <- colnames(a)[out$pivot]
  relabel(out$factor, c(attributes, out[c("pivot", "rank")]))
}

invert_from_cholesky <- function(x, size = NCOL(x), ...) {
  usable <- is.matrix(x) && is_count(size, min(dim(x))) && size >= 1 && ...length() == 0
  r <- if (usable) upper_triangle(corner(x, rep(trunc(size), 2)))
  if (!usable || !all_finite(r)) {
    return(NULL)
  }
  zero <- host_vector(true_positions(diag(r) == 0))
  if (length(zero) > 0) abort("element (", zero[[1]], ", ", zero[[1]], ") is zero, so the inverse cannot be computed")
  tcrossprod(backsolve(r, identity_matrix(nrow(r), real_type(r))))
}
