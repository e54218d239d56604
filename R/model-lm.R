#' Linear models
#'
#' Least squares on the device, with the results of [stats::lm.fit()] and [stats::lm.wfit()]. Columns
#' that depend on earlier ones are found as there, and get NA coefficients.
#'
#' An ordinary `x` that does not fit on the card is streamed in blocks of rows. `x`, `y` and `w` may also
#' all be [held on workers][blocksgpu].
#'
#' @param x The model matrix, on the device or not. No intercept is added.
#' @param y The response, or a matrix with one in each column.
#' @param w Optional weights, which may be zero but not negative. A row of zero weight may hold
#'   missing values.
#' @param tol The threshold for a dependent column, as in [qr()]: by default 1e-7, or 1e-5 in single
#'   precision.
#' @return A list of `coefficients`, their `std.errors`, `residuals`, `fitted.values`, `rank` and
#'   `df.residual`, with `weights` if they were given. Its arrays are on the device if an operand is.
#'   A fit on workers is ordinary, and leaves out the three that have an element for each row.
#' @seealso [glmfitgpu()]
#' @examples
#' fit <- lmfitgpu(cbind(intercept = 1, weight = mtcars$wt), mtcars$mpg)
#' fit[c("coefficients", "std.errors")]
#' @export
lmfitgpu <- function(x, y, w = NULL, tol = NULL) {
  if (is_blocks(x)) {
    return(with_worker_blocks(list(x = x, y = y, w = w), prepare_linear, function(source, layout, facts) {
      summary <- source(summarise_linear)
      fit_linear_summary(summary, layout[["column names of 'x'"]], layout[["columns of 'y'"]], tol)
    }))
  }
  data <- linear_data(check_operand(x), y, w)
  height <- streaming_height(data$x, NCOL(data$y))
  out <- if (is.null(height)) fit_linear(linear_model(data), tol) else stream_linear(data, height, tol)
  out <- without_null(c(out, list(weights = own_handle(w, w))))
  if (!any_on_device(x, y, w)) {
    return(gathergpu(out))
  }
  arrays <- c("coefficients", "std.errors", "residuals", "fitted.values")
  out[arrays] <- lapply(out[arrays], real_operand)
  out
}

linear_data <- function(x, y, w) {
  y <- check_operand(y)
  if (is.matrix(y) && ncol(y) == 1) y <- drop(y)
  if (!is.null(w)) w <- check_operand(w)
  check_rows(x, y, w)
  list(x = x, y = y, w = if (is.null(dim(w))) w else host_vector(w))
}

check_rows <- function(x, y, w) {
  rows <- if (is.matrix(x)) nrow(x) else length(x)
  if (rows == 0) abort("0 (non-NA) cases")
  if (NROW(y) != rows || length(dim(y)) > 2) {
    abort("incompatible dimensions: 'x' is ", shape_text(x), " and 'y' is ", shape_text(y))
  }
  if (!is.null(w) && length(w) != rows) {
    abort("incompatible dimensions: ", length(w), " weights for 'x' of ", shape_text(x))
  }
}

check_weights <- function(w) {
  if (!is.null(w) && (!all_finite(w) || min(w) < 0)) abort("missing, infinite or negative weights not allowed")
}

linear_model <- function(data) {
  x <- matrix_operand(data$x)
  y <- real_operand(data$y)
  check_weights(data$w)
  root <- if (!is.null(data$w)) stored(cast(sqrt(cast(data$w, "double")), real_type(x)))
  # A row of zero weight drops out, whatever it holds.
  weighted <- function(x) if (is.null(root)) x else map("ifelse", root > 0, x * root, 0, attributes = shape_of(x))
  check_finite(weighted(x), "x")
  check_finite(weighted(y), "y")
  list(x = x, y = y, root = root, weighted = weighted, counted = if (is.null(root)) nrow(x) else sum(root > 0))
}

fit_linear <- function(model, tol) {
  a <- model$x
  b <- model$y
  fit <- fit_least_squares(model$weighted(a), model$weighted(b), rank_tolerance(tol, a), with_residuals = TRUE)
  df <- model$counted - fit$rank
  spreads <- column_norms(fit$residuals) / sqrt(if (df > 0) df else NaN)
  errors <- each_with_each(`*`, fit$unscaled_errors(), spreads)
  labels <- if (is.null(colnames(a))) sprintf("x%d", seq_len(ncol(a))) else colnames(a)
  labelled <- function(values) label_coefficients(map("ifelse", fit$aliased, NA, values), ncol(a), labels, b)
  c(
    list(coefficients = labelled(fit$coefficients), std.errors = labelled(cast(errors, real_type(fit$residuals)))),
    lapply(split_response(model, fit), function(part) stored(relabel(part, shape_of(b)))),
    list(rank = fit$rank, df.residual = df)
  )
}

split_response <- function(model, fit) {
  y <- bare(model$y)
  if (is.null(model$root)) {
    return(list(residuals = fit$residuals, fitted.values = y - bare(fit$residuals)))
  }
  counted <- model$root > 0
  predicted <- multiply_dense(model$x, fit$coefficients)
  residuals <- stored(map("ifelse", counted, bare(fit$residuals) / model$root, y - predicted))
  list(residuals = residuals, fitted.values = map("ifelse", counted, y - residuals, predicted))
}

# For any shape and rank. Aliased columns get coefficients of zero.
fit_least_squares <- function(a, b, tol, with_residuals = FALSE) {
  p <- ncol(a)
  fit <- if (nrow(a) >= p && p > 0) tall_least_squares(a, b, tol, with_residuals) else decompose_qr(a, tol)
  out <- list(rank = fit$rank, pivot = fit$pivot)
  kept <- fit$pivot[seq_len(fit$rank)]
  if (fit$rank < p && fit$rank > 0) fit <- tall_least_squares(a[, kept, drop = FALSE], b, 0, with_residuals)
  spread <- function(values, width) spread_rows(values, kept, c(p, width), 0, real_type(a))
  out$coefficients <- with_attributes(spread(fit$coefficients, NCOL(b)), list(dim = c(p, NCOL(b))))
  out$aliased <- !seq_len(p) %in% kept
  if (with_residuals) out$residuals <- relabel(if (fit$rank > 0) fit$residuals else b, list(dim = c(nrow(a), NCOL(b))))
  # The standard errors for a residual variance of 1.
  out$unscaled_errors <- function() {
    spread(column_norms(backsolve(fit$r, identity_matrix(fit$rank, real_type(fit$r)), transpose = TRUE)), 1)
  }
  out
}
