#' Generalised linear models
#'
#' A replacement for [stats::glm.fit()], with its arguments, results and warnings. Write
#' `glm(formula, family, data, method = glmfitgpu)`; `summary`, `predict`, `anova` and the rest work on
#' the result.
#'
#' The iteration runs on the device, in double precision, for the gaussian, binomial, Poisson, Gamma
#' and inverse Gaussian families, the quasi-binomial and quasi-Poisson ones, and the links of
#' [stats::make.link()]. With any other, the family's own functions run on the host and the linear
#' algebra stays on the device.
#'
#' @param x,y,weights,start,etastart,mustart,offset,family,control,intercept,singular.ok As for
#'   [stats::glm.fit()]. Arrays may be on the device.
#' @return The list that [stats::glm.fit()] returns. It is ordinary, except that if `x` is on the
#'   device, then so is the factorization `qr`, which is as large as `x`.
#' @seealso [lmfitgpu()]
#' @examples
#' fit <- glm(breaks ~ wool + tension, poisson, warpbreaks, method = glmfitgpu)
#' summary(fit)$coefficients
#' @export
glmfitgpu <- function(x, y, weights = NULL, start = NULL, etastart = NULL, mustart = NULL, offset = NULL,
                      family = stats::gaussian(), control = list(), intercept = TRUE, singular.ok = TRUE) {
  control <- do.call(stats::glm.control, control)
  if (!is.list(family)) abort("'family' must be a family object, such as binomial(), not ", kind_text(family))
  a <- matrix_operand(x)
  force(y)
  given <- gathergpu(mget(c("y", "weights", "start", "etastart", "mustart", "offset")))
  if (ncol(a) == 0) {
    return(do.call(stats::glm.fit, c(list(gathergpu(a), family = family, intercept = intercept), given)))
  }
  data <- prepare_response(given, family, x, a)
  model <- c(lapply(data[c("y", "weights", "offset")], function(x) stored(cast(x, "double"))), device_family(family))
  model$x <- with_attributes(stored(cast(a, "double")), list(dim = dim(a), dimnames = list(NULL, colnames(a))))
  model$tol <- min(1e-7, control$epsilon / 1000)
  run <- reweight(model, starting_state(model, data, family), control, check_flag(singular.ok))
  warn_about_fit(run, family)
  out <- describe_glm(model, run, data, family, check_flag(intercept))
  out$qr$qr <- relabel(out$qr$qr, list(dim = dim(out$qr$qr), dimnames = qr_labels(a, run)))
  out$qr <- placed_like(out$qr, x)
  out
}

# The family's `initialize` expression recodes the response, and may change any of these variables.
prepare_response <- function(given, family, x, a) {
  n <- NROW(given$y)
  defaults <- list(weights = rep.int(1, n), offset = rep.int(0, n))
  for (name in names(defaults)) if (is.null(given[[name]])) given[[name]] <- defaults[[name]]
  labels <- if (is.matrix(given$y)) rownames(given$y) else names(given$y)
  frame <- list2env(c(given, list(x = x, nobs = n, nvars = ncol(a), family = family)), parent = asNamespace("stats"))
  eval(family$initialize, frame)
  out <- c(mget(c(names(given), "n"), frame, ifnotfound = list(NULL)), list(labels = labels))
  if (!is.null(given$mustart)) out$mustart <- given$mustart
  check_model(a, check_operand(out$y, "y"))
  check_weights(out$weights, a)
  for (name in c("y", "offset", "etastart", "mustart")) {
    if (!is.null(out[[name]]) && length(check_operand(out[[name]], name)) != n) {
      abort("'", name, "' must have one element for each of the ", n, " rows of 'x'")
    }
  }
  out
}

# A state is a point of the iteration.
state_at <- function(model, coefficients, eta = multiply_dense(model$x, coefficients) + model$offset) {
  eta <- stored(eta)
  mu <- stored(model$linkinv(eta))
  valid <- model$valideta(eta) && model$validmu(mu)
  deviance <- sum(model$dev.resids(model$y, mu, model$weights))
  list(coefficients = coefficients, eta = eta, mu = mu, valid = valid, deviance = deviance)
}

starting_state <- function(model, data, family) {
  state <- if (is.null(data$etastart) && !is.null(data$start)) {
    if (length(data$start) != ncol(model$x)) abort("length of 'start' should equal ", ncol(model$x))
    state_at(model, cast(check_operand(data$start, "start"), "double"))
  } else {
    state_at(model, NULL, cast(if (is.null(data$etastart)) family$linkfun(data$mustart) else data$etastart, "double"))
  }
  if (!state$valid) abort("cannot find valid starting values: please specify some")
  state
}

# The weighted least-squares problem whose solution is the next point. Rows that say nothing are zero.
linearise <- function(model, state) {
  slope <- stored(model$mu.eta(state$eta))
  variance <- stored(model$variance(state$mu))
  counted <- model$weights > 0
  if (any(counted & (is.na(variance) | variance == 0))) abort("NAs or 0s in V(mu)")
  if (any(counted & is.na(slope))) abort("NAs in d(mu)/d(eta)")
  used <- stored(counted & slope != 0)
  if (!any(used)) abort("no observations informative")
  root <- stored(map("ifelse", used, sqrt(model$weights * slope^2 / variance), 0))
  z <- map("ifelse", used, root * (state$eta - model$offset + (model$y - state$mu) / slope), 0)
  list(a = model$x * root, z = stored(z), root = root, used = used)
}

# Halves the step from `previous` until the state is acceptable.
retreat <- function(model, state, previous, acceptable, reason, control) {
  if (acceptable(state)) {
    return(state)
  }
  if (is.null(previous$coefficients)) {
    abort("no valid set of coefficients has been found: please supply starting values")
  }
  warning("step size truncated", reason, call. = FALSE)
  for (halving in seq_len(control$maxit)) {
    state <- state_at(model, stored((state$coefficients + previous$coefficients) / 2))
    if (acceptable(state)) {
      if (control$trace) cat("Step halved: new deviance = ", state$deviance, "\n", sep = "")
      return(c(state, halved = TRUE))
    }
  }
  abort("cannot correct step size")
}

# Iteratively reweighted least squares.
reweight <- function(model, state, control, singular_ok) {
  progress <- progress_meter("GLM iteration")
  on.exit(progress(NULL))
  for (iter in seq_len(control$maxit)) {
    progress(iter)
    previous <- state
    problem <- linearise(model, state)
    fit <- fit_least_squares(problem$a, problem$z, model$tol)
    if (!all_finite(fit$coefficients)) abort("non-finite coefficients at iteration ", iter)
    if (!singular_ok && any(fit$aliased)) abort("singular fit encountered")
    state <- state_at(model, cast(fit$coefficients))
    if (control$trace) cat("Deviance = ", state$deviance, " Iterations - ", iter, "\n", sep = "")
    state <- retreat(model, state, previous, function(s) is.finite(s$deviance), " due to divergence", control)
    state <- retreat(model, state, previous, function(s) s$valid, ": out of bounds", control)
    converged <- isTRUE(abs(state$deviance - previous$deviance) < control$epsilon * (abs(state$deviance) + 0.1))
    if (converged) break
  }
  list(state = state, problem = problem, fit = fit, iter = iter, converged = converged, boundary = isTRUE(state$halved))
}

# In the words of glm.fit, which scripts look for.
warn_about_fit <- function(run, family) {
  extremes <- range(run$state$mu)
  at_zero <- extremes[[1]] < 10 * tiny
  problems <- c(
    "algorithm did not converge" = !run$converged, "algorithm stopped at boundary value" = run$boundary,
    "fitted probabilities numerically 0 or 1 occurred" =
      identical(family$family, "binomial") && (at_zero || extremes[[2]] > 1 - 10 * tiny),
    "fitted rates numerically 0 occurred" = identical(family$family, "poisson") && at_zero
  )
  for (text in names(which(problems))) warning("glm.fit: ", text, call. = FALSE)
}

qr_labels <- function(a, run) {
  dimnames_if_any(names_at(rownames(a), true_positions(run$problem$used)), colnames(a)[run$fit$pivot])
}

# Diagnostics such as hatvalues() need Q, so the last problem is factored once more, by reflections.
factor_last_problem <- function(model, run) {
  rows <- true_positions(run$problem$used)
  a <- run$problem$a
  if (length(rows) < nrow(a)) a <- a[rows, , drop = FALSE]
  qr <- pivoted_qr(a, run$fit$pivot, run$fit$rank)
  qr$tol <- model$tol
  labels <- colnames(qr$qr)
  effects <- host_vector(qr.qty(qr, take(run$problem$z, rows)))
  names(effects) <- c(labels[seq_len(qr$rank)], character(length(rows) - qr$rank))
  r <- base::diag(ncol(a))
  r[seq_len(min(dim(a))), ] <- gathergpu(qr.R(qr))
  list(effects = effects, R = `dimnames<-`(r, list(labels, labels)), rank = qr$rank, qr = qr)
}

describe_glm <- function(model, run, data, family, intercept) {
  state <- run$state
  by_row <- function(x) stats::setNames(host_vector(x), data$labels)
  mu <- by_row(state$mu)
  null_mu <- if (intercept) {
    constant(sum(model$weights * model$y) / sum(model$weights), "double", length(mu))
  } else {
    model$linkinv(model$offset)
  }
  counted <- sum(model$weights != 0)
  residuals <- (model$y - state$mu) / model$mu.eta(state$eta)
  coefficients <- stats::setNames(replace(host_vector(state$coefficients), run$fit$aliased, NA), colnames(model$x))
  c(
    list(coefficients = coefficients, residuals = by_row(residuals), fitted.values = mu),
    factor_last_problem(model, run),
    list(
      family = family, linear.predictors = by_row(state$eta), deviance = state$deviance,
      aic = family$aic(data$y, data[["n"]], mu, data$weights, state$deviance) + 2 * run$fit$rank,
      null.deviance = sum(model$dev.resids(model$y, null_mu, model$weights)), iter = run$iter,
      weights = by_row(run$problem$root^2), prior.weights = stats::setNames(data$weights, data$labels),
      df.residual = counted - run$fit$rank, df.null = counted - intercept, y = stats::setNames(data$y, data$labels),
      converged = run$converged, boundary = run$boundary
    )
  )
}
