# Functions of an array as a sequence: reversing, differencing and repeating.

reverse <- function(x) {
  if (length(dim(x)) == 1) {
    return(NULL)
  }
  if (length(x) == 0) {
    return(copy_of(x))
  }
  with_attributes(slice(x, length(x), length(x), -1), list(names = rev(names(x))))
}

lagged_differences <- function(x, lag = 1L, differences = 1L, ...) {
  if (length(dim(x)) == 1) {
    return(NULL)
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

repeat_elements <- function(x, times = 1, length.out = NA, each = 1, ...) {
  times <- gathergpu(times)
  names <- if (!is.null(names(x))) rep(names(x), times, length.out, each)
  unlimited <- identical(is.na(length.out), TRUE)
  regular <- is_count(each) && each >= 1 && if (unlimited) is_count(times) else is_count(length.out)
  out <- if (regular && length(x) > 0) {
    counts <- c(trunc(each), length(x))
    select(x, layout(counts, 0:1, length = if (unlimited) prod(counts, trunc(times)) else trunc(length.out)))
  } else {
    take(x, rep(seq_along(x), times, length.out, each))
  }
  with_attributes(out, list(names = names))
}

# Without these two, R would fall back on rep() and keep the names.
repeat_to_length <- function(x, length.out) if (length(x) > 0) recycle(x, check_count(length.out))

repeat_unnamed <- function(x, times) repeat_elements(bare(x), times)
