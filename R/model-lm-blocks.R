# Linear models for rows that come in blocks. The triangular factor of the weighted cbind(x, y) is a
# small problem with the same coefficients, rank and residual sums of squares.

# A response with no rows, which keeps the shape and the labels.
response_columns <- function(y) if (is.matrix(y)) matrix(0, 0, ncol(y), dimnames = list(NULL, colnames(y)))

prepare_linear <- function(variables) {
  data <- linear_data(variables$x, variables$y, variables$w)
  list(data = data, layout = list("columns of 'y'" = response_columns(data$y)))
}

summarise_linear <- function(block) {
  model <- linear_model(block)
  list(
    triangle = triangular_factor(model$weighted(cbind(as_double_matrix(model$x), model$y))),
    sums = c(counted = as.double(model$counted), single = real_type(model$x) == "single")
  )
}

fit_linear_summary <- function(summary, labels, response, tol) {
  first <- seq_len(ncol(summary$triangle) - if (is.null(response)) 1 else ncol(response))
  x <- summary$triangle[, first, drop = FALSE]
  y <- relabel(summary$triangle[, -first, drop = FALSE], list(
    dim = if (!is.null(response)) c(nrow(x), ncol(response)), dimnames = dimnames(response)
  ))
  colnames(x) <- labels
  model <- list(x = x, y = y, weighted = identity, counted = as_count(summary$sums[["counted"]]))
  tol <- rank_tolerance(tol, constant(0, if (summary$sums[["single"]] > 0) "single" else "double", 0))
  gathergpu(fit_linear(model, tol)[c("coefficients", "std.errors", "rank", "df.residual")])
}

# Whether the terms of the fitted values are far larger than the response, so that their rounding errors
# swamp those of a stable method.
terms_cancel <- function(summary, coefficients) {
  sizes <- host_vector(column_norms(summary$triangle))
  first <- seq_len(NROW(coefficients))
  any(colSums(abs(as.matrix(coefficients)) * sizes[first], na.rm = TRUE) > 10 * sizes[-first])
}

stream_linear <- function(data, height, tol) {
  if (!is.matrix(data$x)) data$x <- as.matrix(data$x)
  y <- gathergpu(data$y)
  summarise <- function(response) block_source(replace(data, "y", list(response)), height)(summarise_linear)
  fit_to <- function(summary) fit_linear_summary(summary, colnames(data$x), response_columns(y), tol)
  predicted <- function(fit) {
    coefficients <- as.matrix(replace(fit$coefficients, is.na(fit$coefficients), 0))
    `attributes<-`(mmgpu(data$x, coefficients), shape_of(y))
  }
  summary <- summarise(y)
  out <- fit_to(summary)
  fitted <- predicted(out)
  # A second fit, to the residuals, then makes them orthogonal to the columns.
  correction <- if (terms_cancel(summary, out$coefficients)) predicted(fit_to(summarise(y - fitted))) else 0
  append(out, list(residuals = (y - fitted) - correction, fitted.values = fitted + correction), 2)
}
