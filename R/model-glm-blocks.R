# Generalised linear models for rows that come in blocks. One pass over them yields a state together
# with the triangular factor of its least-squares problem.

summarise_state <- function(block, family, coefficients) {
  model <- glm_model(block, device_family(family))
  state <- state_at(model, coefficients)
  problem <- if (state$valid) linearise(model, state) else list(failure = "the fitted values are not valid")
  both <- if (is.null(problem$failure)) cbind(problem$a, problem$z)
  if (!is.null(both) && !all_finite(both)) problem$failure <- "infinite or missing working weights or response"
  list(
    triangle = if (is.null(problem$failure)) triangular_factor(both), range = state$range, failure = problem$failure,
    sums = c(invalid = !state$valid, deviance = state$deviance, informative = sum(problem$informative))
  )
}

iterate_on_source <- function(source, family) {
  list(
    state_at = function(coefficients) {
      out <- source(summarise_state, family, coefficients)
      c(out, out$sums, list(coefficients = coefficients, valid = out$sums[["invalid"]] == 0))
    },
    linearise = function(state) {
      if (!is.null(state$failure)) {
        return(state["failure"])
      }
      last <- ncol(state$triangle)
      c(list(a = state$triangle[, -last, drop = FALSE], z = state$triangle[, last, drop = FALSE]), state["informative"])
    }
  )
}

# Calls f(model, state, problem) on a block, as they stood when the iteration ended.
at_last_step <- function(block, family, coefficients, previous, f) {
  model <- glm_model(block, device_family(family))
  f(model, state_at(model, coefficients), linearise(model, state_at(model, previous)))
}

streamed_glm <- function(x, height, response, family) {
  data <- glm_data(x, response, family)
  on_last_step <- function(run, f) {
    function(block) at_last_step(block, family, run$state$coefficients, run$previous$coefficients, f)
  }
  by_row <- function(run, mean) {
    do.call(Map, c(list(c), fold_blocks(data, height, on_last_step(run, function(...) row_results(..., mean)))))
  }
  # Reflections commute with an orthogonal map of the rows below the triangle. So those of the short
  # stack, expanded, are those of the whole matrix.
  factor <- function(run) {
    p <- ncol(x)
    rows <- compress_rows(data, height, spared = p, on_last_step(run, function(model, state, problem) {
      used_rows(cbind(problem$a[, run$fit$pivot, drop = FALSE], problem$z), problem)
    }))
    qr <- qr.default(rows$stack[, seq_len(p), drop = FALSE], tol = 0)
    qr[c("rank", "pivot")] <- run$fit[c("rank", "pivot")]
    effects <- drop(rows$expand(as.matrix(base::qr.qty(qr, rows$stack[, p + 1]))))
    qr$qr <- rows$expand(qr$qr)
    list(qr = qr, effects = effects)
  }
  c(iterate_on_source(block_source(data, height), family), by_row = by_row, factor = factor)
}
