# Beside an object of the Matrix package a device array is downloaded, and Matrix does the work.
# Its own methods would mistake our class, or try for ever to convert it.

#' @importFrom methods Arith Compare Logic
#' @exportMethod Arith Compare Logic crossprod tcrossprod
#' @rawNamespace if (getRversion() >= "4.3.0") exportMethods("%*%")
NULL

# Matrix need not be installed, which setMethod() remarks on.
set_beside_matrix <- function(name, method) {
  suppressMessages({
    setMethod(name, c("Matrix", "gpuarray"), method, where = topenv())
    setMethod(name, c("gpuarray", "Matrix"), method, where = topenv())
  })
}

for (group in c("Arith", "Compare", "Logic")) {
  set_beside_matrix(group, function(e1, e2) on_host(.Generic, e1, e2))
}
rm(group)

set_beside_matrix("solve", function(a, b, ...) on_host("solve", a, b, ...))
set_beside_matrix("crossprod", function(x, y = NULL, ...) on_host("crossprod", x, y, ...))
set_beside_matrix("tcrossprod", function(x, y = NULL, ...) on_host("tcrossprod", x, y, ...))

# Before R 4.3 our own `%*%` sees every call.
if (getRversion() >= "4.3.0") set_beside_matrix("%*%", function(x, y) on_host("%*%", x, y))
