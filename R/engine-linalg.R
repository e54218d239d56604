# The engine's linear algebra. The caller has checked the shapes. A result of NULL means that the engine
# leaves the input to base R, as it does a matrix that is not finite.

# One factor may be sparse, if its rows run along the inner extent.
matrix_product <- function(x, y, trans_x = FALSE, trans_y = FALSE) .Call(C_product, x, y, trans_x, trans_y)

lu_solve <- function(a, b, inverts, tol) .Call(C_solve, a, b, inverts, tol)

lu_factors <- function(a, with_rcond = FALSE, infinity_norm = FALSE) .Call(C_lu, a, with_rcond, infinity_norm)

substitute_triangle <- function(r, b, order, upper, transposed) .Call(C_backsolve, r, b, order, upper, transposed)

triangle_rcond <- function(r, infinity_norm) .Call(C_triangle_rcond, r, infinity_norm)

cholesky_factor <- function(a) .Call(C_cholesky, a)

pivoted_cholesky_factor <- function(a, tol) .Call(C_pivoted_cholesky, a, tol)

householder_factors <- function(x) .Call(C_householder, x)

apply_reflectors <- function(packed, heads, y, transposed) .Call(C_apply_q, packed, heads, y, transposed)

# The `pivot` and the `rank` that LINPACK would find.
rank_columns <- function(r, tol) .Call(C_rank_columns, r, tol)

# The R of a tall `x`, with no pivoting.
tall_triangle <- function(x) .Call(C_triangular_factor, x)

# There are `coefficients` and `residuals` only if the `rank` is full.
tall_least_squares <- function(a, b, tol, with_residuals = FALSE) .Call(C_least_squares, a, b, tol, with_residuals)

# See cm_svd() for `slack`.
singular_triplets <- function(x, nu, nv, slack) .Call(C_svd, x, nu, nv, slack)

eigenpairs <- function(x, symmetric, with_vectors) .Call(C_eigen, x, symmetric, with_vectors)

have_shapes <- function(operands, shapes) .Call(C_have_shapes, operands, shapes)

# These three write in place. `name` is what the user calls `target`.
call_blas <- function(routine, operands, shapes, settings) .Call(C_blas, routine, operands, shapes, settings)

# target <- alpha values + target, or with no `alpha` a copy, or with no `values` a scaling.
overwrite <- function(target, name, values, alpha = NULL) {
  invisible(.Call(C_overwrite, target, name, values, alpha))
}

swap_or_rotate <- function(x, y, rotation) .Call(C_exchange, x, y, rotation)

csr_product <- function(a, b) .Call(C_sparse_product, a, b)

incomplete_factor_values <- function(a) .Call(C_incomplete_lu, a)

substitute_sparse <- function(a, upper, b) .Call(C_sparse_substitute, a, upper, b)

solve_tridiagonal <- function(diagonals, b) .Call(C_tridiagonal, diagonals, b)

# `preconditioner` is NULL, a diagonal, or a list of the triangles `L` and `U`.
krylov_run <- function(a, b, start, preconditioner, settings, report) {
  .Call(C_iterate, a, b, start, preconditioner, settings, report)
}
