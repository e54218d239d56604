#' Level-3 BLAS
#'
#' Matrix-matrix operations that write their result into a device array. `op()`, `sym()` and `tri()`
#' are as in [blas2], and `T` is `op(tri(A))`.
#'
#' | Function | Computes | With `A` on the right |
#' |---|---|---|
#' | `gemmgpu` | `C <- alpha * op(A) %*% op(B) + beta * C` | |
#' | `geamgpu` | `C <- alpha * op(A) + beta * op(B)` | |
#' | `dgmmgpu` | `C <- A %*% diag(x)` | `diag(x) %*% A` |
#' | `symmgpu` | `C <- alpha * sym(A) %*% B + beta * C` | `B %*% sym(A)` |
#' | `trmmgpu` | `C <- alpha * T %*% B` | `B %*% T` |
#' | `trsmgpu` | `B <- alpha * solve(T) %*% B` | `B %*% solve(T)` |
#' | `syrkgpu` | `C <- alpha * tcrossprod(op(A)) + beta * C` | |
#' | `syr2kgpu` | `C <- alpha * (P + t(P)) + beta * C`, where `P` is `tcrossprod(op(A), op(B))` | |
#'
#' The last two write only the `fillmode` triangle of `C`. With `beta = 0`, what `beta` multiplies
#' is ignored, NaN included.
#'
#' @inheritSection blas1 Writing in place
#' @inheritParams blas2
#' @param trans,transa,transb 1 or `"N"` for the matrix; 2, 3, `"T"` or `"C"` for its transpose.
#' @param sidemode Where `A` stands in the product: 1 or `"left"`; 2 or `"right"`.
#' @param A,B,C,x Matrices and a vector. One that is only read may be an ordinary object.
#' @return The array that was written, invisibly.
#' @examples
#' A <- creategpu(matrix(1:6, 2))
#' C <- zerosgpu(3, 3)
#' gemmgpu(transa = "T", A = A, B = A, C = C)
#' C
#' @name blas3
NULL

#' @rdname blas3
#' @export
gemmgpu <- function(transa = 1, transb = 1, alpha = 1, A, B, beta = 0, C) {
  A <- check_operand(A)
  B <- check_operand(B)
  trans_a <- is_transposed(transa)
  trans_b <- is_transposed(transb)
  left <- matrix_shape(A, trans_a)
  right <- matrix_shape(B, trans_b)
  check_conformable(c(left, right[[2]]) == c(NROW(C), right[[1]], NCOL(C)), A = A, B = B, C = C)
  run_blas("gemm", "C", A, B, C, alpha = alpha, beta = beta, trans_a = trans_a, trans_b = trans_b)
}

#' @rdname blas3
#' @export
geamgpu <- function(transa = 1, transb = 1, alpha = 1, A, B, beta = 0, C) {
  A <- check_operand(A)
  B <- check_operand(B)
  trans_a <- is_transposed(transa)
  trans_b <- is_transposed(transb)
  check_conformable(c(matrix_shape(A, trans_a), matrix_shape(B, trans_b)) == matrix_shape(C), A = A, B = B, C = C)
  term <- function(factor, x, transposed) map("*", factor, if (transposed) transpose(x, NROW(x)) else x)
  values <- term(check_number(alpha), A, trans_a)
  if (!identical(check_number(beta), 0)) values <- map("+", values, term(check_number(beta), B, trans_b))
  overwrite(C, "C", values)
}

#' @rdname blas3
#' @export
dgmmgpu <- function(sidemode = 1, A, x, C) {
  A <- check_operand(A)
  x <- check_operand(x)
  by_row <- is_right(sidemode)
  shape <- matrix_shape(A)
  check_conformable(c(matrix_shape(C), vector_length(x)) == c(shape, shape[[2 - by_row]]), A = A, x = x, C = C)
  overwrite(C, "C", map("*", as_real(A), select(x, layout(shape, c(by_row, !by_row)))))
}

# Returns whether the square `A` stands on the right of `B`. `C` has the shape of `B`.
check_side <- function(sidemode, A, B, C = B) {
  right <- is_right(sidemode)
  fits_on <- function(right) all(matrix_shape(A) == matrix_shape(B)[[1 + right]])
  hint <- if (!fits_on(right) && fits_on(!right)) {
    paste0(". They fit sidemode = ", 2 - right, ": 1 puts 'A' on the left, where RCUDA put it on the right")
  }
  check_conformable(fits_on(right), A = A, B = B, hint = hint)
  check_conformable(matrix_shape(B) == matrix_shape(C), B = B, C = C)
  right
}

#' @rdname blas3
#' @export
symmgpu <- function(sidemode = 1, fillmode = 1, alpha = 1, A, B, beta = 0, C) {
  A <- check_operand(A)
  B <- check_operand(B)
  right <- check_side(sidemode, A, B, C)
  run_blas("symm", "C", A, B, C, alpha = alpha, beta = beta, upper = is_upper(fillmode), right = right)
}

apply_triangle_to <- function(routine, sidemode, fillmode, trans, diagmode, alpha, A, B, C, name) {
  A <- check_operand(A)
  right <- check_side(sidemode, A, B, C)
  run_blas(
    routine, name, A, if (routine == "trmm") B, C,
    alpha = alpha, trans_a = is_transposed(trans), upper = is_upper(fillmode),
    unit = is_unit(diagmode), right = right
  )
}

#' @rdname blas3
#' @export
trmmgpu <- function(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B, C) {
  apply_triangle_to("trmm", sidemode, fillmode, trans, diagmode, alpha, A, check_operand(B), C, "C")
}

#' @rdname blas3
#' @export
trsmgpu <- function(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B) {
  apply_triangle_to("trsm", sidemode, fillmode, trans, diagmode, alpha, A, B, B, "B")
}

update_triangle <- function(routine, fillmode, trans, alpha, A, B, beta, C) {
  A <- check_operand(A)
  transposed <- is_transposed(trans)
  shape <- matrix_shape(A, transposed)
  check_conformable(matrix_shape(C) == shape[[1]], A = A, C = C)
  if (!is.null(B)) check_conformable(matrix_shape(A) == matrix_shape(B), A = A, B = B)
  run_blas(
    routine, "C", A, B, C,
    k = shape[[2]], alpha = alpha, beta = beta, trans_a = transposed, upper = is_upper(fillmode)
  )
}

#' @rdname blas3
#' @export
syrkgpu <- function(fillmode = 1, trans = 1, alpha = 1, A, beta = 0, C) {
  update_triangle("syrk", fillmode, trans, alpha, A, NULL, beta, C)
}

#' @rdname blas3
#' @export
syr2kgpu <- function(fillmode = 1, trans = 1, alpha = 1, A, B, beta = 0, C) {
  update_triangle("syr2k", fillmode, trans, alpha, A, check_operand(B), beta, C)
}
