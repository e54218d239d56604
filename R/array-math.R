# Element-wise functions.

#' @exportMethod atan2 beta lbeta ifelse
NULL

#' @export
Math.gpuarray <- function(x, ...) {
  out <- if (are_operands(x, ...)) {
    switch(.Generic,
      cumsum = ,
      cumprod = ,
      cummax = ,
      cummin = with_attributes(accumulate(x, substring(.Generic, 4)), list(names = names(x))),
      log = logarithm(x, ...),
      round = to_digits("round", x, 0, ...),
      signif = to_digits("signif", x, 6, ...),
      in_base_type(.Generic, x, map(.Generic, x, attributes = attributes(x)))
    )
  }
  if (is.null(out)) on_host(.Generic, x, ...) else out
}

logarithm <- function(x, base) {
  if (missing(base)) map("log", x, attributes = attributes(x)) else map_recycled("log base", x, base)
}

to_digits <- function(.name, .x, .default, digits = .default) {
  in_base_type(.name, .x, map_recycled(.name, .x, digits), host_vector(digits[1]))
}

# Which functions keep integers as integers depends on the version of R, so ask it.
in_base_type <- function(name, x, result, ...) {
  if (is.double(x) || is.integer(result)) {
    return(result)
  }
  sample <- suppressWarnings(get(name, baseenv())(as.vector(1, typeof(x)), ...))
  if (is.integer(sample)) with_attributes(cast(result, "integer"), attributes(result)) else result
}

# Recycles silently, and takes the attributes of the first operand that is as long as the result.
map_recycled <- function(operator, ...) {
  operands <- list(...)
  lengths <- lengths(operands)
  model <- if (min(lengths) > 0) which.max(lengths) else if (lengths[[1]] == 0) 1
  .Call(C_apply, operator, operands, if (!is.null(model)) attributes(operands[[model]]))
}

binary_function <- function(name, a, b) {
  if (are_operands(a, b)) map_recycled(name, a, b) else on_host(name, a, b)
}

set_device_method("atan2", c("y", "x"), function(y, x) binary_function("atan2", y, x))
set_device_method("beta", c("a", "b"), function(a, b) binary_function("beta", a, b))
set_device_method("lbeta", c("a", "b"), function(a, b) binary_function("lbeta", a, b))

test_elements <- function(name, x) {
  if (is_dense(x)) map(name, x, attributes = shape_of(x)) else on_host(name, x)
}

#' @export
is.na.gpuarray <- function(x) test_elements("is.na", x)

#' @export
is.nan.gpuarray <- function(x) test_elements("is.nan", x)

#' @export
is.finite.gpuarray <- function(x) test_elements("is.finite", x)

#' @export
is.infinite.gpuarray <- function(x) test_elements("is.infinite", x)
