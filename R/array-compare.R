# Comparing a device array with an ordinary one, and tests that our class would mislead.

# all.equal() dispatches on its first argument alone, and base R has no methods for these implicit classes.
#' @rawNamespace S3method(all.equal, double, all_equal_to_any)
#' @rawNamespace S3method(all.equal, integer, all_equal_to_any)
#' @rawNamespace S3method(all.equal, logical, all_equal_to_any)
#' @rawNamespace S3method(all.equal, complex, all_equal_to_any)
all_equal_to_any <- function(target, current, ...) {
  if (inherits(current, any_device_class)) on_host("all.equal", target, current, ...) else NextMethod()
}

is_plain_vector <- function(x, mode = "any") {
  others <- setdiff(names(attributes(x)), c("names", "class", "gpuprecision"))
  length(others) == 0 && is.vector(vector(typeof(x), 0), mode)
}
