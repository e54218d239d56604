# Diagonals and symmetry.

diagonal_layout <- function(dim) layout(min(dim), dim[[1]] + 1)

diagonal_elements <- function(x, dim) slice(x, 1, min(dim), dim[[1]] + 1)

diagonal <- function(x, nrow, ncol, names = TRUE) {
  if (missing(nrow) && !missing(ncol)) {
    return(NULL)
  }
  rank <- length(attr(x, "dim", TRUE))
  if (rank > 2) abort("'x' is an array of ", shape_text(x), ", not a matrix or a vector")
  if (rank == 2) {
    if (!missing(nrow)) abort("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
    return(diagonal_of(x, names))
  }
  count <- length(x)
  if (nargs() == 1 && count == 1) {
    return(eyegpu(x[[1]]))
  }
  rows <- if (missing(nrow)) count else check_extent(nrow)
  diagonal_matrix(x, c(rows, if (missing(ncol)) rows else check_extent(ncol)))
}

# One pass, with no zeros written first.
diagonal_matrix <- function(values, dim) {
  if (length(values) == 0 && min(dim) > 0) abort("'x' must have positive length")
  spread <- by_column(recycle(values, dim[[2]]), dim[[1]])
  map("ifelse", below_diagonal(dim), FALSE, spread, attributes = list(dim = dim))
}

diagonal_names <- function(x) {
  first <- seq_len(min(dim(x)))
  labels <- rownames(x)[first]
  if (length(first) > 0 && identical(labels, colnames(x)[first])) labels
}

diagonal_of <- function(x, with_names) {
  out <- stored(diagonal_elements(x, dim(x)))
  if (with_names && !is.null(dimnames(x))) with_attributes(out, list(names = diagonal_names(x))) else out
}

check_diagonal_length <- function(x, value) {
  if (!length(value) %in% c(1, min(dim(x)))) {
    abort("replacement diagonal has wrong length: ", length(value), " for ", shape_text(x))
  }
}

replace_diagonal <- function(x, value) {
  if (!is.matrix(x)) abort("only matrix diagonals can be replaced, and 'x' is ", shape_text(x))
  check_diagonal_length(x, value)
  if (length(x) == 0) copy_of(x) else with_attributes(assign_at(x, diagonal_layout(dim(x)), value), attributes(x))
}

is_symmetric <- function(object, tol = 100 * .Machine$double.eps, tol1 = 8 * tol, ...) {
  options <- list(...)
  if (!is.matrix(object)) abort("no applicable method for 'isSymmetric': 'object' is of ", shape_text(object))
  if (length(options) > sum(names(options) == "check.attributes")) {
    return(NULL)
  }
  n <- nrow(object)
  if (ncol(object) != n) {
    return(FALSE)
  }
  if (!isFALSE(options$check.attributes) && !identical(dimnames(object), rev(dimnames(object)))) {
    return(FALSE)
  }
  mirror <- stored(transpose(object, n))
  if (isTRUE(all(map("==", object, mirror)))) {
    return(TRUE)
  }
  # Base R holds the outermost rows to a tolerance of their own.
  for (i in if (n > 1 && length(tol1) > 0) unique(c(1, 2, n - 1, n))) {
    if (!nearly_equal(slice(object, i, n, n), slice(object, (i - 1) * n + 1, n), tol1)) {
      return(FALSE)
    }
  }
  nearly_equal(bare(object), mirror, tol)
}

# all.equal()'s measure: the mean difference of the elements that differ, relative to their size.
nearly_equal <- function(target, current, tolerance) {
  target <- cast(target, "double")
  if (any(is.na(target) != is.na(current))) {
    return(FALSE)
  }
  mean_where_unequal <- function(x) {
    differs <- map("&", target != current, !is.na(target))
    reduce(map("ifelse", differs, abs(x), NA), "mean", na_rm = TRUE, last = FALSE)
  }
  difference <- mean_where_unequal(target - current)
  size <- mean_where_unequal(target)
  is.nan(difference) || difference / (if (is.finite(size) && size > tolerance) size else 1) <= tolerance
}
