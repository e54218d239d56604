# Generics whose defaults can return their argument itself. Freeing or writing that would then reach
# the result, so these methods give the result a handle of its own.

own_handle <- function(result, x) {
  if (is_dense(x) && is_same_object(result, x)) `oldClass<-`(copy_of(x), oldClass(x)) else result
}

#' @export
as.array.gpuarray <- function(x, ...) own_handle(NextMethod(), x)

#' @method unlist gpuarray
#' @export
unlist.gpuarray <- function(x, ...) own_handle(x, x)

#' @export
`length<-.gpuarray` <- function(x, value) own_handle(NextMethod(), x)

#' @export
`names<-.gpuarray` <- function(x, value) own_handle(NextMethod(), x)

#' @export
`row.names<-.gpuarray` <- function(x, value) own_handle(NextMethod(), x)

#' @importFrom stats na.contiguous na.exclude na.fail na.omit qqnorm
#' @export
na.omit.gpuarray <- function(object, ...) own_handle(NextMethod(), object)

#' @export
na.exclude.gpuarray <- na.omit.gpuarray

#' @export
na.fail.gpuarray <- na.omit.gpuarray

#' @export
na.contiguous.gpuarray <- na.omit.gpuarray

#' @export
qqnorm.gpuarray <- function(y, ...) qqnorm(to_host(y), ...)
