# Methods for the distribution functions of package stats. They are element-wise operators, so they
# fuse with what surrounds them.

#' @importFrom stats dnorm pnorm qnorm dlnorm plnorm qlnorm dlogis plogis qlogis dexp pexp qexp
#' @importFrom stats dunif punif qunif dgamma pgamma dchisq pchisq dbeta pbeta dt pt df pf
#' @importFrom stats dbinom pbinom dpois ppois
#' @exportMethod dnorm pnorm qnorm dlnorm plnorm qlnorm dlogis plogis qlogis dexp pexp qexp
#' @exportMethod dunif punif qunif dgamma pgamma dchisq pchisq dbeta pbeta dt pt df pf
#' @exportMethod dbinom pbinom dpois ppois
NULL

# The last operand of these operators; see src/math/tails.h.
distribution_options <- function(log = FALSE, lower_tail = TRUE) as.integer(log + 2 * !lower_tail)

# `frame` is that of a method, which has the arguments of the stats function. `operands` names those
# that the operator takes, and `supplied` says which of all the arguments the caller gave.
apply_distribution <- function(name, operands, frame, supplied) {
  given <- names(supplied)[supplied]
  options <- if (startsWith(name, "d")) list(frame$log, TRUE) else list(frame$log.p, frame$lower.tail)
  values <- lapply(operands, get, frame)
  if ("ncp" %in% given || all(c("rate", "scale") %in% given) || !all_operands(values) ||
        !is_flag(options[[1]]) || !is_flag(options[[2]])) {
    return(on_host_with(name, mget(given, frame)))
  }
  do.call(map_recycled, c(name, values, distribution_options(options[[1]] != 0, options[[2]])))
}

set_distribution_method <- function(name) {
  method <- getExportedValue("stats", name)
  arguments <- names(formals(method))
  numbers <- setdiff(arguments, c("ncp", "log", "lower.tail", "log.p"))
  # The gamma functions take either, and by default derive the scale from the rate.
  operands <- if ("scale" %in% numbers) setdiff(numbers, "rate") else numbers
  supplied <- lapply(arguments, function(argument) bquote(!missing(.(as.name(argument)))))
  supplied <- as.call(c(quote(c), stats::setNames(supplied, arguments)))
  body(method, topenv()) <- bquote(apply_distribution(.(name), .(operands), environment(), .(supplied)))
  set_device_method(name, numbers, method)
}

invisible(lapply(
  c(
    base::outer(c("d", "p", "q"), c("norm", "lnorm", "logis", "exp", "unif"), paste0),
    base::outer(c("d", "p"), c("gamma", "chisq", "beta", "t", "f", "binom", "pois"), paste0)
  ),
  set_distribution_method
))
