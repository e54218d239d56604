# Base code that changes `dim` without dispatch, as structure() and base::drop() do, leaves an array the
# class of its old shape. These generics have methods for matrices, and so must go by the real shape. The
# others that do are in the method table.

has_stale_class <- function(x) {
  classes <- oldClass(x)
  !is_dense(x) || !all(fitting_class(x) %in% classes) || "matrix" %in% classes && !is.matrix(x)
}

# The classes in front of ours have had their turn.
with_fitting_class <- function(x) {
  if (!is_dense(x)) {
    return(to_host(x))
  }
  `oldClass<-`(copy_of(x), c(fitting_class(x), foreign_classes(x)$after))
}

#' @importFrom graphics boxplot
#' @rawNamespace S3method(boxplot, gpuarray, by_real_shape)
#' @rawNamespace S3method(head, gpuarray, by_real_shape)
#' @rawNamespace S3method(subset, gpuarray, by_real_shape)
#' @rawNamespace S3method(tail, gpuarray, by_real_shape)
by_real_shape <- function(x, ...) {
  if (has_stale_class(x)) get(.Generic)(with_fitting_class(x), ...) else NextMethod()
}
