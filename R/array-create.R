#' Move data to and from the device
#'
#' `creategpu()` copies data to the device, and `gathergpu()` brings them back with their type,
#' `dim` and names. `freegpu()` releases an array's memory at once; without it, the garbage
#' collector does so when memory is needed.
#'
#' Integers are stored as double unless `type = "integer"`, because an R vector cannot change type
#' and in-place functions such as [scalgpu()] need floating point. Single precision halves the
#' memory. R sees it as double; a host scalar does not promote it, and any other double operand does.
#' Joining, replacing or picking values, as `c`, `[<-`, `ifelse` and `pmax` do, never changes an integer.
#' So there an integer array promotes it too, as does a host scalar that is a whole number too long for
#' single precision, or lies outside its range.
#'
#' Freeing `x` also frees its plain aliases (`b <- x`), and using one is then an error. Whatever
#' was made from `x`, such as `t(x)` or a renamed copy, keeps its values and their memory. A base
#' function that is not generic and has nothing to do, such as `unname(x)` with no names, returns an alias.
#'
#' @param input For `creategpu()`, a numeric or logical vector, matrix or array, a data frame of
#'   such columns, or a Matrix, dense or [sparse][sparsegpu]. For `gathergpu()`, any object: the
#'   device arrays in a list, such as the result of `svd()`, are gathered too, and everything else is
#'   left as it is.
#' @param nrow,ncol Reshape `input` as [matrix()] does. They must fit its length exactly.
#' @param type `"double"`, `"single"`, `"integer"` or `"logical"`. By default logical and single
#'   input keep their type, and the rest is double.
#' @param x Any object for `isgpu()`, and a dense device array for `freegpu()`.
#' @return `creategpu()` returns a [gpuarray], `gathergpu()` an ordinary object, `isgpu()` `TRUE` or
#'   `FALSE`, and `freegpu()` `NULL`, invisibly.
#' @examples
#' x <- creategpu(as.matrix(trees))
#' x
#' gathergpu(crossprod(x))
#' freegpu(x)
#' @export
creategpu <- function(input, nrow = NULL, ncol = NULL, type = NULL) {
  if (is_sparse(input) || is_host_sparse(input)) {
    if (!is.null(nrow) || !is.null(ncol)) abort("a sparse matrix cannot be reshaped with 'nrow' or 'ncol'")
    return(create_sparse(input, type))
  }
  input <- check_operand(input)
  if (is.null(type)) {
    type <- if (is.integer(input)) "double" else storage_type(input)
  }
  attributes <- attributes(input)
  if (!is.null(nrow) || !is.null(ncol)) {
    attributes <- list(dim = exact_dim(length(input), nrow, ncol))
  }
  with_attributes(upload(input, check_type(type)), attributes)
}

exact_dim <- function(length, nrow, ncol) {
  if (!is.null(nrow)) nrow <- check_extent(nrow)
  if (!is.null(ncol)) ncol <- check_extent(ncol)
  given <- c(nrow = nrow, ncol = ncol)
  other <- ceiling(length / max(given, 1))
  dim <- c(if (is.null(nrow)) other, given, if (is.null(ncol)) other)
  if (prod(dim) != length || max(dim) > .Machine$integer.max) {
    abort(
      "'input' has ", count_text(length), " elements, which do not fit ",
      paste(names(given), "=", count_text(given), collapse = " and ")
    )
  }
  unname(dim)
}

#' @rdname creategpu
#' @export
gathergpu <- function(input) to_host(input, implicit = FALSE)

#' @rdname creategpu
#' @export
isgpu <- function(x) is_dense(x) || is_sparse(x)

#' @rdname creategpu
#' @export
freegpu <- function(x) {
  if (is_sparse(x)) abort("a sparse matrix shares its parts with others, so remove it with rm() instead")
  if (!is_dense(x)) abort("'x' must be a device array, made by creategpu(), not ", kind_text(x))
  invisible(free_handle(x))
}

#' Make an array on the device
#'
#' Zeros, ones or an identity matrix, made in device memory with no transfer.
#'
#' @param nrow,ncol The shape. With no `ncol` the result is a vector of length `nrow`.
#' @param n The order of the identity matrix.
#' @param type `"double"`, `"single"`, `"integer"` or `"logical"`.
#' @return A [gpuarray].
#' @examples
#' zerosgpu(2, 3)
#' onesgpu(4, type = "single")
#' eyegpu(3)
#' @export
zerosgpu <- function(nrow, ncol = NULL, type = "double") filled(0, nrow, ncol, type)

#' @rdname zerosgpu
#' @export
onesgpu <- function(nrow, ncol = NULL, type = "double") filled(1, nrow, ncol, type)

#' @rdname zerosgpu
#' @export
eyegpu <- function(n, type = "double") {
  stored(identity_matrix(check_extent(n), check_type(type)))
}

filled <- function(value, nrow, ncol, type) {
  dim <- if (!is.null(ncol)) c(check_extent(nrow), check_extent(ncol))
  length <- if (is.null(dim)) check_count(nrow) else prod(dim)
  with_attributes(stored(constant(value, check_type(type), length)), list(dim = dim))
}
