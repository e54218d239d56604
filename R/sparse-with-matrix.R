# Beside an object of the Matrix package a dense device array is downloaded, and Matrix does the work.
# Beside a sparse one, the Matrix object is uploaded. Matrix's own methods would mistake our classes,
# or try for ever to convert them.

#' @importFrom methods Arith Compare Logic
#' @exportMethod Arith Compare Logic crossprod tcrossprod
#' @rawNamespace if (getRversion() >= "4.3.0") exportMethods("%*%")
NULL

# Matrix need not be installed, which setMethod() remarks on.
set_beside_matrix <- function(name, method, classes = device_classes) {
  for (class in classes) {
    suppressMessages({
      setMethod(name, c("Matrix", class), method, where = topenv())
      setMethod(name, c(class, "Matrix"), method, where = topenv())
    })
  }
}

for (group in c("Arith", "Compare", "Logic")) {
  set_beside_matrix(group, function(e1, e2) on_host(.Generic, e1, e2), "gpuarray")
  set_beside_matrix(group, function(e1, e2) sparse_operator(.Generic, e1, e2), "gpusparse")
}
rm(group)

set_beside_matrix("solve", function(a, b, ...) {
  if (is_sparse(a)) solve.gpusparse(a, b, ...) else on_host("solve", a, b, ...)
})
set_beside_matrix("crossprod", cross_multiply)
set_beside_matrix("tcrossprod", tcross_multiply)

# Before R 4.3 our own `%*%` sees every call.
if (getRversion() >= "4.3.0") set_beside_matrix("%*%", multiply_matrices)
