#' Level-2 BLAS
#'
#' Matrix-vector operations that write their result into a device array. `op(A)` is `A` or its
#' transpose. `sym(A)` is the symmetric matrix given by the `fillmode` triangle of `A`, and `tri(A)`
#' that triangle alone; the other triangle is never read. `M` is the band matrix that `A` stores.
#'
#' | Function | Computes |
#' |---|---|
#' | `gemvgpu` | `y <- alpha * op(A) %*% x + beta * y` |
#' | `gbmvgpu` | `y <- alpha * op(M) %*% x + beta * y` |
#' | `symvgpu` | `y <- alpha * sym(A) %*% x + beta * y` |
#' | `sbmvgpu` | `y <- alpha * sym(M) %*% x + beta * y` |
#' | `trmvgpu`, `tbmvgpu` | `x <- op(tri(A)) %*% x`, and the same with `M` |
#' | `trsvgpu`, `tbsvgpu` | `x <- solve(op(tri(A)), x)`, and the same with `M` |
#' | `gergpu` | `A <- A + alpha * x %o% y` |
#' | `syrgpu` | `A <- A + alpha * x %o% x`, in the `fillmode` triangle |
#' | `syr2gpu` | `A <- A + alpha * (x %o% y + y %o% x)`, in the `fillmode` triangle |
#'
#' With `beta = 0` the old contents of the output are ignored, NaN included. As in BLAS, the solves
#' do not test the diagonal: a zero there gives Inf or NaN.
#'
#' @inheritSection blas1 Writing in place
#' @section Band storage:
#' Column `j` of `M` stays in column `j` of `A`, and each diagonal becomes a row, the highest first.
#' So `M[i, j]` is `A[ku + 1 + i - j, j]`, where `ku` is the number of diagonals above the main
#' one: `k` for an upper triangle, and 0 for a lower. Further rows of `A` are ignored.
#'
#' @param trans 1 or `"N"` for `A`; 2, 3, `"T"` or `"C"` for its transpose.
#' @param fillmode 1 or `"lower"`; 2 or `"upper"`.
#' @param diagmode 1 or `"non-unit"` uses the stored diagonal; 2 or `"unit"` takes it as ones.
#' @param kl,ku The number of diagonals below and above the main one.
#' @param k The number of diagonals beside the main one, in the stored triangle.
#' @param alpha,beta Numbers.
#' @param A,x,y A matrix and vectors. One that is only read may be an ordinary object. A vector may
#'   also be a matrix of one row or one column.
#' @return The array that was written, invisibly.
#' @examples
#' A <- creategpu(matrix(1:6, 2))
#' y <- zerosgpu(3)
#' gemvgpu(trans = "T", A = A, x = c(1, -1), y = y)
#' y
#'
#' # Second differences, from the three diagonals of their matrix
#' gbmvgpu(kl = 1, ku = 1, A = matrix(c(1, -2, 1), 3, 3), x = c(1, 4, 9), y = y)
#' y
#' @name blas2
NULL

# y <- alpha op(A) x + beta y
update_vector <- function(routine, A, x, y, shapes, alpha, beta, ...) {
  operands <- list(A = check_operand(A), x = check_operand(x), y = y)
  run_blas(routine, operands, shapes, alpha = check_number(alpha), beta = check_number(beta), ...)
}

# Returns the operand.
check_band <- function(A, diagonals, columns) {
  A <- check_operand(A)
  if (NROW(A) < diagonals || NCOL(A) != columns) {
    abort(
      "'A' is ", shape_text(A), ", but band storage needs ", count_text(columns),
      " columns and at least ", count_text(diagonals), " rows"
    )
  }
  A
}

#' @rdname blas2
#' @export
gemvgpu <- function(trans = 1, alpha = 1, A, x, beta = 0, y) {
  transposed <- is_transposed(trans)
  update_vector("gemm", A, x, y, c(if (transposed) "km" else "mk", "k1", "m1"), alpha, beta, trans_a = transposed)
}

#' @rdname blas2
#' @export
gbmvgpu <- function(trans = 1, kl, ku, alpha = 1, A, x, beta = 0, y) {
  x <- check_operand(x)
  transposed <- is_transposed(trans)
  A <- check_band(A, check_extent(kl) + check_extent(ku) + 1, length(if (transposed) y else x))
  shapes <- c("ln", if (transposed) c("m1", "n1") else c("n1", "m1"))
  update_vector("gbmv", A, x, y, shapes, alpha, beta, k = kl, ku = ku, trans_a = transposed)
}

#' @rdname blas2
#' @export
symvgpu <- function(fillmode = 1, alpha = 1, A, x, beta = 0, y) {
  update_vector("symv", A, x, y, c("mm", "m1", "m1"), alpha, beta, upper = is_upper(fillmode))
}

#' @rdname blas2
#' @export
sbmvgpu <- function(fillmode = 1, k, alpha = 1, A, x, beta = 0, y) {
  A <- check_band(A, check_extent(k) + 1, length(y))
  update_vector("sbmv", A, x, y, c("lm", "m1", "m1"), alpha, beta, k = k, upper = is_upper(fillmode))
}

# `k` is NULL unless the triangle is in band storage.
apply_triangle <- function(routine, fillmode, trans, diagmode, A, x, k = NULL) {
  A <- if (is.null(k)) check_operand(A) else check_band(A, k + 1, length(x))
  run_blas(
    routine, list(A = A, x = x), c(if (is.null(k)) "mm" else "lm", "m1"),
    k = k, trans_a = is_transposed(trans), upper = is_upper(fillmode), unit = is_unit(diagmode)
  )
}

#' @rdname blas2
#' @export
trmvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, A, x) {
  A <- check_operand(A)
  check_shapes(list(A = A, x = x), c("mm", "m1"))
  shape <- rep.int(length(x), 2)
  # One fused pass takes a fifth of the time of cuBLAS's trmv.
  depth <- below_diagonal(shape)
  by_row <- !is_transposed(trans)
  elements <- if (is_unit(diagmode)) map("ifelse", depth, A, 1) else A
  terms <- map("*", as_real(elements), if (by_row) by_column(check_operand(x), shape[[1]]) else check_operand(x))
  inside <- map(if (is_upper(fillmode)) "<=" else ">=", depth, 0)
  overwrite(x, "x", reduce_lines(map("ifelse", inside, terms, 0), "sum", shape, by_row))
}

#' @rdname blas2
#' @export
trsvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, A, x) {
  apply_triangle("trsv", fillmode, trans, diagmode, A, x)
}

#' @rdname blas2
#' @export
tbmvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, k, A, x) {
  apply_triangle("tbmv", fillmode, trans, diagmode, A, x, check_extent(k))
}

#' @rdname blas2
#' @export
tbsvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, k, A, x) {
  apply_triangle("tbsv", fillmode, trans, diagmode, A, x, check_extent(k))
}

#' @rdname blas2
#' @export
gergpu <- function(alpha = 1, x, y, A) {
  operands <- list(x = check_operand(x), y = check_operand(y), A = A)
  run_blas("gemm", operands, c("m1", "n1", "mn"), alpha = check_number(alpha), beta = 1, trans_b = TRUE)
}

# The symmetric rank-one updates are level-3 updates with one column.
add_outer <- function(routine, operands, shapes, fillmode, alpha) {
  run_blas(routine, operands, shapes, k = 1, alpha = check_number(alpha), beta = 1, upper = is_upper(fillmode))
}

#' @rdname blas2
#' @export
syrgpu <- function(fillmode = 1, alpha = 1, x, A) {
  add_outer("syrk", list(x = check_operand(x), A = A), c("n1", "nn"), fillmode, alpha)
}

#' @rdname blas2
#' @export
syr2gpu <- function(fillmode = 1, alpha = 1, x, y, A) {
  add_outer("syr2k", list(x = check_operand(x), y = check_operand(y), A = A), c("n1", "n1", "nn"), fillmode, alpha)
}
