# Argument checks.

is_flag <- function(x) (is.logical(x) || is.numeric(x)) && length(x) == 1 && !is.na(x)

is_number <- function(x) is.numeric(x) && length(x) == 1

is_count <- function(x, most = 2^52) is_number(x) && !is.na(x) && x >= 0 && x <= most

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!is_flag(x)) abort("invalid '", name, "' argument: it must be TRUE or FALSE")
  as.logical(x)
}

check_number <- function(x, name = deparse(substitute(x))) {
  if (!is_number(x)) abort("invalid '", name, "' argument: it must be one number")
  as.double(x)
}

check_tolerance <- function(x, name = deparse(substitute(x))) {
  if (is.na(check_number(x, name))) abort("invalid '", name, "' argument: it must not be missing")
  as.double(x)
}

# Fractions are truncated, as in base R.
check_count <- function(x, most = 2^52, name = deparse(substitute(x))) {
  if (!is_count(x, most)) {
    abort("invalid '", name, "' argument: it must be one number from 0 to ", count_text(most))
  }
  trunc(as.double(x))
}

check_extent <- function(x, name = deparse(substitute(x))) {
  check_count(x, .Machine$integer.max, name)
}

check_type <- function(type, choices = c("double", "single", "integer", "logical")) {
  if (!is.character(type) || length(type) != 1 || is.na(match(type, choices))) {
    abort("'type' must be one of ", toString(dQuote(choices, FALSE)))
  }
  type
}

# As match.arg(), which takes as long as a small call does.
check_choice <- function(x, choices) {
  if (is.character(x) && length(x) == 1 && !is.na(match(x, choices))) x[[1]] else match.arg(x, choices)
}

check_same_length <- function(x, y) {
  if (length(x) != length(y)) {
    abort("'x' (", shape_text(x), ") and 'y' (", shape_text(y), ") must have the same number of elements")
  }
}

check_square <- function(x, name = deparse(substitute(x))) {
  if (nrow(x) != ncol(x) || nrow(x) == 0) abort("'", name, "' must be square and not empty, but it is ", shape_text(x))
}

check_finite <- function(x, name = deparse(substitute(x))) {
  if (length(x) > 0 && !all_finite(x)) abort("infinite or missing values in '", name, "'")
}
