# The LU factorization and determinants.

determinant_of <- function(x, logarithm = TRUE, ...) {
  usable <- is.matrix(x) && length(x) > 0 && is_flag(logarithm)
  if (usable && nrow(x) != ncol(x)) abort("'x' must be a square matrix, not ", shape_text(x))
  lu <- if (usable) lu_factors(x)
  if (is.null(lu)) {
    return(NULL)
  }
  pivots <- host_vector(diag(lu$packed))
  modulus <- if (logarithm) sum(log(abs(pivots))) else reduce(abs(pivots), "prod")
  sign <- if (any(pivots == 0, na.rm = TRUE)) 1 else lu$sign * (-1)^sum(pivots < 0, na.rm = TRUE)
  structure(
    list(modulus = structure(modulus, logarithm = as.logical(logarithm)), sign = as.integer(sign)),
    class = "det"
  )
}

#' LU factorization
#'
#' Factors a matrix of any shape with row pivoting, so that `x[pivot, ]` equals `L %*% U`. Give the
#' result to `solve()` to solve many systems for the price of one factorization. A singular matrix
#' can be factored; solving with it is an error, as in base R.
#'
#' @param x A finite matrix, on the device or not.
#' @param a The result of `lugpu()`, for a square matrix.
#' @param b,tol As for [solve()].
#' @param ... Ignored.
#' @return A list of class `gpulu`: the unit lower triangle `L`, the upper triangle `U`, the integer
#'   vector `pivot`, and `rcond`, the estimate of [rcond()], or `NA` unless `x` is square. The
#'   triangles are on the device if `x` is.
#' @examples
#' a <- creategpu(matrix(c(2, 4, 1, 3), 2))
#' lu <- lugpu(a)
#' lu$L %*% lu$U - a[lu$pivot, ]
#' solve(lu, c(1, 1))
#' @export
lugpu <- function(x) {
  a <- matrix_operand(x)
  lu <- if (length(a) == 0) {
    list(packed = a, pivot = seq_len(nrow(a)), rcond = NA_real_)
  } else {
    lu_factors(a, with_rcond = nrow(a) == ncol(a))
  }
  if (is.null(lu)) abort("infinite or missing values in 'x'")
  pivot <- as.integer(lu$pivot)
  lower <- c(nrow(a), min(dim(a)))
  depth <- below_diagonal(lower)
  l <- map(
    "ifelse", depth > 0, corner(lu$packed, lower), depth == 0,
    attributes = list(dim = lower, dimnames = dimnames_if_any(rownames(a)[pivot], NULL))
  )
  u <- upper_triangle(corner(lu$packed, c(min(dim(a)), ncol(a))))
  u <- with_attributes(u, list(dimnames = dimnames_if_any(NULL, colnames(a))))
  placed_like(structure(list(L = stored(l), U = stored(u), pivot = pivot, rcond = lu$rcond), class = "gpulu"), x)
}

#' @rdname lugpu
#' @method solve gpulu
#' @rawNamespace S3method(base::solve, gpulu)
solve.gpulu <- function(a, b, tol = NULL, ...) {
  if (nrow(a$L) != ncol(a$U)) abort("'a' (", nrow(a$L), " x ", ncol(a$U), ") must be square")
  b <- if (!missing(b)) check_operand(b)
  system <- check_system(a$U, b, tol, rownames(a$L)[order(a$pivot)], colnames(a$U))
  if (a$rcond < system$tol || any(diag(a$U) == 0)) {
    abort("system is computationally singular: reciprocal condition number = ", signif(a$rcond, 6))
  }
  permuted <- as_matrix(real_operand(system$b, "b"))[a$pivot, , drop = FALSE]
  placed_like(relabel(backsolve(a$U, forwardsolve(a$L, permuted)), system$shape), a$U, b)
}
