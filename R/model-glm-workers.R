# Generalised linear models for rows that are held on workers.

prepare_glm <- function(variables, start, family) {
  names <- c("y", "weights", "etastart", "mustart", "offset")
  given <- c(stats::setNames(gathergpu(variables[names]), names), list(start = start))
  response <- prepare_response(given, family, variables$x)
  w <- as.double(response$weights)
  list(
    data = glm_data(variables$x, response, family), response = response,
    layout = list("levels of 'y'" = levels(given$y)),
    facts = c(
      rows = length(w), counted = sum(w != 0), weight = sum(w), total = sum(w * response$y),
      trials = sum(response[["n"]] > 1)
    )
  )
}

summarise_fit <- function(block, family, coefficients, previous, mean) {
  at_last_step(block, family, coefficients, previous, function(model, state, problem) {
    pearson <- sum(map("ifelse", problem$used, (problem$root * working_residuals(model, state))^2, 0))
    list(sums = c(null_deviance = null_deviance(model, mean), pearson = pearson))
  })
}

# These families estimate a dispersion, as the deviance over this total, and add 2 to the AIC for it.
dispersion_divisors <- c(gaussian = "rows", Gamma = "weight", inverse.gaussian = "weight")

# A worker's term of the AIC. With its share of the deviance, it finds the dispersion of the whole fit.
held_aic <- function(family, coefficients, deviance, totals) {
  held <- messaging$held
  if (is.null(held)) {
    return(0)
  }
  mu <- unlist(fold_blocks(held$data, held$height, function(block) {
    host_vector(state_at(glm_model(block, device_family(family)), coefficients)$mu)
  }))
  rows <- c(held$response[c("y", "n", "weights")], list(mu = mu))
  divisor <- dispersion_divisors[family$family]
  if (is.na(divisor)) {
    # binomial()'s AIC reads the weights differently once any row has several trials. If some worker has such
    # a row, each worker adds one of zero weight, so that all read them alike.
    if (totals[["trials"]] > 0) rows <- Map(c, rows, list(0, 2, 0, 0.5))
    return(family$aic(rows$y, rows$n, rows$mu, rows$weights, deviance))
  }
  share <- held$facts[[divisor]] / totals[[divisor]]
  if (share > 0) family$aic(rows$y, rows$n, rows$mu, rows$weights, share * deviance) - 2 else 0
}

aic_on_workers <- function(cl, run, family, totals) {
  known <- isTRUE(family$family %in% names(device_families)) &&
    identical(family$aic, getExportedValue("stats", family$family)()$aic, ignore.environment = TRUE)
  if (!known) {
    return(NA_real_)
  }
  terms <- ask_workers(cl, held_aic, family, run$state$coefficients, run$state$deviance, totals)
  sum(unlist(terms)) + 2 * (run$fit$rank + family$family %in% names(dispersion_divisors))
}

# As summary.glm() has it.
dispersion_of <- function(family, pearson, df) {
  if (isTRUE(is.finite(family$dispersion))) {
    return(family$dispersion)
  }
  if (isTRUE(family$family %in% c("poisson", "binomial"))) 1 else if (df > 0) pearson / df else NaN
}

fit_glm_on_workers <- function(references, start, settings) {
  family <- settings$family
  with_worker_blocks(references, prepare_glm, start = start, family = family, function(source, layout, facts) {
    totals <- Reduce(`+`, facts)
    labels <- layout[["column names of 'x'"]]
    width <- layout[["number of columns of 'x'"]]
    run <- reweight(iterate_on_source(source, family), if (is.null(references$etastart)) start, width, settings)
    mean <- if (settings$intercept) totals[["total"]] / totals[["weight"]]
    sums <- source(summarise_fit, family, run$state$coefficients, run$previous$coefficients, mean)$sums
    counted <- as_count(totals[["counted"]])
    df <- counted - run$fit$rank
    dispersion <- dispersion_of(family, sums[["pearson"]], df)
    errors <- replace(sqrt(dispersion) * host_vector(run$fit$unscaled_errors()), run$fit$aliased, NA)
    list(
      coefficients = named_coefficients(run, labels), std.errors = stats::setNames(errors, labels),
      dispersion = dispersion,
      R = square_factor(pivoted_qr(run$problem$a, run$fit$pivot, run$fit$rank), labels[run$fit$pivot]),
      rank = run$fit$rank, family = family, deviance = run$state$deviance,
      aic = aic_on_workers(references$x$cluster, run, family, totals), null.deviance = sums[["null_deviance"]],
      iter = run$iter, df.residual = df, df.null = counted - settings$intercept, converged = run$converged,
      boundary = run$boundary
    )
  })
}
