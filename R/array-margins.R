# Sums and means of rows and columns.

#' @exportMethod rowSums colSums rowMeans colMeans apply
NULL

reduce_margin <- function(name, x, na_rm, dims) {
  if (!are_operands(x)) {
    return(on_host(name, x, na_rm, dims))
  }
  extents <- dim(x)
  if (length(extents) < 2) abort("'x' must be an array of at least two dimensions")
  if (!is_count(dims, length(extents) - 1) || dims < 1) {
    abort("invalid 'dims' for an array of ", shape_text(x))
  }
  by_row <- startsWith(name, "row")
  leading <- seq_len(dims)
  kept <- if (by_row) leading else -leading
  out <- reduce_lines(
    x, if (endsWith(name, "Sums")) "sum" else "mean",
    c(prod(extents[leading]), prod(extents[-leading])), by_row, check_flag(na_rm, "na.rm")
  )
  if (length(extents[kept]) > 1) {
    return(with_attributes(out, list(dim = extents[kept], dimnames = dimnames(x)[kept])))
  }
  with_attributes(out, list(names = dimnames(x)[kept][[1]]))
}

margin_method <- function(name, reducer = reduce_margin) {
  force(name)
  function(x, na.rm = FALSE, dims = 1, ...) reducer(name, x, na.rm, dims)
}

setMethod("rowSums", "gpuarray", margin_method("rowSums"))
setMethod("colSums", "gpuarray", margin_method("colSums"))
setMethod("rowMeans", "gpuarray", margin_method("rowMeans"))
setMethod("colMeans", "gpuarray", margin_method("colMeans"))
