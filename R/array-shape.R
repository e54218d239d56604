# Dimensions, names, and other arrangements of the same elements.

#' @exportMethod drop matrix
NULL

#' @export
`dim<-.gpuarray` <- function(x, value) {
  if (!are_operands(x)) {
    return(on_host("dim<-", x, value))
  }
  value <- gathergpu(value)
  valid <- is.numeric(value) && length(value) > 0 && !anyNA(value) && all(value >= 0)
  if (!is.null(value) && !(valid && prod(trunc(value)) == length(x))) {
    abort(
      "dims [", toString(value), "] do not match the length of object [", count_text(length(x)), "]"
    )
  }
  relabel(x, c(all_but_shape(x), list(dim = value)))
}

# A shape without its dimensions of extent 1.
dropped <- function(shape) {
  kept <- which(shape[["dim"]] != 1)
  if (length(kept) == length(shape[["dim"]])) {
    return(shape)
  }
  dimnames <- shape$dimnames
  named <- which(lengths(dimnames) > 0)
  if (length(kept) > 1) {
    return(list(dim = shape[["dim"]][kept], dimnames = if (any(kept %in% named)) dimnames[kept]))
  }
  if (length(kept) == 0 && length(named) == 1) kept <- named
  list(names = if (length(kept) == 1) dimnames[[kept]])
}

setMethod("drop", "gpuarray", function(x) {
  if (!are_operands(x)) {
    return(on_host("drop", x))
  }
  if (!any(dim(x) == 1)) {
    return(copy_of(x))
  }
  attributes <- attributes(x)
  attributes[c("dim", "dimnames")] <- NULL
  relabel(x, c(attributes, dropped(shape_of(x))))
})

#' @export
as.matrix.gpuarray <- function(x, ...) {
  if (!are_operands(x)) {
    return(on_host("as.matrix", x, ...))
  }
  if (is.matrix(x)) copy_of(x) else as_matrix(x)
}

#' @export
t.gpuarray <- function(x) {
  if (!are_operands(x) || length(dim(x)) == 1) {
    return(on_host("t", x))
  }
  attributes <- transposed_attributes(x, attributes(x))
  with_attributes(transpose(x, NROW(x)), attributes)
}

transposed_attributes <- function(x, attributes) {
  if (length(dim(x)) > 2) abort("argument is not a matrix but an array of ", shape_text(x))
  attributes$names <- NULL
  attributes$dim <- if (is.matrix(x)) rev(dim(x)) else c(1, check_extent(length(x), "length"))
  attributes$dimnames <- if (is.matrix(x)) rev(dimnames(x)) else dimnames_if_any(NULL, names(x))
  attributes
}

#' @export
aperm.gpuarray <- function(a, perm = NULL, resize = TRUE, ...) {
  axes <- seq_along(dim(a))
  order <- if (is.null(perm)) rev(axes) else perm
  if (!are_operands(a) || !isTRUE(resize) || length(axes) == 0 || !is_permutation(order, axes)) {
    return(on_host("aperm", a, perm, resize, ...))
  }
  out <- select(a, layout(dim(a)[order], strides_of(dim(a))[order]))
  with_attributes(out, list(dim = dim(a)[order], dimnames = dimnames(a)[order]))
}

is_permutation <- function(x, axes) is.numeric(x) && length(x) == length(axes) && setequal(x, axes)

setMethod("matrix", "gpuarray", function(data = NA, nrow = 1, ncol = 1, byrow = FALSE, dimnames = NULL) {
  extents <- c(if (!missing(nrow)) list(nrow = nrow), if (!missing(ncol)) list(ncol = ncol))
  if (!is_dense(data)) {
    return(on_host_with("matrix", c(list(data), extents, list(byrow = byrow, dimnames = dimnames))))
  }
  dim <- matrix_dim(length(data), unlist(Map(check_extent, extents, names(extents))))
  out <- recycle(data, prod(dim))
  if (check_flag(byrow)) out <- transpose(out, dim[[2]])
  with_attributes(out, list(dim = dim, dimnames = if (length(dimnames) > 0) dimnames))
})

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
