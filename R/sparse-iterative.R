#' Iterative solvers
#'
#' These solve `A x = b` by products with `A`, which may be dense, [sparse][sparsegpu] or
#' [banded][bandedgpu]. To have the method chosen for you, call `solve(A, b)`.
#'
#' | Function | Method | For |
#' |---|---|---|
#' | `jacobigpu` | damped Jacobi | smoothing, and diagonally dominant matrices |
#' | `cggpu` | conjugate gradients | symmetric positive definite matrices |
#' | `bicgstabgpu` | BiCGSTAB | any matrix, in little memory |
#' | `gmresgpu` | restarted GMRES | any matrix; it keeps `restart` vectors |
#'
#' A run ends when the true residual `b - A x` is at most `tol` times `b` in length. With `tol = 0` it
#' takes exactly `maxit` steps. Rounding can put the default `tol` out of reach, above all in single
#' precision. Such a run succeeds once its residual is as small as rounding the solution would leave it.
#' A `tol` that you give is never relaxed. A run can be interrupted, and in an interactive R it shows its progress.
#'
#' On a banded matrix with no preconditioner, `cggpu` uses the predict-and-recompute form of Chen and
#' Carson (2020), which is one pass for each iteration. On a very ill-conditioned system it can take a
#' fifth more iterations than the usual form.
#'
#' @section Failure:
#' A run stops early if its residual stops falling or grows beyond recovery. That, running out of steps,
#' a breakdown, and a zero on a diagonal that the method divides by are errors of class
#' `cudamatrix_not_converged`. The message says which. The condition holds `iterations`, `residuals`,
#' and as `x` the iterate with the least residual, whose number is `best`. When conjugate gradients runs
#' out of steps, that is its last iterate instead, which has the least error.
#'
#' @param A A square matrix, on the device or not.
#' @param b The right-hand side: one number for each row of `A`, in any shape.
#' @param x0 The starting point. The default is zero.
#' @param tol The relative residual to reach. The default is 1e-8, or 1e-5 in single precision.
#' @param maxit The most iterations.
#' @param omega The damping of Jacobi's method; 1 is none.
#' @param preconditioner `"none"`, `"jacobi"`, `"ichol"`, `"ilu"`, or a result of [icholgpu()] or
#'   [ilugpu()]. Where the incomplete Cholesky factor does not exist, `"ichol"` enlarges the diagonal
#'   until it does.
#' @param restart The iterations between restarts of GMRES.
#' @param x The result of a solver.
#' @param xlab,ylab,type,... For [plot()].
#' @return A list of class `gpuiteration`, which prints a summary and plots its convergence:
#' \describe{
#'   \item{`x`}{The solution, in the shape of `b`, and on the device if an operand is.}
#'   \item{`iterations`}{The number of iterations.}
#'   \item{`residuals`}{The relative residual at the start and after each iteration. The first and the
#'     last are true residuals, and those between may be the method's estimates. If `b` is zero they
#'     are relative to the first.}
#'   \item{`method`}{The method's name.}
#' }
#' @examples
#' a <- bandedgpu(list(-1, rep(2.1, 500), -1), -1:1)
#' fit <- cggpu(a, rep(1, 500))
#' fit
#' plot(fit)
#' tryCatch(jacobigpu(a, rep(1, 500), maxit = 10), cudamatrix_not_converged = function(e) e$residuals)
#' @export
cggpu <- function(A, b, x0 = NULL, tol = NULL, maxit = 10000, preconditioner = "none") {
  iterate("conjugate gradients", A, b, x0, tol, maxit, preconditioner)
}

#' @rdname cggpu
#' @export
jacobigpu <- function(A, b, x0 = NULL, tol = NULL, maxit = 10000, omega = 2 / 3) {
  if (!isTRUE(check_number(omega) > 0 && is.finite(omega))) abort("invalid 'omega' argument: it must be positive")
  iterate("Jacobi", A, b, x0, tol, maxit, "jacobi", omega = omega)
}

#' @rdname cggpu
#' @export
bicgstabgpu <- function(A, b, x0 = NULL, tol = NULL, maxit = 10000, preconditioner = "none") {
  iterate("BiCGSTAB", A, b, x0, tol, maxit, preconditioner)
}

#' @rdname cggpu
#' @export
gmresgpu <- function(A, b, x0 = NULL, tol = NULL, maxit = 10000, preconditioner = "none", restart = 30) {
  if (check_extent(restart) < 1) abort("invalid 'restart' argument: it must be at least 1")
  iterate("GMRES", A, b, x0, tol, maxit, preconditioner, restart = trunc(restart))
}

system_vector <- function(x, a, name) {
  x <- real_operand(x, name)
  if (length(x) != nrow(a)) {
    abort("'", name, "' (", shape_text(x), ") must have one element for each row of 'A' (", shape_text(a), ")")
  }
  check_finite(x, name)
  x
}

iterate <- function(method, A, b, x0, tol, maxit, preconditioner, omega = 1, restart = 1) {
  a <- any_matrix_operand(A)
  check_square(a, "A")
  check_finite(any_values(a), "A")
  rhs <- system_vector(b, a, "b")
  type <- real_type(a, b)
  goal <- if (!is.null(tol)) check_tolerance(tol) else if (type == "single") 1e-5 else 1e-8
  if (goal < 0) abort("invalid 'tol' argument: it must not be negative")
  start <- if (is.null(x0)) constant(0, type, nrow(a)) else system_vector(x0, a, "x0")
  shaped <- function(x) placed_like(relabel(x, shape_of(rhs)), A, b, x0)
  maxit <- check_extent(maxit)
  restart <- max(min(restart, nrow(a), maxit), 1)
  # The fields are computed only if there is a failure.
  parts <- preconditioner_parts(preconditioner, a, list(
    x = shaped(start), iterations = 0L, residuals = numeric(), best = 0L
  ))
  values <- cast(rhs, type)
  run_for <- function(most) run_iteration(method, a, values, start, parts, goal, most, omega, restart)
  result_of <- function(run) {
    list(x = shaped(run$x), iterations = length(run$residuals) - 1L, residuals = run$residuals, method = method)
  }
  run <- run_for(maxit)
  if (run$outcome == "solved" || is.null(tol) && is_at_rounding_level(a, values, run)) {
    return(structure(result_of(run), class = "gpuiteration"))
  }
  run <- with_best_iterate(run, method, run_for)
  abort_not_converged(c(result_of(run), run["best"]), run$outcome, goal)
}

# What krylov_run() takes.
preconditioner_parts <- function(choice, a, fields) {
  if (is.character(choice) && length(choice) == 1 && choice %in% c("none", "jacobi", "ichol", "ilu")) {
    return(switch(choice,
      jacobi = check_diagonal(diag(a), "Jacobi's method cannot divide", "cudamatrix_not_converged", fields),
      ichol = cholesky_pair(shifted_cholesky(as_csr(a))),
      ilu = incomplete_lu(as_csr(a))
    ))
  }
  is_factor <- function(x) (is_sparse(x) || is_host_sparse(x)) && identical(dim(x), dim(a))
  pair <- if (is_factor(choice)) {
    cholesky_pair(as_csr(choice))
  } else if (is.list(choice) && is_factor(choice$L) && is_factor(choice$U)) {
    lapply(choice[c("L", "U")], as_csr)
  }
  if (is.null(pair) || !identical(lapply(list(t(pair$L), pair$U), triangle_side), list("upper", "upper"))) {
    abort(
      "'preconditioner' must be \"none\", \"jacobi\", \"ichol\", \"ilu\", or the result of icholgpu() or ilugpu() ",
      "for a matrix of ", shape_text(a)
    )
  }
  for (triangle in pair) check_diagonal(diag(triangle), "the preconditioner is singular")
  pair
}

cholesky_pair <- function(upper) list(L = transpose_sparse(upper), U = upper)

#' @export
print.gpuiteration <- function(x, ...) {
  cat("Solution of ", count_text(length(x$x)), " equations by ", x$method, ": ", iteration_summary(x), "\n", sep = "")
  invisible(x)
}

#' @rdname cggpu
#' @export
plot.gpuiteration <- function(x, xlab = "Iteration", ylab = "Relative residual", type = "l", ...) {
  # An exact solution has no place on a log scale.
  shown <- pmax(x$residuals, min(x$residuals[x$residuals > 0], 1) / ifelse(x$residuals > 0, 1, 10))
  plot(seq_along(shown) - 1, shown, log = "y", xlab = xlab, ylab = ylab, type = type, ...)
  invisible(x)
}
