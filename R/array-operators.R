# Arithmetic, comparison and logic.

#' @export
Ops.gpuarray <- function(e1, e2) {
  if (missing(e2)) {
    return(unary_operator(.Generic, e1))
  }
  out <- .Call(C_operator, .Generic, e1, e2)
  if (!is.null(out)) {
    return(out)
  }
  if (is_sparse(e1) || is_sparse(e2)) sparse_operator(.Generic, e1, e2) else on_host(.Generic, e1, e2)
}

# R uses a method for two classes only if they have the same one.
#' @export
Ops.gpusparse <- Ops.gpuarray

# Beside a class with its own operators, ours downloads the array and calls that class's.
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, gpuarray, prefer_own_method)
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, gpusparse, prefer_own_method)
NULL

prefer_own_method <- function(x, y, mx, my, cl, reverse) TRUE

# R 4.2 offers no such choice, so there it is an error. See src/r/conflict.h.
.onLoad <- function(libname, pkgname) {
  if (getRversion() < "4.3.0") {
    method <- structure(Ops.gpuarray, tripwire = .Call(C_tripwire))
    for (class in device_classes) {
      assign(paste0("Ops.", class), method, topenv())
      registerS3method("Ops", class, method, topenv())
    }
  }
}

# Two functions of base R copy a method for reasons of their own, as in a backtrace.
check_method_conflict <- function(unused) {
  if (!is_running(sys.nframe() - 1, list(identical, sys.function))) {
    abort(
      "before R 4.3, an operator cannot combine a device array with an object whose class has operators of its own, ",
      "such as a factor, a date or a data frame: call gathergpu() on the array first"
    )
  }
}

unary_operator <- function(name, x) {
  if (is_sparse(x)) {
    return(map_sparse(x, function(values) unary_operator(name, values)))
  }
  if (!are_operands(x)) {
    return(on_host(name, x))
  }
  keeps_type <- is.logical(x) == (name == "!")
  operator <- switch(name,
    "+" = "copy",
    "-" = "negate",
    "!" = "!",
    abort("operator ", name, " needs two arguments")
  )
  map(operator, x, attributes = if (keeps_type) attributes(x) else shape_of(x))
}
