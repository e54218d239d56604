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

# y <- alpha op(A) x + beta y, once the shapes are checked.
update_vector <- function(routine, a, x, y, ...) {
  run_blas(routine, "y", a, x, y, b_shape = c(length(x), 1), target_shape = c(length(y), 1), ...)
}

check_band <- function(a, diagonals, columns) {
  shape <- matrix_shape(a, name = "A")
  if (shape[[1]] < diagonals || shape[[2]] != columns) {
    abort(
      "'A' is ", shape_text(a), ", but band storage needs ", count_text(columns),
      " columns and at least ", count_text(diagonals), " rows"
    )
  }
}

#' @rdname blas2
#' @export
gemvgpu <- function(trans = 1, alpha = 1, A, x, beta = 0, y) {
  A <- check_operand(A)
  x <- check_operand(x)
  transposed <- is_transposed(trans)
  check_conformable(matrix_shape(A, transposed) == c(vector_length(y), vector_length(x)), A = A, x = x, y = y)
  update_vector("gemm", A, x, y, alpha = alpha, beta = beta, trans_a = transposed)
}

#' @rdname blas2
#' @export
gbmvgpu <- function(trans = 1, kl, ku, alpha = 1, A, x, beta = 0, y) {
  A <- check_operand(A)
  x <- check_operand(x)
  transposed <- is_transposed(trans)
  shape <- c(vector_length(y), vector_length(x))[if (transposed) 2:1 else 1:2]
  check_band(A, check_extent(kl) + check_extent(ku) + 1, shape[[2]])
  update_vector(
    "gbmv", A, x, y,
    m = shape[[1]], n = shape[[2]], k = kl, ku = ku, alpha = alpha, beta = beta, trans_a = transposed
  )
}

#' @rdname blas2
#' @export
symvgpu <- function(fillmode = 1, alpha = 1, A, x, beta = 0, y) {
  A <- check_operand(A)
  x <- check_operand(x)
  check_conformable(c(matrix_shape(A), vector_length(x)) == vector_length(y), A = A, x = x, y = y)
  update_vector("symv", A, x, y, alpha = alpha, beta = beta, upper = is_upper(fillmode))
}

#' @rdname blas2
#' @export
sbmvgpu <- function(fillmode = 1, k, alpha = 1, A, x, beta = 0, y) {
  A <- check_operand(A)
  x <- check_operand(x)
  check_conformable(vector_length(x) == vector_length(y), x = x, y = y)
  check_band(A, check_extent(k) + 1, length(x))
  update_vector("sbmv", A, x, y, k = k, alpha = alpha, beta = beta, upper = is_upper(fillmode))
}

apply_triangle <- function(routine, fillmode, trans, diagmode, A, x, k = 0) {
  A <- check_operand(A)
  n <- vector_length(x)
  if (startsWith(routine, "tb")) {
    check_band(A, check_extent(k) + 1, n)
  } else {
    check_conformable(matrix_shape(A) == n, A = A, x = x)
  }
  run_blas(
    routine, "x", A, NULL, x,
    target_shape = c(n, 1), k = k, trans_a = is_transposed(trans), upper = is_upper(fillmode),
    unit = is_unit(diagmode)
  )
}

#' @rdname blas2
#' @export
trmvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, A, x) {
  A <- check_operand(A)
  shape <- matrix_shape(A)
  check_conformable(shape == vector_length(x), A = A, x = x)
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
  apply_triangle("tbmv", fillmode, trans, diagmode, A, x, k)
}

#' @rdname blas2
#' @export
tbsvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, k, A, x) {
  apply_triangle("tbsv", fillmode, trans, diagmode, A, x, k)
}

# The rank-one updates are level-3 updates with one column.
add_outer <- function(routine, x, y, A, ...) {
  x <- check_operand(x)
  y <- check_operand(y)
  lengths <- c(vector_length(x), vector_length(y))
  square <- routine == "gemm" || lengths[[1]] == lengths[[2]]
  check_conformable(square && all(matrix_shape(A) == lengths), x = x, y = y, A = A)
  run_blas(routine, "A", x, y, A, c(lengths[[1]], 1), c(lengths[[2]], 1), k = 1, beta = 1, ...)
}

#' @rdname blas2
#' @export
gergpu <- function(alpha = 1, x, y, A) add_outer("gemm", x, y, A, alpha = alpha, trans_b = TRUE)

#' @rdname blas2
#' @export
syrgpu <- function(fillmode = 1, alpha = 1, x, A) {
  add_outer("syrk", x, x, A, alpha = alpha, upper = is_upper(fillmode))
}

#' @rdname blas2
#' @export
syr2gpu <- function(fillmode = 1, alpha = 1, x, y, A) {
  add_outer("syr2k", x, y, A, alpha = alpha, upper = is_upper(fillmode))
}
