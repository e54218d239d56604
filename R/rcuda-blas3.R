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
  trans_a <- is_transposed(transa)
  trans_b <- is_transposed(transb)
  run_blas(
    "gemm", list(A = check_operand(A), B = check_operand(B), C = C),
    c(if (trans_a) "km" else "mk", if (trans_b) "nk" else "kn", "mn"),
    alpha = check_number(alpha), beta = check_number(beta), trans_a = trans_a, trans_b = trans_b
  )
}

#' @rdname blas3
#' @export
geamgpu <- function(transa = 1, transb = 1, alpha = 1, A, B, beta = 0, C) {
  A <- check_operand(A)
  B <- check_operand(B)
  trans_a <- is_transposed(transa)
  trans_b <- is_transposed(transb)
  check_shapes(list(A = A, B = B, C = C), c("mn", "nm")[1 + c(trans_a, trans_b, FALSE)])
  beta <- check_number(beta)
  term <- function(factor, x, transposed) map("*", factor, if (transposed) transpose(x, NROW(x)) else x)
  values <- term(check_number(alpha), A, trans_a)
  if (!identical(beta, 0)) values <- map("+", values, term(beta, B, trans_b))
  overwrite(C, "C", values)
}

#' @rdname blas3
#' @export
dgmmgpu <- function(sidemode = 1, A, x, C) {
  A <- check_operand(A)
  x <- check_operand(x)
  by_row <- is_right(sidemode)
  check_shapes(list(A = A, x = x, C = C), c("mn", if (by_row) "m1" else "n1", "mn"))
  overwrite(C, "C", map("*", as_real(A), if (by_row) x else by_column(x, NROW(A))))
}

# For a routine whose square `A` stands on one side of `B`. Any `C` has the shape of `B`.
run_on_side <- function(routine, sidemode, operands, ...) {
  right <- is_right(sidemode)
  shapes_on <- function(right) c(if (right) "nn" else "mm", "mn", "mn")
  hint <- function() {
    if (have_shapes(operands, shapes_on(!right))) {
      paste0(". They fit sidemode = ", 2 - right, ": 1 puts 'A' on the left, where RCUDA put it on the right")
    }
  }
  run_blas(routine, operands, shapes_on(right), right = right, ..., hint = hint())
}

#' @rdname blas3
#' @export
symmgpu <- function(sidemode = 1, fillmode = 1, alpha = 1, A, B, beta = 0, C) {
  run_on_side(
    "symm", sidemode, list(A = check_operand(A), B = check_operand(B), C = C),
    alpha = check_number(alpha), beta = check_number(beta), upper = is_upper(fillmode)
  )
}

apply_triangle_to <- function(routine, sidemode, fillmode, trans, diagmode, alpha, operands) {
  run_on_side(
    routine, sidemode, operands,
    alpha = check_number(alpha), trans_a = is_transposed(trans), upper = is_upper(fillmode), unit = is_unit(diagmode)
  )
}

#' @rdname blas3
#' @export
trmmgpu <- function(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B, C) {
  operands <- list(A = check_operand(A), B = check_operand(B), C = C)
  apply_triangle_to("trmm", sidemode, fillmode, trans, diagmode, alpha, operands)
}

#' @rdname blas3
#' @export
trsmgpu <- function(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B) {
  apply_triangle_to("trsm", sidemode, fillmode, trans, diagmode, alpha, list(A = check_operand(A), B = B))
}

update_triangle <- function(routine, fillmode, trans, alpha, factors, beta, C) {
  transposed <- is_transposed(trans)
  run_blas(
    routine, c(factors, list(C = C)), c(rep.int(if (transposed) "kn" else "nk", length(factors)), "nn"),
    alpha = check_number(alpha), beta = check_number(beta), trans_a = transposed, upper = is_upper(fillmode)
  )
}

#' @rdname blas3
#' @export
syrkgpu <- function(fillmode = 1, trans = 1, alpha = 1, A, beta = 0, C) {
  update_triangle("syrk", fillmode, trans, alpha, list(A = check_operand(A)), beta, C)
}

#' @rdname blas3
#' @export
syr2kgpu <- function(fillmode = 1, trans = 1, alpha = 1, A, B, beta = 0, C) {
  update_triangle("syr2k", fillmode, trans, alpha, list(A = check_operand(A), B = check_operand(B)), beta, C)
}
