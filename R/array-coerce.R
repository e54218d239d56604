# Conversion to ordinary objects, and the generics whose defaults reject or mishandle a class.

#' @export
as.vector.gpuarray <- function(x, mode = "any") {
  if (is_dense(x) && !mode %in% c("list", "expression", "pairlist")) {
    return(as.vector(host_vector(x), mode))
  }
  as.vector(gathergpu(x), mode)
}

#' @export
as.double.gpuarray <- function(x, ...) as.vector(x, "double")

#' @export
as.integer.gpuarray <- function(x, ...) as.vector(x, "integer")

#' @export
as.logical.gpuarray <- function(x, ...) as.vector(x, "logical")

#' @export
as.list.gpuarray <- function(x, ...) as.list(gathergpu(x), ...)

#' @export
as.data.frame.gpuarray <- function(x, row.names = NULL, optional = FALSE, ...,
                                   nm = deparse1(substitute(x))) {
  force(nm)
  as.data.frame(gathergpu(x), row.names = row.names, optional = optional, ..., nm = nm)
}

#' @importFrom graphics barplot
#' @export
barplot.gpuarray <- function(height, ...) barplot(to_host(height), ...)

#' @export
`$.gpuarray` <- function(x, name) {
  switch(name,
    m = NROW(x),
    n = NCOL(x),
    abort("$ operator is invalid for atomic vectors; a device array has only $m and $n")
  )
}
