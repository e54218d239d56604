# Runs an iterative method on checked operands, and explains how the run ended.

# Returns the last iterate `x`, the `residuals` and the `outcome`. `b` has the solution's type, and
# `preconditioner` is what krylov_run() takes.
run_iteration <- function(method, a, b, start, preconditioner, tol, most, omega = 1, restart = 1) {
  # A preconditioner keeps the squares of products with the matrix in range by itself.
  scale <- if (is.null(preconditioner)) safe_scale(any_values(a)) else 1
  if (is.null(start)) start <- constant(0, real_type(b), nrow(a))
  if (scale != 1) {
    a <- a * scale
    start <- start / scale
  }
  progress <- progress_meter(paste(method, "iteration"))
  on.exit(progress(NULL))
  report <- function(done, residual) progress(paste0(count_text(done), ", relative residual ", signif(residual, 3)))
  settings <- list(method = method, tol = tol, most = most, omega = omega, restart = restart)
  run <- krylov_run(a, b, start, preconditioner, settings, report)
  if (scale != 1) run$x <- run$x * scale
  run
}

last_residual <- function(run) run$residuals[[length(run$residuals)]]

# Whether the residual is no more than rounding the solution would leave. A singular system gets
# there too, by a huge solution, but then most of `b` is left unexplained.
is_at_rounding_level <- function(a, b, run) {
  if (!isTRUE(last_residual(run) < 0.1)) {
    return(FALSE)
  }
  terms <- multiply_dense(abs(a), abs(run$x)) + abs(b)
  last_residual(run) <= 2 * epsilon_of(b) * euclidean_norm(terms) / euclidean_norm(b)
}

# Gives a failed run the iterate with the least residual, and its number as `best`. Saving iterates on
# the way would slow every run, so `rerun(count)` takes the same steps again.
with_best_iterate <- function(run, method, rerun) {
  run$best <- length(run$residuals) - 1L
  lowest <- which.min(run$residuals) - 1L
  # Until it fails in some other way, conjugate gradients lowers its error at every step.
  improving <- method == "conjugate gradients" && run$outcome == "did not converge"
  if (improving || length(lowest) == 0 || lowest == run$best) {
    return(run)
  }
  earlier <- rerun(lowest)
  run$residuals[[lowest + 1]] <- last_residual(earlier)
  if (!isTRUE(last_residual(run) <= last_residual(earlier))) run[c("x", "best")] <- list(earlier$x, lowest)
  run
}

iteration_summary <- function(x) {
  paste0("the relative residual is ", signif(last_residual(x), 3), " after ", x$iterations, " iterations")
}

abort_not_converged <- function(result, outcome, tol) {
  best <- if (result$best < result$iterations) {
    paste0(" (it was ", signif(result$residuals[[result$best + 1]], 3), " after ", result$best, ")")
  }
  advice <- if (outcome %in% c("did not converge", "stagnated")) {
    paste0(", and 'tol' is ", tol)
  } else if (result$method == "conjugate gradients") {
    "; is the matrix positive definite?"
  }
  abort(
    result$method, " ", outcome, ": ", iteration_summary(result), best, advice,
    class = "cudamatrix_not_converged", fields = result
  )
}
