# Singular values and eigenvalues.

decompose_svd <- function(x, nu, nv, slack = 10) {
  x <- as_matrix(x)
  if (length(x) == 0) abort("a dimension is zero: 'x' is ", shape_text(x))
  counts <- c(if (is.null(nu)) min(dim(x)) else check_count(nu), if (is.null(nv)) min(dim(x)) else check_count(nv))
  # Base R gives all the vectors of a side when asked for more.
  singular_triplets(x, min(counts[[1]], nrow(x)), min(counts[[2]], ncol(x)), slack)[c(TRUE, counts > 0)]
}

singular_values <- function(x) host_vector(decompose_svd(x, 0, 0)$d)

svd_of <- function(x, nu = NULL, nv = NULL, ...) if (...length() == 0) decompose_svd(x, nu, nv)

svd_with_transposed_v <- function(x, nu = NULL, nv = NULL) {
  out <- decompose_svd(x, nu, nv)
  c(out[names(out) != "v"], if (!is.null(out$v)) list(vt = t(out$v)))
}

# Returns NULL if the back end has no solver for the matrix.
decompose_eigen <- function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  only_values <- check_flag(only.values)
  x <- relabel(x, list(dim = dim(as_matrix(x))))
  if (nrow(x) == 0) abort("0 x 0 matrix")
  if (nrow(x) != ncol(x)) abort("non-square matrix in 'eigen': 'x' is ", shape_text(x))
  symmetric <- if (missing(symmetric)) isSymmetric(x) else check_flag(symmetric)
  raw <- eigenpairs(x, symmetric, !only_values)
  if (is.null(raw)) {
    return(NULL)
  }
  out <- if (symmetric) list(values = raw$d, vectors = raw$v) else arrange_general_eigen(raw$d, raw$v)
  if (only_values) out else structure(out, class = "eigen")
}

# The device holds no complex numbers, so those results are ordinary.
arrange_general_eigen <- function(parts, packed) {
  n <- length(parts) / 2
  both <- matrix(host_vector(parts), n)
  if (all(abs(both[, 2]) <= 10 * .Machine$double.eps * abs(both[, 1]))) {
    order <- order(abs(both[, 1]), decreasing = TRUE)
    return(list(values = stored(take(parts, order)), vectors = packed[, order, drop = FALSE]))
  }
  values <- complex(real = both[, 1], imaginary = both[, 2])
  order <- order(Mod(values), decreasing = TRUE)
  vectors <- if (!is.null(packed)) {
    # Neighbouring columns hold the real and the imaginary part of a conjugate pair.
    side <- sign(both[, 2])[order]
    packed <- gathergpu(packed)
    imaginary <- packed[, order + (side > 0)] * rep(side, each = n)
    matrix(complex(real = packed[, order - (side < 0)], imaginary = imaginary), n)
  }
  list(values = values[order], vectors = vectors)
}
