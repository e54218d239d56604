# The distribution functions of package stats. They are element-wise operators, so they
# fuse with what surrounds them.

# The last operand of these operators; see src/math/tails.h.
distribution_options <- function(log = FALSE, lower_tail = TRUE) as.integer(log + 2 * !lower_tail)

# The device's version of a function of stats, with its arguments and defaults.
distribution_function <- function(name) {
  formals <- formals(getExportedValue("stats", name))
  operands <- distribution_arguments(name)
  usable <- if ("ncp" %in% names(formals)) quote(missing(ncp)) else TRUE
  # The gamma functions take either, and by default derive the scale from the rate.
  if (endsWith(name, "gamma")) {
    operands <- setdiff(operands, "rate")
    usable <- quote(missing(rate) || missing(scale))
  }
  flags <- if (startsWith(name, "d")) list(as.name("log"), TRUE) else lapply(c("log.p", "lower.tail"), as.name)
  body <- bquote(splice = TRUE, if (.(usable) && is_flag(.(flags[[1]])) && is_flag(.(flags[[2]]))) {
    map_recycled(.(name), ..(lapply(operands, as.name)), distribution_options(.(flags[[1]]) != 0, .(flags[[2]])))
  })
  as.function(c(formals, body), topenv())
}

apply_distribution <- function(.name, ...) distribution_functions[[.name]](...)
