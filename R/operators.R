# Arithmetic, comparison and logic.

#' @export
Ops.gpuarray <- function(e1, e2) {
  if (missing(e2)) {
    return(unary_operator(.Generic, e1))
  }
  out <- .Call(C_operator, .Generic, e1, e2)
  if (is.null(out)) on_host(.Generic, e1, e2) else out
}

# Beside a class with its own operators, ours downloads the array and calls that class's.
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, gpuarray, prefer_own_method)
NULL

prefer_own_method <- function(x, y, mx, my, cl, reverse) TRUE

unary_operator <- function(name, x) {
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
