# The list that glm.fit() returns.

# `mean` is the fit of the null model, or NULL if that has no intercept.
null_deviance <- function(model, mean) {
  mu <- if (is.null(mean)) model$linkinv(model$offset) else constant(mean, "double", length(model$y))
  sum(model$dev.resids(model$y, mu, model$weights))
}

working_residuals <- function(model, state) (model$y - state$mu) / model$mu.eta(state$eta)

row_results <- function(model, state, problem, mean) {
  vectors <- list(
    residuals = working_residuals(model, state), mu = state$mu, eta = state$eta, weights = problem$root^2,
    used = problem$used
  )
  c(lapply(vectors, host_vector), null_deviance = null_deviance(model, mean))
}

used_rows <- function(x, problem) {
  if (problem$informative < nrow(x)) x[true_positions(problem$used), , drop = FALSE] else x
}

# Diagnostics such as hatvalues() need Q, so the last problem is factored once more, by reflections.
factor_problem <- function(problem, fit) {
  qr <- pivoted_qr(used_rows(problem$a, problem), fit$pivot, fit$rank)
  list(qr = qr, effects = host_vector(qr.qty(qr, used_rows(as_matrix(problem$z), problem))))
}

square_factor <- function(qr, labels) {
  r <- base::diag(ncol(qr$qr))
  r[seq_len(min(dim(qr$qr))), ] <- gathergpu(qr.R(qr))
  `dimnames<-`(r, list(labels, labels))
}

named_coefficients <- function(run, labels) {
  stats::setNames(replace(run$state$coefficients, run$fit$aliased, NA), labels)
}

describe_glm <- function(method, run, x, response, settings) {
  family <- settings$family
  rank <- run$fit$rank
  deviance <- run$state$deviance
  rows <- method$by_row(run, if (settings$intercept) sum(response$weights * response$y) / sum(response$weights))
  labelled <- function(values) stats::setNames(values, response$labels)
  mu <- labelled(rows$mu)
  counted <- sum(response$weights != 0)
  last <- method$factor(run)
  labels <- colnames(x)[run$fit$pivot]
  dimnames(last$qr$qr) <- dimnames_if_any(rownames(x)[rows$used], labels)
  last$qr$tol <- settings$tol
  names(last$effects) <- c(labels[seq_len(rank)], character(length(last$effects) - rank))
  list(
    coefficients = named_coefficients(run, colnames(x)), residuals = labelled(rows$residuals), fitted.values = mu,
    effects = last$effects, R = square_factor(last$qr, labels), rank = rank, qr = last$qr,
    family = family, linear.predictors = labelled(rows$eta), deviance = deviance,
    aic = family$aic(response$y, response[["n"]], mu, response$weights, deviance) + 2 * rank,
    null.deviance = sum(rows$null_deviance), iter = run$iter,
    weights = labelled(rows$weights), prior.weights = labelled(response$weights),
    df.residual = counted - rank, df.null = counted - settings$intercept, y = labelled(response$y),
    converged = run$converged, boundary = run$boundary
  )
}
