# Dimensions, names, and other arrangements of the same elements.

reshape_array <- function(x, value) {
  value <- gathergpu(value)
  out <- if (is.null(value) || is.numeric(value)) reshaped(x, unclass(value))
  if (is.null(out)) {
    abort("dims [", toString(value), "] do not match the length of object [", count_text(length(x)), "]")
  }
  out
}

copy_as_matrix <- function(x, ...) if (is.matrix(x)) copy_of(x) else as_matrix(x)

permute_dimensions <- function(a, perm = NULL, resize = TRUE, ...) {
  dim <- dim(a)
  axes <- seq_along(dim)
  order <- if (is.null(perm)) rev(axes) else perm
  if (!isTRUE(resize) || length(axes) == 0 || !is_permutation(order, axes)) {
    return(NULL)
  }
  out <- select(a, layout(dim[order], strides_of(dim)[order]))
  with_attributes(out, list(dim = dim[order], dimnames = dimnames(a)[order]))
}

is_permutation <- function(x, axes) is.numeric(x) && length(x) == length(axes) && all(axes %in% x)

fill_matrix <- function(data, nrow, ncol, byrow = FALSE, dimnames = NULL) {
  given <- c(nrow = if (!missing(nrow)) check_extent(nrow), ncol = if (!missing(ncol)) check_extent(ncol))
  dim <- matrix_dim(length(data), given)
  out <- recycle(data, prod(dim))
  if (check_flag(byrow)) out <- transpose(out, dim[[2]])
  with_attributes(out, list(dim = dim, dimnames = if (length(dimnames) > 0) dimnames))
}

matrix_dim <- function(length, given) {
  if (length(given) == 0) given <- c(ncol = 1)
  if (length(given) == 1 && given == 0 && length > 0) abort("data is too long for an extent of 0")
  dim <- c(nrow = 0, ncol = 0) + ceiling(length / max(given, 1))
  dim[names(given)] <- given
  if (length > 1 && prod(dim) %% length != 0) {
    warning("data length [", count_text(length), "] differs from the size of the matrix", call. = FALSE)
  }
  unname(dim)
}
