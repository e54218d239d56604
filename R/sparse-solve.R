# solve() for sparse and banded matrices: it picks a method, and checks the result.

solve_with_sparse <- function(a, b, ..., tol = NULL) {
  if (!is_sparse(a)) {
    return(solve_dense(a, as.matrix(b), tol))
  }
  check_square(a)
  if (!is.null(tol)) check_condition(a, check_tolerance(tol))
  if (missing(b)) {
    return(solve_on_host(a, NULL, tol))
  }
  b <- any_operand(b, "b")
  if (NROW(b) != nrow(a)) abort("'b' (", shape_text(b), ") must be compatible with 'a' (", shape_text(a), ")")
  if (is_sparse(b)) {
    return(solve_on_host(a, b, tol))
  }
  label_coefficients(solve_for_dense(a, b, tol), nrow(a), colnames(a), b)
}

solve_for_dense <- function(a, b, tol) {
  type <- real_type(a, b)
  rhs <- with_attributes(stored(cast(b, type)), list(dim = c(nrow(a), length(b) / nrow(a))))
  finite <- length(rhs) > 0 && all_finite(rhs) && all_finite(sparse_values(a))
  out <- if (length(rhs) == 0) rhs else if (finite) solve_on_device(create_sparse(a, type), rhs)
  if (is.null(out)) cast(solve_on_host(a, rhs, tol), type) else out
}

# A fixed seed makes the result repeatable, and leaves R's generator alone.
random_column <- function(a) as_matrix(rnormgpu(nrow(a), seed = 1, type = real_type(a)))

# A step of the power method bounds the 1-norm of the inverse from below. So, as with LAPACK's
# estimate, a matrix that this refuses is at least that ill-conditioned.
check_condition <- function(a, tol) {
  if (tol <= 0 || !all_finite(sparse_values(a))) {
    return()
  }
  weights <- abs(solve_for_dense(t(a), random_column(a), 0))
  column <- cast(positions_to(nrow(a)) == c(which.max(weights), 1)[[1]], real_type(a))
  rcond <- 1 / norm(a, "O") / sum(abs(solve_for_dense(a, column, 0)))
  if (!isTRUE(rcond >= tol)) {
    abort("system is computationally singular: reciprocal condition number = ", signif(rcond, 6))
  }
}

solve_on_host <- function(a, b, tol) {
  host <- to_host(a) * 1
  solve_host <- function(...) if (is.null(tol)) Matrix::solve(host, ...) else Matrix::solve(host, ..., tol = tol)
  out <- tryCatch(
    if (is.null(b)) solve_host() else solve_host(gathergpu(b) * 1),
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
    return(substitute_sparse(csr, side == "upper", b))
  }
  # With this many columns the solution is about as large as the dense matrix.
  correct <- if (4 * ncol(b) >= nrow(a)) {
    dense_solver(csr)
  } else if (is_tridiagonal(csr)) {
    tridiagonal_solver(csr)
  } else {
    krylov_solver(a)
  }
  refine_solution(a, b, correct, row_lengths(csr))
}

is_tridiagonal <- function(a) {
  entries <- without_zeros(entries_of(a))
  max(abs(entries$columns - entries$rows)) == 1
}

# Each of these returns a function that solves roughly for a matrix of right-hand sides. Where it
# cannot, its result is not finite.

dense_solver <- function(a) {
  lu <- lu_factors(as.matrix(a))
  if (is.null(lu) || !isTRUE(all(diag(lu$packed) != 0))) {
    return(function(r) r * NaN)
  }
  lower <- `diag<-`(lu$packed, 1)
  function(r) backsolve(lu$packed, forwardsolve(lower, r[lu$pivot, , drop = FALSE]))
}

tridiagonal_solver <- function(a) {
  rows <- recycle(positions_to(nrow(a)), 3 * nrow(a))
  diagonals <- stored(values_at(a, rows, band_columns(-1:1, nrow(a))))
  function(r) solve_tridiagonal(diagonals, r)
}

krylov_solver <- function(a) {
  diagonal <- diag(a)
  preconditioner <- if (all(diagonal != 0)) diagonal
  methods <- c(if (all(diagonal > 0) && is_nearly_symmetric(a)) "conjugate gradients", "BiCGSTAB")
  # Enough for a Laplacian on a plane, and little beside a factorization on the host.
  most <- 500 + 20 * sqrt(nrow(a))
  solve_column <- function(r) {
    while (length(methods) > 0) {
      out <- run_iteration(methods[[1]], a, r, NULL, preconditioner, epsilon_of(r)^0.4, most)
      if (out$outcome == "solved" || is_at_rounding_level(a, r, out)) {
        return(out$x)
      }
      methods <<- methods[-1]
    }
    r * NaN
  }
  function(r) concatenate(lapply(seq_len(ncol(r)), function(j) solve_column(bare(r[, j]))))
}

# A singular system may well have a solution for `b`, but not one of moderate size for random data.
looks_regular <- function(a, row_sizes, correct) {
  all(row_sizes > 0) && isTRUE(8 * epsilon_of(a) * max(abs(correct(random_column(a) * row_sizes))) <= 0.1)
}

# Each equation must hold to rounding beside its own terms (Oettli and Prager 1964). A correction is
# accurate only beside the largest residual that it is given. So later rounds leave out the equations
# that hold, and work down to ever smaller ones, for as long as the worst of the others shrinks.
refine_solution <- function(a, b, correct, entry_counts) {
  magnitudes <- abs(a)
  row_sizes <- row_totals(magnitudes)
  if (!looks_regular(a, row_sizes, correct)) {
    return(NULL)
  }
  # Rounding adds up along a row, and below the normal numbers it is no longer relative.
  slack <- stored(epsilon_of(b) * (4 + sqrt(entry_counts)))
  underflow <- stored((row_sizes + entry_counts) * smallest_normal(b) * epsilon_of(b))
  x <- FALSE
  residual <- b
  worst <- c(Inf, Inf, Inf)
  repeat {
    x <- with_attributes(stored(x + correct(residual)), list(dim = dim(b)))
    residual <- stored(b - multiply_dense(a, x))
    allowed <- stored(slack * (multiply_dense(magnitudes, abs(x)) + bare(abs(b))) + underflow)
    beyond <- function(limit) map("ifelse", abs(residual) <= limit, 0, residual, attributes = shape_of(b))
    worst <- c(max(abs(beyond(allowed))), worst)
    if (!isTRUE(worst[[1]] < worst[[4]] / 100) || !all_finite(x)) {
      return(NULL)
    }
    if (worst[[1]] == 0) {
      return(x)
    }
    # An equation that only just holds might stop holding when its neighbours are corrected.
    if (is.finite(worst[[2]])) residual <- stored(beyond(allowed / 2))
  }
}
