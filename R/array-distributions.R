# The distribution functions of package stats. They are element-wise operators, so they
# fuse with what surrounds them.

# The last operand of these operators, for neither the log scale nor the upper tail; see src/math/tails.h.
plain_options <- 0L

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
  body <- bquote(splice = TRUE, if (.(usable)) {
    .Call(C_distribution, .(name), list(..(lapply(operands, as.name))), .(flags[[1]]), .(flags[[2]]))
  })
  as.function(c(formals, body), topenv())
}

# The name under which the namespace holds it.
device_name <- function(name) paste0("device_", name)
