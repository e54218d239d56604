#' Ordinary matrices in and out
#'
#' Given ordinary operands, these return an ordinary result. They work in tiles, so that the upload,
#' the arithmetic and the download overlap, and the matrices need not fit on the card. Given a device
#' operand, they return a device array.
#'
#' | Function | Value |
#' |---|---|
#' | `mmgpu` | `X %*% Y` |
#' | `crossprodgpu`, `tcrossprodgpu` | [crossprod()], [tcrossprod()] |
#' | `addgpu` | `x + y`, under the rules for [element-wise functions][named] |
#' | `tgpu` | `t(X)` |
#'
#' @section When they pay:
#' Below these orders of square matrices, the copies cost more than they save, and base R is faster.
#' They were measured among powers of two, on an H200 against OpenBLAS on 16 cores.
#'
#' | Call | Faster from order | Times faster at 4096 |
#' |---|--:|--:|
#' | `mmgpu` | 256 | 14 |
#' | `crossprodgpu(x)` | 512 | 11 |
#' | `tcrossprodgpu(x)` | 512 | 19 |
#' | `addgpu` | 1024 | 4.3 |
#' | `tgpu` | 1024 | 19 |
#' | `mmgpu`, matrix by vector | 2048 | 8.6 |
#'
#' The last three do next to no arithmetic. They gain only because base R adds, transposes and scans a
#' factor for NA on one core, so expect no gain over code that uses all the cores. To use a matrix more
#' than once, keep it on the device with [creategpu()].
#'
#' @section Larger than the card:
#' The tiles shrink to fit option `cudamatrix.memory_limit` and the card's free memory. The last digits
#' of a product can then depend on how much was free. A long call can be interrupted, and in an
#' interactive R it shows its progress.
#'
#' @param x,y,X,Y Matrices, vectors or numeric data frames, on the device or not.
#' @param type `"double"` or `"single"`: the precision to compute in. The default is double, unless the
#'   device operands are single. An ordinary result holds doubles either way.
#' @return See the table.
#' @seealso `vignette("large-data", package = "cudamatrix")`
#' @examples
#' x <- as.matrix(trees)
#' crossprodgpu(x)
#' mmgpu(tgpu(x), addgpu(x, x), type = "single")
#' @export
mmgpu <- function(X, Y, type = NULL) named_product("%*%", check_operand(X), check_operand(Y), FALSE, FALSE, type)

#' @rdname mmgpu
#' @export
crossprodgpu <- function(x, y = NULL, type = NULL) {
  x <- check_operand(x)
  named_product("crossprod", x, if (is.null(y)) x else check_operand(y), TRUE, FALSE, type)
}

#' @rdname mmgpu
#' @export
tcrossprodgpu <- function(x, y = NULL, type = NULL) {
  x <- check_operand(x)
  named_product("tcrossprod", x, if (is.null(y)) x else check_operand(y), FALSE, TRUE, type)
}

#' @rdname mmgpu
#' @export
addgpu <- function(x, y, type = NULL) {
  x <- check_operand(x)
  y <- check_operand(y)
  if (any_on_device(x, y)) {
    return(map_pair(function(a, b) map("+", a, b), in_precision(x, type), in_precision(y, type)))
  }
  check_same_length(x, y)
  in_tiles(type, function(type, report) tiled_add(x, y, shape_of(if (NCOL(x) != 1) x else y), type, report))
}

#' @rdname mmgpu
#' @export
tgpu <- function(X, type = NULL) {
  X <- check_operand(X)
  if (is_dense(X) || length(dim(X)) == 1) {
    return(placed_like(t(in_precision(real_operand(X), type)), X))
  }
  in_tiles(type, function(type, report) tiled_transpose(X, type, report))
}

check_precision <- function(type) if (is.null(type)) "double" else check_type(type, c("double", "single"))

in_precision <- function(x, type) if (is.null(type)) x else creategpu(x, type = check_precision(type))

in_tiles <- function(type, run) {
  progress <- progress_meter("Streaming:")
  on.exit(progress(NULL))
  run(check_precision(type), function(share) progress(percent_text(share)))
}

named_product <- function(name, x, y, trans_x, trans_y, type) {
  if (!any_on_device(x, y)) {
    out <- in_tiles(type, function(type, report) tiled_product(x, y, trans_x, trans_y, type, report))
    return(if (is.null(out)) on_host(name, x, y) else out)
  }
  first <- in_precision(x, type)
  out <- matrix_product(first, if (is_same_object(x, y)) first else in_precision(y, type), trans_x, trans_y)
  if (is.null(out)) on_host(name, x, y) else out
}
