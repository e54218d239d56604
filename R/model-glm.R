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
#' An ordinary `x` that does not fit on the card is streamed in blocks of rows, once for each iteration.
#' `x`, and all that has an element for each row, may also be [held on workers][blocksgpu].
#'
#' @param x,y,weights,start,etastart,mustart,offset,family,control,intercept,singular.ok As for
#'   [stats::glm.fit()]. Arrays may be on the device.
#' @return The list that [stats::glm.fit()] returns. It is ordinary, except that if `x` is on the
#'   device, then so is the factorization `qr`, which is as large as `x`.
#'
#'   A fit on workers leaves out what has an element for each row, so [summary()] does not apply. It adds
#'   the `std.errors` and the `dispersion` that `summary()` would give. Its `aic` is NA unless the family is one
#'   of those above.
#' @seealso [lmfitgpu()]
#' @examples
#' fit <- glm(breaks ~ wool + tension, poisson, warpbreaks, method = glmfitgpu)
#' summary(fit)$coefficients
#' @export
glmfitgpu <- function(x, y, weights = NULL, start = NULL, etastart = NULL, mustart = NULL, offset = NULL,
                      family = stats::gaussian(), control = list(), intercept = TRUE, singular.ok = TRUE) {
  if (!is.list(control)) abort("'control' must be a list, such as glm.control() makes, not ", kind_text(control))
  if (!is.list(family) || !is.function(family$linkinv)) {
    abort("'family' must be a family object, such as binomial(), not ", kind_text(family))
  }
  settings <- c(
    do.call(stats::glm.control, control),
    list(family = family, intercept = check_flag(intercept), singular_ok = check_flag(singular.ok))
  )
  settings$tol <- min(1e-7, settings$epsilon / 1000)
  given <- list(y = y, weights = weights, etastart = etastart, mustart = mustart, offset = offset)
  if (!is.null(start)) start <- host_vector(check_operand(start))
  if (is_blocks(x)) {
    return(fit_glm_on_workers(c(list(x = x), given), start, settings))
  }
  a <- check_operand(x)
  if (!is.matrix(a)) a <- as.matrix(a)
  given <- c(gathergpu(given), list(start = start))
  if (ncol(a) == 0) {
    return(do.call(stats::glm.fit, c(list(gathergpu(a), family = family, intercept = intercept), given)))
  }
  response <- prepare_response(given, family, a)
  height <- streaming_height(a, 1)
  method <- if (is.null(height)) resident_glm(a, response, family) else streamed_glm(a, height, response, family)
  run <- reweight(method, if (is.null(etastart)) start, ncol(a), settings)
  out <- describe_glm(method, run, a, response, settings)
  out$qr <- placed_like(out$qr, x)
  out
}

# The family's `initialize` expression recodes the response, and may change any of these variables.
prepare_response <- function(given, family, x) {
  n <- NROW(given$y)
  defaults <- list(weights = rep.int(1, n), offset = rep.int(0, n))
  for (name in names(defaults)) if (is.null(given[[name]])) given[[name]] <- defaults[[name]]
  labels <- if (is.matrix(given$y)) rownames(given$y) else names(given$y)
  frame <- list2env(c(given, list(x = x, nobs = n, nvars = ncol(x), family = family)), parent = asNamespace("stats"))
  if (!is.factor(given$y)) frame$y <- check_operand(given$y, "y")
  withCallingHandlers(eval(family$initialize, frame), error = function(e) abort(conditionMessage(e)))
  out <- c(mget(c(names(given), "n"), frame, ifnotfound = list(NULL)), list(labels = labels))
  if (!is.null(given$mustart)) out$mustart <- given$mustart
  check_rows(x, check_operand(out$y, "y"), check_operand(out$weights, "weights"))
  for (name in c("y", "offset", "etastart", "mustart")) {
    if (!is.null(out[[name]]) && length(check_operand(out[[name]], name)) != n) {
      abort("'", name, "' must have one element for each of the ", n, " rows of 'x'")
    }
  }
  out
}

# What has a row for each observation. `eta` is where the iteration starts if it has no coefficients.
glm_data <- function(x, response, family) {
  eta <- response$etastart
  if (is.null(eta) && is.null(response$start)) eta <- family$linkfun(response$mustart)
  c(list(x = x), lapply(without_null(c(response[c("y", "weights", "offset")], list(eta = eta))), as.double))
}

glm_model <- function(data, functions) {
  model <- lapply(data, as_double_matrix)
  check_finite(model$x, "x")
  check_finite(model$y, "y")
  check_weights(model$weights)
  c(model, functions)
}

# A state is a point of the iteration.
state_at <- function(model, coefficients) {
  eta <- stored(if (is.null(coefficients)) model$eta else multiply_dense(model$x, coefficients) + model$offset)
  mu <- stored(model$linkinv(eta))
  valid <- model$valideta(eta) && model$validmu(mu)
  deviance <- sum(model$dev.resids(model$y, mu, model$weights))
  list(coefficients = coefficients, eta = eta, mu = mu, valid = valid, deviance = deviance, range = range(mu))
}

# The weighted least-squares problem whose solution is the next point, or the text of a `failure`. Rows
# that say nothing are zero.
linearise <- function(model, state) {
  slope <- stored(model$mu.eta(state$eta))
  variance <- stored(model$variance(state$mu))
  counted <- model$weights > 0
  if (any(counted & (is.na(variance) | variance == 0))) {
    return(list(failure = "NAs or 0s in V(mu)"))
  }
  if (any(counted & is.na(slope))) {
    return(list(failure = "NAs in d(mu)/d(eta)"))
  }
  used <- stored(counted & slope != 0)
  root <- stored(map("ifelse", used, sqrt(model$weights * slope^2 / variance), 0))
  z <- map("ifelse", used, root * (state$eta - model$offset + (model$y - state$mu) / slope), 0)
  list(a = model$x * root, z = stored(z), root = root, used = used, informative = sum(used))
}

# A method gives the iteration its `state_at` and `linearise`, and the result its `by_row` and
# `factor`. This one has the whole model on the device.
resident_glm <- function(x, response, family) {
  model <- glm_model(glm_data(x, response, family), device_family(family))
  list(
    state_at = function(coefficients) state_at(model, coefficients),
    linearise = function(state) linearise(model, state),
    by_row = function(run, mean) row_results(model, run$state, run$problem, mean),
    factor = function(run) factor_problem(run$problem, run$fit)
  )
}

# Halves the step from `previous` until the state is acceptable.
retreat <- function(method, state, previous, acceptable, reason, settings) {
  if (acceptable(state)) {
    return(state)
  }
  if (is.null(previous$coefficients)) {
    abort("no valid set of coefficients has been found: please supply starting values")
  }
  warning("step size truncated", reason, call. = FALSE)
  for (halving in seq_len(settings$maxit)) {
    state <- method$state_at((state$coefficients + previous$coefficients) / 2)
    if (acceptable(state)) {
      if (settings$trace) cat("Step halved: new deviance = ", state$deviance, "\n", sep = "")
      return(c(state, halved = TRUE))
    }
  }
  abort("cannot correct step size")
}

# Iteratively reweighted least squares, for `width` coefficients.
reweight <- function(method, start, width, settings) {
  if (!is.null(start) && length(start) != width) abort("length of 'start' should equal ", width)
  progress <- progress_meter("GLM iteration")
  on.exit(progress(NULL))
  state <- method$state_at(if (!is.null(start)) as.double(start))
  if (!state$valid) abort("cannot find valid starting values: please specify some")
  for (iter in seq_len(settings$maxit)) {
    progress(iter)
    previous <- state
    problem <- method$linearise(state)
    if (!is.null(problem$failure)) abort(problem$failure)
    if (problem$informative == 0) abort("no observations informative")
    fit <- fit_least_squares(problem$a, problem$z, settings$tol)
    if (!all_finite(fit$coefficients)) abort("non-finite coefficients at iteration ", iter)
    if (!settings$singular_ok && any(fit$aliased)) abort("singular fit encountered")
    state <- method$state_at(host_vector(fit$coefficients))
    if (settings$trace) cat("Deviance = ", state$deviance, " Iterations - ", iter, "\n", sep = "")
    state <- retreat(method, state, previous, function(s) is.finite(s$deviance), " due to divergence", settings)
    state <- retreat(method, state, previous, function(s) s$valid, ": out of bounds", settings)
    converged <- isTRUE(abs(state$deviance - previous$deviance) < settings$epsilon * (abs(state$deviance) + 0.1))
    if (converged) break
  }
  run <- list(
    state = state, previous = previous, problem = problem, fit = fit, iter = iter, converged = converged,
    boundary = isTRUE(state$halved)
  )
  warn_about_fit(run, settings$family)
  run
}

# In the words of glm.fit, which scripts look for.
warn_about_fit <- function(run, family) {
  extremes <- run$state$range
  at_zero <- extremes[[1]] < 10 * tiny
  problems <- c(
    "algorithm did not converge" = !run$converged, "algorithm stopped at boundary value" = run$boundary,
    "fitted probabilities numerically 0 or 1 occurred" =
      identical(family$family, "binomial") && (at_zero || extremes[[2]] > 1 - 10 * tiny),
    "fitted rates numerically 0 occurred" = identical(family$family, "poisson") && at_zero
  )
  for (text in names(which(problems))) warning("glm.fit: ", text, call. = FALSE)
}
