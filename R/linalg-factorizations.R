#' Factorizations by name
#'
#' These run base R's function on the device wherever their input is. Given ordinary input they
#' return ordinary results, so `svdgpu(m)` can replace `svd(m)` in any script. On a device array,
#' the base function does the same.
#'
#' | Function | Value |
#' |---|---|
#' | `svdgpu`, `qrgpu`, `cholgpu`, `eigengpu` | that of [svd()], [qr()], [chol()], [eigen()] |
#' | `solvegpu`, `detgpu` | that of [solve()], [det()] |
#' | `condgpu` | the largest singular value over the smallest, or `Inf` if that is zero |
#' | `tracegpu` | the sum of the diagonal of a square matrix |
#'
#' @section Leading singular values:
#' `svdgpu(x, k = 20)` gives the first `k` values with their vectors, by a randomised block Krylov
#' method. It iterates until each triplet's residual is at most `tol` times its own singular value,
#' or as small as rounding beside the largest allows. That also bounds the error of the value. If it takes
#' long, or `k` is not small beside the matrix, it computes the full SVD instead. The result is repeatable,
#' and R's random numbers are not used. Here `x` may also be [sparse][sparsegpu], or a tall ordinary matrix
#' that does not fit on the card.
#'
#' @section Accuracy:
#' The SVD refines the eigenvectors of the Gram matrix, or else uses a polar decomposition. On tall
#' matrices the SVD and `qr.solve` use Cholesky QR. Each method checks its result, and hands over to a
#' slower one that cannot fail that way. [gpustats()] counts those fallbacks.
#'
#' Singular vectors and eigenvectors may differ from base R's in sign, or in basis where values
#' repeat. `qr` has base R's rank, pivot and layout, so other packages can read its result. In single
#' precision its default `tol` is 1e-5.
#'
#' @param x,a,b Matrices or numeric data frames, on the device or not.
#' @param nu,nv The numbers of left and right singular vectors. The default is the smaller extent of
#'   `x`, or `k`.
#' @param k The number of singular values, if not all are wanted.
#' @param tol For `svdgpu`, the relative residual at which the iteration for `k` values stops: by
#'   default 1e-10, or 1e-5 in single precision. For the others, as in base R.
#' @param pivot,symmetric,only.values As in base R.
#' @return See the table. Arrays in the result are on the device if an operand is, except complex
#'   ones. [gathergpu()] brings a whole result back.
#' @seealso [lugpu()]
#' @examples
#' m <- as.matrix(longley)
#' svdgpu(m)$d
#' svdgpu(m, k = 2)$v
#' condgpu(m)
#' qr.coef(qrgpu(m[, -7]), m[, 7])
#' @name factorizations
NULL

#' @rdname factorizations
#' @export
svdgpu <- function(x, nu = NULL, nv = NULL, k = NULL, tol = NULL) {
  if (is.null(k)) {
    return(placed_like(decompose_svd(matrix_operand(x), nu, nv), x))
  }
  a <- if (is_sparse(x) || is_host_sparse(x)) any_matrix_operand(x) else check_operand(x)
  if (!is_sparse(a)) a <- if (is.matrix(a) && must_stream_svd(a, check_count(k))) a else matrix_operand(a, "x")
  k <- check_count(k, min(dim(a)))
  if (k == 0) abort("invalid 'k' argument: it must be at least 1")
  tol <- if (!is.null(tol)) check_tolerance(tol) else if (real_type(a) == "single") 1e-5 else 1e-10
  counts <- c(u = if (is.null(nu)) k else check_count(nu, k), v = if (is.null(nv)) k else check_count(nv, k))
  out <- truncated_svd(a, k, tol)
  for (side in names(counts)[counts < k]) {
    out[[side]] <- if (counts[[side]] > 0) out[[side]][, seq_len(counts[[side]]), drop = FALSE]
  }
  placed_like(out, x)
}

#' @rdname factorizations
#' @export
qrgpu <- function(x, tol = NULL) placed_like(decompose_qr(matrix_operand(x), tol), x)

#' @rdname factorizations
#' @export
cholgpu <- function(x, pivot = FALSE, tol = -1) placed_like(chol(matrix_operand(x), pivot = pivot, tol = tol), x)

#' @rdname factorizations
#' @export
eigengpu <- function(x, symmetric, only.values = FALSE) placed_like(eigen(matrix_operand(x), symmetric, only.values), x)

#' @rdname factorizations
#' @export
solvegpu <- function(a, b, tol = NULL) {
  square <- any_matrix_operand(a)
  solve_for <- function(...) if (is.null(tol)) solve(square, ...) else solve(square, ..., tol = tol)
  if (missing(b)) placed_like(solve_for(), a) else placed_like(solve_for(check_operand(b)), a, b)
}

#' @rdname factorizations
#' @export
detgpu <- function(x) det(matrix_operand(x))

#' @rdname factorizations
#' @export
condgpu <- function(x) {
  d <- singular_values(matrix_operand(x))
  if (min(d) == 0) Inf else max(d) / min(d)
}

#' @rdname factorizations
#' @export
tracegpu <- function(x) {
  a <- check_operand(x)
  if (!have_shapes(list(a), "nn")) abort("'x' must be a square matrix, not ", shape_text(a))
  reduce(if (is_dense(a)) diagonal_elements(a, extents_of(a)) else diag(as.matrix(a)), "sum")
}
