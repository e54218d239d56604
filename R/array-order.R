# Sorting, and the statistics that rest on it.

#' @exportMethod rank
NULL

# Without the missing values.
sorted_values <- function(x, decreasing = FALSE) {
  present <- count_present(x)
  slice(.Call(C_sort, x, decreasing), 1, present)
}

is_na_last <- function(x) is.logical(x) && length(x) == 1

#' @export
sort.gpuarray <- function(x, decreasing = FALSE, na.last = NA, ...) {
  options <- list(...)
  plain <- are_operands(x) && length(dim(x)) != 1 && is_na_last(na.last) &&
    all(names(options) %in% c("method", "partial"))
  if (!plain) {
    return(on_host("sort", x, decreasing, na.last, ...))
  }
  decreasing <- check_flag(decreasing)
  if (is.null(names(x)) && is.na(na.last)) {
    return(sorted_values(x, decreasing))
  }
  positions <- order_by(list(x), na.last, decreasing)
  with_attributes(stored(take(x, positions)), list(names = names_at(names(x), positions)))
}

#' @rdname pmin
#' @export
order <- function(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix")) {
  if (!any_on_device(...)) {
    return(base::order(..., na.last = na.last, decreasing = decreasing, method = method))
  }
  method <- match.arg(method)
  keys <- list(...)
  plain <- all_operands(keys) && is_na_last(na.last) && is.logical(decreasing) &&
    !anyNA(decreasing) && length(decreasing) %in% c(1, length(keys))
  if (!plain) {
    return(on_host("order", ..., na.last = na.last, decreasing = decreasing, method = method))
  }
  if (any(lengths(keys) != length(keys[[1]]))) {
    abort("argument lengths differ: ", toString(count_text(lengths(keys))))
  }
  order_by(keys, na.last, decreasing)
}

# Stable sorts, from the least significant key to the most.
order_by <- function(keys, na_last = TRUE, decreasing = FALSE) {
  positions <- NULL
  refine <- function(key, decreasing) {
    if (is.null(positions)) {
      return(.Call(C_order, key, decreasing))
    }
    stored(take(positions, .Call(C_order, take(key, positions), decreasing)))
  }
  decreasing <- rep_len(decreasing, length(keys))
  for (k in rev(seq_along(keys))) {
    positions <- refine(keys[[k]], decreasing[[k]])
    if (isFALSE(na_last) && anyNA(keys[[k]])) positions <- refine(map("is.na", keys[[k]]), TRUE)
  }
  if (!is.na(na_last)) {
    return(positions)
  }
  incomplete <- Reduce(`|`, lapply(keys, map, operator = "is.na"))
  stored(take(positions, true_positions(!take(incomplete, positions))))
}

# Whether each element, in this order, differs from the next in any key. Missing values always do.
changes <- function(keys, order) {
  count <- max(length(order) - 1, 0)
  Reduce(`|`, lapply(keys, function(key) {
    sorted <- stored(take(key, order))
    is_nonzero(slice(sorted, 1, count) != slice(sorted, 2, count))
  }))
}

# The first of each run of equal rows, as positions in increasing order of the rows. `keys` are columns.
distinct_rows <- function(keys) {
  order <- order_by(keys)
  take(order, true_positions(concatenate(list(length(order) > 0, changes(keys, order)))))
}

setMethod("rank", "gpuarray", function(x, na.last = TRUE,
                                       ties.method = c("average", "first", "last", "random", "max", "min")) {
  ties.method <- match.arg(ties.method)
  if (!are_operands(x) || !(is_na_last(na.last) || identical(na.last, "keep"))) {
    return(on_host("rank", x, na.last, ties.method))
  }
  missing <- map("is.na", x)
  present <- true_positions(!missing)
  ranks <- rank_complete(stored(take(x, present)), ties.method)
  if (is.na(na.last)) {
    return(with_attributes(ranks, list(names = names_at(names(x), present))))
  }
  if (length(present) < length(x)) {
    ranks <- rank_missing(ranks, present, missing, na.last)
  }
  with_attributes(ranks, list(names = names(x)))
})

# With `groups`, those are ranked one after the other.
rank_complete <- function(x, ties, groups = NULL) {
  n <- length(x)
  index <- positions_to(n)
  tie_breaker <- switch(ties,
    last = list(-index),
    random = list(stats::runif(n))
  )
  keys <- without_null(list(groups, x))
  positions <- order_by(c(keys, tie_breaker))
  ranks <- index
  if (ties %in% c("average", "min", "max")) {
    edges <- concatenate(list(TRUE, changes(keys, positions), TRUE))
    lowest <- function() cummax(map("ifelse", slice(edges, 1, n), index, 0))
    highest <- function() rev(cummin(rev(map("ifelse", slice(edges, 2, n), index, Inf))))
    ranks <- switch(ties,
      min = lowest(),
      max = highest(),
      average = (lowest() + highest()) / 2
    )
  }
  type <- if (ties == "average") "double" else index_type(n)
  assign_at(constant(0, type, n), layout_at(positions), cast(ranks, type))
}

rank_missing <- function(ranks, present, missing, na_last) {
  of_missing <- if (identical(na_last, "keep")) {
    constant(NA, "logical", length(missing))
  } else {
    cumsum(missing) + if (na_last) length(present) else 0L
  }
  if (isFALSE(na_last)) ranks <- ranks + (length(missing) - length(present))
  assign_at(of_missing, layout_at(present), ranks)
}

#' @export
rev.gpuarray <- function(x) {
  if (!are_operands(x) || length(dim(x)) == 1) {
    return(on_host("rev", x))
  }
  if (length(x) == 0) {
    return(copy_of(x))
  }
  with_attributes(slice(x, length(x), length(x), -1), list(names = rev(names(x))))
}

#' @importFrom stats median
#' @export
median.gpuarray <- function(x, na.rm = FALSE, ...) {
  if (!are_operands(x)) {
    return(on_host("median", x, na.rm, ...))
  }
  sorted <- sorted_values(x)
  n <- length(sorted)
  if (n == 0 || (n < length(x) && !check_flag(na.rm))) {
    return(as.vector(NA, typeof(x)))
  }
  median(host_vector(slice(sorted, ceiling(n / 2), 2 - n %% 2)))
}

#' @importFrom stats quantile
#' @export
quantile.gpuarray <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                              digits = 7, ...) {
  probs <- gathergpu(probs)
  if (!are_operands(x, probs) || !isTRUE(type %in% 1:9) || ...length() > 0) {
    return(on_host("quantile", x, probs, na.rm, names, type, digits, ...))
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

#' @export
diff.gpuarray <- function(x, lag = 1L, differences = 1L, ...) {
  if (!are_operands(x) || length(dim(x)) == 1) {
    return(on_host("diff", x, lag, differences, ...))
  }
  if (!is_count(lag) || !is_count(differences) || lag < 1 || differences < 1) {
    abort("'lag' and 'differences' must be integers >= 1")
  }
  shape <- if (is.matrix(x)) dim(x) else c(length(x), 1)
  if (lag * differences >= shape[[1]]) {
    # What base R makes of too few rows depends on its version.
    empty <- diff(gathergpu(if (is.matrix(x)) x[0, , drop = FALSE] else x[0]), lag, differences)
    return(creategpu(empty, type = if (is.double(x)) storage_type(x) else typeof(empty)))
  }
  out <- x
  rows <- shape[[1]]
  for (k in seq_len(differences)) {
    rows_from <- function(offset) select(out, layout(c(rows - lag, shape[[2]]), c(1, rows), offset))
    out <- map("-", rows_from(lag), rows_from(0))
    rows <- rows - lag
  }
  with_attributes(out, shape_of_last_rows(x, rows))
}

shape_of_last_rows <- function(x, rows) {
  last <- function(labels) if (!is.null(labels)) labels[seq.int(to = length(labels), length.out = rows)]
  if (!is.matrix(x)) {
    return(list(names = last(names(x))))
  }
  dimnames <- dimnames(x)
  if (!is.null(dimnames)) dimnames[1] <- list(last(dimnames[[1]]))
  list(dim = c(rows, ncol(x)), dimnames = dimnames)
}
