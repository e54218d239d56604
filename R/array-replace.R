# Replacing elements. The result is a new array; the engine spares the copy where it can.

replace_array <- function(x, ..., value) {
  if (missing(value)) {
    return(replace_by_last("[<-", x, ...))
  }
  subscripts <- subscripts_of(...)
  if (length(x) == 0 && length(value) == 0) {
    return(copy_of(x))
  }
  if (length(subscripts) == 0) subscripts <- list(omitted)
  if (loses_dim(x, subscripts[[1]])) x <- relabel(x, c(all_but_shape(x), list(names = names(x))))
  if (length(value) == 1 && is_device_mask(subscripts, x)) {
    return(map("ifelse", map("pmax present", subscripts[[1]], FALSE), value, x, attributes = attributes(x)))
  }
  replace_elements(x, subscripts, value, resolve_subscripts)
}

replace_element <- function(x, ..., value) {
  if (missing(value)) {
    return(replace_by_last("[[<-", x, ...))
  }
  if (length(value) == 0) abort("replacement has length zero")
  if (length(value) > 1) abort("more elements supplied than there are to replace")
  replace_elements(x, lapply(subscripts_of(...), gathergpu), value, resolve_element)
}

# Called as a function, as in `[<-`(x, 1, 0), base R takes its last argument for the value.
replace_by_last <- function(name, x, ...) {
  arguments <- subscripts_of(...)
  if (length(arguments) == 0 || identical(arguments[[length(arguments)]], omitted)) abort("the value is missing")
  names(arguments) <- c(character(length(arguments) - 1), "value")
  do.call(name, c(list(x), arguments))
}

# Before R 4.6, assigning by name turns a one-dimensional array into a vector.
loses_dim <- function(x, i) {
  length(dim(x)) == 1 && is.character(i) && !is_matrix_subscript(i, x) && getRversion() < "4.6.0"
}

is_device_mask <- function(subscripts, x) {
  i <- subscripts[[1]]
  length(subscripts) == 1 && is_dense(i) && is.logical(i) && length(i) == length(x)
}

replace_elements <- function(x, subscripts, value, resolve) {
  i <- subscripts[[1]]
  found <- NULL
  if (length(subscripts) == 1 && is.character(i) && !is_matrix_subscript(i, x)) {
    found <- place_names(i, names(x), length(x))
    subscripts <- list(found$positions)
  }
  axes <- resolve(x, subscripts)
  check_replacement(axes, length(value))
  out <- replace_at_axes(x, axes, value)
  if (is.null(out)) out <- replace_at_axes(x, lapply(axes, keep_last_of_repeats), value)
  if (length(found$new) > 0) with_attributes(out, list(names = c(names_or_blanks(x), found$new))) else out
}

check_replacement <- function(axes, supplied) {
  count <- prod(axis_field(axes, "count"))
  if (supplied > 1 && any(axis_field(axes, "has_na"))) {
    abort("NAs are not allowed in subscripted assignments")
  }
  if (count > 0 && supplied == 0) abort("replacement has length zero")
  if (count > 0 && count %% supplied != 0) {
    message <- paste0(
      "number of items to replace is not a multiple of replacement length (", count_text(count),
      " and ", count_text(supplied), ")"
    )
    if (length(axes) > 1) abort(message) else warning(message, call. = FALSE)
  }
}

# Unknown names are appended, once each. Empty and missing names never match.
place_names <- function(wanted, names, length) {
  unmatchable <- c(NA, "")
  positions <- match(wanted, names, incomparables = unmatchable)
  unknown <- which(is.na(positions))
  is_new <- !duplicated(wanted[unknown], incomparables = unmatchable)
  first <- match(wanted[unknown], wanted[unknown], incomparables = unmatchable)
  positions[unknown] <- length + cumsum(is_new)[ifelse(is_new, seq_along(unknown), first)]
  list(positions = positions, new = wanted[unknown][is_new])
}

# As its namesake in src/r/subscript.c, for the positions that are too few for that one's way.
keep_last_of_repeats <- function(axis) {
  positions <- axis$positions
  if (axis$distinct) {
    return(axis)
  }
  axis$distinct <- TRUE
  if (!is_dense(positions)) {
    axis$positions[duplicated(positions, fromLast = TRUE)] <- NA
    return(axis)
  }
  order <- order_by(list(positions))
  sorted <- stored(take(positions, order))
  overruled <- true_positions(sorted == take(sorted, positions_to(length(sorted)) + 1))
  if (length(overruled) > 0) axis$positions <- assign_at(positions, layout_at(take(order, overruled)), NA)
  axis
}
