# Medians and quantiles.

# The values of any ranks, in the type of `x`, or NULL if a value is missing.
order_statistics <- function(x, ranks) {
  # The last rank shows whether one is.
  wanted <- unique(c(ranks[!is.na(ranks)], length(x)))
  if (is.unsorted(wanted)) wanted <- sort.int(wanted, partial = seq_along(wanted))
  values <- select_ranks(x, wanted)
  if (is.null(values)) values <- host_vector(take(sort_values(x), wanted))
  if (!anyNA(values)) as.vector(values[match(ranks, wanted)], typeof(x))
}

median_of <- function(x, na.rm = FALSE, ...) {
  if (check_flag(na.rm)) x <- without_missing(x)
  n <- length(x)
  middle <- if (n > 0) order_statistics(x, c(ceiling(n / 2), if (n %% 2 == 0) n / 2 + 1))
  if (is.null(middle)) as.vector(NA, typeof(x)) else if (n %% 2 == 1) middle else mean(middle)
}

quantiles_of <- function(x, probs = 0:4 / 4, na.rm = FALSE, names = TRUE, type = 7, digits = 7, ...) {
  probs <- gathergpu(probs)
  if (!are_operands(probs) || !isTRUE(type %in% 1:9) || ...length() > 0) {
    return(NULL)
  }
  # This checks the arguments, and shows the names and the type that this version of R gives.
  model <- quantile(vector(typeof(x), 1), probs, names = names, type = type, digits = digits)
  if (check_flag(na.rm)) x <- without_missing(x)
  n <- length(x)
  at <- quantile_position(n, pmin.int(pmax.int(as.vector(probs), 0), 1), type)
  ranks <- pmax.int(pmin.int(c(at$below, at$below + 1), n), 1)
  neighbours <- if (n > 0) order_statistics(x, ranks) else vector(typeof(x))[ranks]
  if (is.null(neighbours)) abort("missing values and NaN's not allowed if 'na.rm' is FALSE")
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
  list(below = below, weight = (abs(position - below) >= fuzz) * (position - below))
}
