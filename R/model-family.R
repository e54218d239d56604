# The functions of a model family, for device arrays. Those of stats are written in C, so the usual
# ones have twins here, with the same bounds. Any other runs on the host.

tiny <- .Machine$double.eps

clamp <- function(x, low, high) pmin(pmax(x, low), high)

all_positive <- function(x) all_finite(x) && min(x) > 0

device_links <- list(
  logit = list(
    linkinv = function(eta) {
      odds <- map("ifelse", eta < -30, tiny, map("ifelse", eta > 30, 1 / tiny, exp(eta)))
      odds / (1 + odds)
    },
    mu.eta = function(eta) {
      odds <- exp(eta)
      map("ifelse", abs(eta) > 30, tiny, odds / (1 + odds)^2)
    }
  ),
  probit = list(
    linkinv = function(eta) pnorm(clamp(eta, stats::qnorm(tiny), -stats::qnorm(tiny))),
    mu.eta = function(eta) pmax(dnorm(eta), tiny)
  ),
  cauchit = list(
    linkinv = function(eta) atan2(1, -clamp(eta, stats::qcauchy(tiny), -stats::qcauchy(tiny))) / pi,
    mu.eta = function(eta) pmax(1 / (pi * (1 + eta^2)), tiny)
  ),
  cloglog = list(
    linkinv = function(eta) clamp(-expm1(-exp(eta)), tiny, 1 - tiny),
    mu.eta = function(eta) {
      rate <- exp(pmin(eta, 700))
      pmax(rate * exp(-rate), tiny)
    }
  ),
  identity = list(linkinv = identity, mu.eta = function(eta) constant(1, "double", length(eta))),
  log = list(linkinv = function(eta) pmax(exp(eta), tiny), mu.eta = function(eta) pmax(exp(eta), tiny)),
  sqrt = list(linkinv = function(eta) eta^2, mu.eta = function(eta) 2 * eta, valideta = all_positive),
  inverse = list(
    linkinv = function(eta) 1 / eta, mu.eta = function(eta) -1 / eta^2, valideta = function(eta) all_positive(abs(eta))
  ),
  "1/mu^2" = list(linkinv = function(eta) 1 / sqrt(eta), mu.eta = function(eta) -0.5 / eta^1.5, valideta = all_positive)
)

# a log(a / b), which is 0 at a = 0.
log_ratio_term <- function(a, b) map("ifelse", a > 0, a * log(a / b), 0)

device_families <- list(
  gaussian = list(
    variance = function(mu) constant(1, "double", length(mu)), dev.resids = function(y, mu, wt) wt * (y - mu)^2
  ),
  binomial = list(
    variance = function(mu) mu * (1 - mu), validmu = function(mu) all_positive(mu) && max(mu) < 1,
    dev.resids = function(y, mu, wt) 2 * wt * (log_ratio_term(y, mu) + log_ratio_term(1 - y, 1 - mu))
  ),
  poisson = list(
    variance = identity, validmu = all_positive,
    dev.resids = function(y, mu, wt) 2 * wt * (log_ratio_term(y, mu) - (y - mu))
  ),
  Gamma = list(
    variance = function(mu) mu^2, validmu = all_positive,
    dev.resids = function(y, mu, wt) 2 * wt * ((y - mu) / mu - log(y / mu))
  ),
  inverse.gaussian = list(
    variance = function(mu) mu^3, dev.resids = function(y, mu, wt) wt * (y - mu)^2 / (y * mu^2)
  )
)
device_families[c("quasibinomial", "quasipoisson")] <- device_families[c("binomial", "poisson")]

# Users replace the functions of a family and keep its name. So a twin is used only for a function that is
# identical to stats' own.
device_family <- function(family) {
  is_among <- function(name, table) is.character(name) && length(name) == 1 && name %in% names(table)
  standard <- twins <- list()
  if (is_among(family$link, device_links)) {
    standard <- stats::make.link(family$link)[c("linkinv", "mu.eta", "valideta")]
    twins <- device_links[[family$link]]
  }
  if (is_among(family$family, device_families)) {
    standard <- c(standard, getExportedValue("stats", family$family)()[c("variance", "dev.resids", "validmu")])
    twins <- c(twins, device_families[[family$family]])
  }
  sapply(c("linkinv", "mu.eta", "valideta", "variance", "dev.resids", "validmu"), function(name) {
    own <- family[[name]]
    is_test <- startsWith(name, "valid")
    if (!is.function(own) && !is_test) abort("'family' is not a valid family object: it has no function ", name)
    if (is.null(own) || identical(own, standard[[name]], ignore.environment = TRUE)) {
      return(if (is.null(own) || is.null(twins[[name]])) function(x) TRUE else twins[[name]])
    }
    function(...) {
      out <- do.call(own, lapply(list(...), host_vector))
      if (is_test) isTRUE(out) else recycle(as.double(out), length(..1))
    }
  }, simplify = FALSE)
}
