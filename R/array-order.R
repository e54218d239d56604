# Sorting and ranking.

is_na_last <- function(x) is.logical(x) && length(x) == 1

sort_array <- function(x, decreasing = FALSE, na.last = NA, ...) {
  if (length(dim(x)) == 1 || !is_na_last(na.last) || !all(...names() %in% c("method", "partial"))) {
    return(NULL)
  }
  decreasing <- check_flag(decreasing)
  if (is.null(names(x)) && is.na(na.last)) {
    return(sort_values(x, decreasing))
  }
  positions <- order_by(list(x), na.last, decreasing)
  with_attributes(stored(take(x, positions)), list(names = names_at(names(x), positions)))
}

order_arrays <- function(..., na.last = TRUE, decreasing = FALSE, method = "auto") {
  check_choice(method, c("auto", "shell", "radix"))
  keys <- list(...)
  plain <- is_na_last(na.last) && is.logical(decreasing) && !anyNA(decreasing)
  if (!plain || !length(decreasing) %in% c(1, length(keys))) {
    return(NULL)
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
      return(order_values(key, decreasing))
    }
    stored(take(positions, order_values(take(key, positions), decreasing)))
  }
  decreasing <- rep_len(decreasing, length(keys))
  for (k in rev(seq_along(keys))) {
    positions <- refine(keys[[k]], decreasing[[k]])
    if (isFALSE(na_last) && anyNA(keys[[k]])) positions <- refine(map("is.na", keys[[k]]), TRUE)
  }
  if (!is.na(na_last)) {
    return(positions)
  }
  incomplete <- Reduce(`|`, lapply(keys, map, .name = "is.na"))
  stored(take(positions, true_positions(!take(incomplete, positions))))
}

# Whether each element but the last differs from the next. Missing values always do.
differs_from_next <- function(x) {
  count <- max(length(x) - 1, 0)
  is_nonzero(slice(x, 1, count) != slice(x, 2, count))
}

# The same in any of the keys, taken in this order.
changes <- function(keys, order) Reduce(`|`, lapply(keys, function(key) differs_from_next(stored(take(key, order)))))

# The first of each run of equal rows, as positions in increasing order of the rows. `keys` are columns.
distinct_rows <- function(keys) {
  order <- order_by(keys)
  take(order, true_positions(concatenate(list(length(order) > 0, changes(keys, order)))))
}

rank_array <- function(x, na.last = TRUE, ties.method = "average", ...) {
  ties.method <- check_choice(ties.method, c("average", "first", "last", "random", "max", "min"))
  if (!(is_na_last(na.last) || identical(na.last, "keep"))) {
    return(NULL)
  }
  if (!has_missing(x)) {
    return(with_attributes(rank_complete(bare(x), ties.method), list(names = names(x))))
  }
  missing <- map("is.na", x)
  present <- true_positions(!missing)
  ranks <- rank_complete(stored(take(x, present)), ties.method)
  if (is.na(na.last)) {
    return(with_attributes(ranks, list(names = names_at(names(x), present))))
  }
  with_attributes(rank_missing(ranks, present, missing, na.last), list(names = names(x)))
}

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
