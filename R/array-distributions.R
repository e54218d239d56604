# The distribution functions of package stats. They are element-wise operators, so they
# fuse with what surrounds them.

# The last operand of these operators; see src/math/tails.h.
distribution_options <- function(log = FALSE, lower_tail = TRUE) as.integer(log + 2 * !lower_tail)

# Returns the frame that the function of stats would have, with its defaults.
distribution_frame <- function(.name, ...) {
  as.function(c(method_table[[.name]]$formals, quote(environment())), baseenv())(...)
}

apply_distribution <- function(.name, ...) {
  given <- ...names()
  frame <- distribution_frame(.name, ...)
  options <- if (startsWith(.name, "d")) list(frame$log, TRUE) else list(frame$log.p, frame$lower.tail)
  if ("ncp" %in% given || all(c("rate", "scale") %in% given) || !is_flag(options[[1]]) || !is_flag(options[[2]])) {
    return(NULL)
  }
  operands <- as.list(method_table[[.name]]$device)
  # The gamma functions take either, and by default derive the scale from the rate.
  if (endsWith(.name, "gamma")) operands <- setdiff(operands, list(quote(rate)))
  values <- lapply(operands, eval, frame)
  do.call(map_recycled, c(.name, values, distribution_options(options[[1]] != 0, options[[2]])))
}
