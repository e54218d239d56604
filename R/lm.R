#' Linear models
#'
#' Least squares on the device, with the results of [stats::lm.fit()] and [stats::lm.wfit()]. Columns
#' that depend on earlier ones are found as there, and get NA coefficients.
#'
#' @param x The model matrix, on the device or not. No intercept is added.
#' @param y The response, or a matrix with one in each column.
#' @param w Optional weights, which may be zero but not negative.
#' @param tol The threshold for a dependent column, as in [qr()]: by default 1e-7, or 1e-5 in single
#'   precision.
#' @return A list of `coefficients`, their `std.errors`, `residuals`, `fitted.values`, `rank` and
#'   `df.residual`, with `weights` if they were given. Its arrays are on the device if an operand is.
#' @seealso [glmfitgpu()]
#' @examples
#' fit <- lmfitgpu(cbind(intercept = 1, weight = mtcars$wt), mtcars$mpg)
#' fit[c("coefficients", "std.errors")]
#' @export
lmfitgpu <- function(x, y, w = NULL, tol = NULL) {
  a <- matrix_operand(x)
  b <- real_operand(y)
  if (is.matrix(b) && ncol(b) == 1) b <- drop(b)
  check_model(a, b)
  root <- if (!is.null(w)) sqrt(check_weights(w, a))
  weighted <- function(x) if (is.null(root)) x else x * root
  fit <- fit_least_squares(weighted(a), weighted(b), rank_tolerance(tol, a))
  fitted <- stored(relabel(a %*% fit$coefficients, shape_of(b)))
  residuals <- stored(b - fitted)
  df <- (if (is.null(w)) nrow(a) else sum(root > 0)) - fit$rank
  variances <- column_totals(weighted(residuals)^2, c(nrow(a), NCOL(b))) / (if (df > 0) df else NaN)
  errors <- sqrt(each_with_each(`*`, fit$unscaled_variances(), cast(variances, real_type(residuals))))
  labels <- if (is.null(colnames(a))) sprintf("x%d", seq_len(ncol(a))) else colnames(a)
  labelled <- function(values) label_coefficients(map("ifelse", fit$aliased, NA, values), ncol(a), labels, b)
  out <- list(
    coefficients = labelled(fit$coefficients), std.errors = labelled(errors), residuals = residuals,
    fitted.values = fitted, rank = fit$rank, df.residual = df, weights = w
  )
  placed_like(without_null(out), x, y, w)
}

check_model <- function(x, y) {
  if (nrow(x) == 0) abort("0 (non-NA) cases")
  if (NROW(y) != nrow(x) || length(dim(y)) > 2) {
    abort("incompatible dimensions: 'x' is ", shape_text(x), " and 'y' is ", shape_text(y))
  }
  check_finite(x)
  check_finite(y)
}

check_weights <- function(w, x) {
  w <- check_operand(w)
  if (length(w) != nrow(x)) abort("incompatible dimensions: ", length(w), " weights for 'x' of ", shape_text(x))
  w <- cast(w, real_type(x))
  if (!all_finite(w) || min(w) < 0) abort("missing, infinite or negative weights not allowed")
  w
}

# For any shape and rank. Aliased columns get coefficients of zero.
fit_least_squares <- function(a, b, tol) {
  p <- ncol(a)
  fit <- if (nrow(a) >= p && p > 0) .Call(C_least_squares, a, b, tol) else qr(a, tol)
  out <- list(rank = fit$rank, pivot = fit$pivot)
  kept <- fit$pivot[seq_len(fit$rank)]
  if (fit$rank < p && fit$rank > 0) fit <- .Call(C_least_squares, a[, kept, drop = FALSE], b, 0)
  spread <- function(values, width) {
    zeros <- constant(0, real_type(a), p * width)
    places <- layout(c(out$rank, width), c(1, p), positions = list(kept, NULL))
    if (out$rank > 0) assign_at(zeros, places, values) else zeros
  }
  out$coefficients <- with_attributes(spread(fit$coefficients, NCOL(b)), list(dim = c(p, NCOL(b))))
  out$aliased <- !seq_len(p) %in% kept
  out$unscaled_variances <- function() spread(diag(chol2inv(fit$r)), 1)
  out
}
