# Dimensions, names, and other arrangements of the same elements.

reshape_array <- function(x, value) {
  value <- gathergpu(value)
  valid <- is.numeric(value) && length(value) > 0 && !anyNA(value) && all(value >= 0)
  if (!is.null(value) && !(valid && prod(trunc(value)) == length(x))) {
    abort(
      "dims [", toString(value), "] do not match the length of object [", count_text(length(x)), "]"
    )
  }
  relabel(x, c(all_but_shape(x), list(dim = value)))
}

copy_as_matrix <- function(x, ...) if (is.matrix(x)) copy_of(x) else as_matrix(x)

permute_dimensions <- function(a, perm = NULL, resize = TRUE, ...) {
  axes <- seq_along(dim(a))
  order <- if (is.null(perm)) rev(axes) else perm
  if (!isTRUE(resize) || length(axes) == 0 || !is_permutation(order, axes)) {
    return(NULL)
  }
  out <- select(a, layout(dim(a)[order], strides_of(dim(a))[order]))
  with_attributes(out, list(dim = dim(a)[order], dimnames = dimnames(a)[order]))
}

is_permutation <- function(x, axes) is.numeric(x) && length(x) == length(axes) && setequal(x, axes)

fill_matrix <- function(data, nrow, ncol, byrow = FALSE, dimnames = NULL) {
  extents <- c(if (!missing(nrow)) list(nrow = nrow), if (!missing(ncol)) list(ncol = ncol))
  dim <- matrix_dim(length(data), unlist(Map(check_extent, extents, names(extents))))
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
