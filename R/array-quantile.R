# Medians and quantiles.

median_of <- function(x, na.rm = FALSE, ...) {
  sorted <- sorted_values(x)
  n <- length(sorted)
  if (n == 0 || (n < length(x) && !check_flag(na.rm))) {
    return(as.vector(NA, typeof(x)))
  }
  median(host_vector(slice(sorted, ceiling(n / 2), 2 - n %% 2)))
}

quantiles_of <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7, digits = 7, ...) {
  probs <- gathergpu(probs)
  if (!are_operands(probs) || !isTRUE(type %in% 1:9) || ...length() > 0) {
    return(NULL)
  }
  # This checks the arguments, and shows the names and the type that this version of R gives.
  model <- quantile(vector(typeof(x), 1), probs, names = names, type = type, digits = digits)
  sorted <- sorted_values(x)
  n <- length(sorted)
  if (n < length(x) && !check_flag(na.rm)) {
    abort("missing values and NaN's not allowed if 'na.rm' is FALSE")
  }
  at <- quantile_position(n, pmin(pmax(as.vector(probs), 0), 1), type)
  neighbours <- host_vector(take(sorted, pmax(pmin(c(at$below, at$below + 1), n), 1)))
  low <- neighbours[seq_along(probs)]
  high <- neighbours[-seq_along(probs)]
  out <- as.vector(low, typeof(model))
  out[which(at$weight == 1)] <- high[which(at$weight == 1)]
  between <- which(at$weight > 0 & at$weight < 1 & low != high)
  if (length(between) > 0) out[between] <- ((1 - at$weight) * low + at$weight * high)[between]
  stats::setNames(out, names(model))
}

# Hyndman and Fan (1996): the order statistic below each quantile, and the weight of the next.
quantile_position <- function(n, p, type) {
  if (type <= 3) {
    position <- n * p - if (type == 3) 0.5 else 0
    # Later versions of R allow for rounding in n * p.
    forgiving <- "fuzz" %in% names(formals(utils::getS3method("quantile", "default")))
    below <- floor(position * (1 + forgiving * 4 * .Machine$double.eps))
    beyond <- position > below
    weight <- switch(type, beyond, (beyond + 1) / 2, beyond | below %% 2 == 1)
    return(list(below = below, weight = as.double(weight)))
  }
  a <- c(0, 1 / 2, 0, 1, 1 / 3, 3 / 8)[[type - 3]]
  b <- if (type == 4) 1 else a
  position <- a + p * (n + 1 - a - b)
  fuzz <- if (type == 7) 0 else 4 * .Machine$double.eps
  below <- floor(position + fuzz)
  list(below = below, weight = ifelse(abs(position - below) < fuzz, 0, position - below))
}
