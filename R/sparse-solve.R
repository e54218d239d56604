# solve() for sparse and banded matrices: it picks a method, and checks the result.

#' @method solve gpusparse
#' @export
solve.gpusparse <- function(a, b, ...) {
  check_square(a)
  if (missing(b)) {
    return(solve_on_host(a))
  }
  b <- any_operand(b, "b")
  if (NROW(b) != nrow(a)) abort("'b' (", shape_text(b), ") must be compatible with 'a' (", shape_text(a), ")")
  if (is_sparse(b)) {
    return(solve_on_host(a, b))
  }
  type <- solution_type(a, b)
  rhs <- with_attributes(stored(cast(b, type)), list(dim = c(nrow(a), length(b) / nrow(a))))
  finite <- length(rhs) > 0 && all_finite(rhs) && all_finite(sparse_values(a))
  out <- if (length(rhs) == 0) rhs else if (finite) solve_on_device(create_sparse(a, type), rhs)
  if (is.null(out)) out <- cast(solve_on_host(a, rhs), type)
  label_coefficients(out, nrow(a), colnames(a), b)
}

solve_on_host <- function(a, b = NULL) {
  host <- to_host(a) * 1
  out <- tryCatch(
    if (is.null(b)) Matrix::solve(host) else Matrix::solve(host, gathergpu(b) * 1),
    error = function(error) abort("'a' is singular, or too large for Matrix's solver: ", conditionMessage(error))
  )
  creategpu(out, type = if (is.null(b) || is_sparse(b)) real_type(a))
}

# Returns NULL if no method here gives an accurate solution.
solve_on_device <- function(a, b) {
  csr <- as_csr(a)
  side <- triangle_side(csr)
  if (!is.na(side)) {
    check_diagonal(diag(a), "'a' is singular")
    return(.Call(C_sparse_substitute, csr, side == "upper", b))
  }
  # Here the solution is about as large as the dense matrix.
  if (4 * ncol(b) >= nrow(a)) {
    return(solve(as.matrix(csr), b))
  }
  entries <- without_zeros(entries_of(csr))
  correct <- if (max(abs(entries$columns - entries$rows)) == 1) tridiagonal_solver(csr) else krylov_solver(a)
  refine_solution(a, b, correct)
}

tridiagonal_solver <- function(a) {
  rows <- recycle(positions_to(nrow(a)), 3 * nrow(a))
  diagonals <- stored(values_at(a, rows, band_columns(-1:1, nrow(a))))
  function(r) .Call(C_tridiagonal, diagonals, r)
}

krylov_solver <- function(a) {
  diagonal <- diag(a)
  preconditioner <- if (all(diagonal != 0)) "jacobi" else "none"
  methods <- c(if (all(diagonal > 0) && is_nearly_symmetric(a)) cggpu, bicgstabgpu)
  # Enough for a Laplacian on a plane, and little beside a factorization on the host.
  most <- 500 + 20 * sqrt(nrow(a))
  solve_column <- function(r) {
    while (length(methods) > 0) {
      out <- tryCatch(
        methods[[1]](a, r, tol = epsilon_of(r)^0.4, maxit = most, preconditioner = preconditioner)$x,
        cudamatrix_not_converged = function(condition) NULL
      )
      if (!is.null(out)) {
        return(out)
      }
      methods <<- methods[-1]
    }
    r * NaN
  }
  function(r) concatenate(lapply(seq_len(ncol(r)), function(j) solve_column(cast(r[, j]))))
}

# Each equation must hold to rounding beside its own terms.
refine_solution <- function(a, b, correct) {
  slack <- 8 * epsilon_of(b)
  row_sizes <- row_totals(abs(a))
  # A singular system may well have a solution for `b`, but not one of moderate size for random data.
  probe <- rnormgpu(nrow(b), seed = 1, type = real_type(b)) * row_sizes
  if (any(row_sizes == 0) || !isTRUE(slack * max(abs(correct(as_matrix(probe)))) <= 0.1)) {
    return(NULL)
  }
  x <- FALSE
  residual <- b
  for (round in 1:6) {
    x <- with_attributes(stored(x + correct(residual)), list(dim = dim(b)))
    residual <- stored(b - multiply_dense(a, x))
    if (!all_finite(residual)) break
    terms <- map("*", row_sizes, by_column(reduce_lines(abs(x), "max", dim(b), by_row = FALSE), nrow(b)))
    if (all(abs(residual) <= slack * (terms + abs(b)))) {
      return(x)
    }
  }
  NULL
}
