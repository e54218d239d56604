# Generics whose defaults would take a sparse matrix for the list that holds its parts.

#' @export
as.matrix.gpusparse <- function(x, ...) scatter(as_csr(x))

#' @export
as.array.gpusparse <- as.matrix.gpusparse

#' @export
as.vector.gpusparse <- function(x, mode = "any") as.vector(as.matrix(x), mode)

#' @export
as.double.gpusparse <- function(x, ...) as.vector(x, "double")

#' @export
as.integer.gpusparse <- function(x, ...) as.vector(x, "integer")

#' @export
as.logical.gpusparse <- function(x, ...) as.vector(x, "logical")

#' @export
as.list.gpusparse <- function(x, ...) as.vector(x, "list")

#' @export
as.data.frame.gpusparse <- function(x, ...) as.data.frame(as.matrix(x), ...)

#' @export
rep.gpusparse <- function(x, ...) rep(as.matrix(x), ...)

#' @export
unique.gpusparse <- function(x, ...) unique(as.matrix(x), ...)

#' @export
duplicated.gpusparse <- function(x, ...) duplicated(as.matrix(x), ...)

#' @export
median.gpusparse <- function(x, ...) median(as.matrix(x), ...)

#' @method unlist gpusparse
#' @export
unlist.gpusparse <- function(x, ...) x

#' @export
names.gpusparse <- function(x) NULL

#' @export
`dim<-.gpusparse` <- function(x, value) abort("a sparse matrix cannot be reshaped; as.matrix() gives a dense one")
