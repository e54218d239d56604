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
      cummin = with_attributes(.Call(C_scan, x, substring(.Generic, 4)), list(names = names(x))),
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

# Base R evaluates a branch only if the test takes it, and the type of the result follows.
setMethod("ifelse", "gpuarray", function(test, yes, no) {
  if (!are_operands(test)) {
    return(base::ifelse(to_host(test), yes, no))
  }
  mask <- if (is.logical(test)) test else cast(test, "logical")
  share_true <- reduce(mask, "mean", na_rm = TRUE, last = FALSE)
  branches <- list(if (isTRUE(share_true > 0)) yes else NA, if (isTRUE(share_true < 1)) no else NA)
  if (!all_operands(branches) || any(lengths(branches) == 0)) {
    return(on_host_with("ifelse", c(list(test), branches)))
  }
  branches <- lapply(branches, function(x) if (length(x) > length(test)) slice(x, 1, length(test)) else x)
  .Call(C_apply, "ifelse", c(list(mask), if (length(test) > 0) branches else list(mask, mask)), attributes(test))
})

#' Functions that cannot dispatch
#'
#' Base R's [base::pmin()], [base::pmax()], [base::order()] and [base::max.col()] cannot be given methods,
#' so the package exports its own, with the same arguments. They call base R's unless an argument is on the device.
#'
#' @param ...,na.rm,na.last,decreasing,method As in base R.
#' @return What the base function returns, on the device if an argument is.
#' @examples
#' x <- creategpu(c(3, -1, 2))
#' pmax(0, x)
#' order(x)
#' @name pmin
#' @export
pmin <- function(..., na.rm = FALSE) {
  if (any_on_device(...)) parallel_extreme("pmin", list(...), na.rm) else base::pmin(..., na.rm = na.rm)
}

#' @rdname pmin
#' @export
pmax <- function(..., na.rm = FALSE) {
  if (any_on_device(...)) parallel_extreme("pmax", list(...), na.rm) else base::pmax(..., na.rm = na.rm)
}

parallel_extreme <- function(name, operands, na_rm) {
  if (!all_operands(operands)) {
    return(on_host_with(name, c(operands, na.rm = na_rm)))
  }
  if (length(operands) == 1) {
    return(copy_of(operands[[1]]))
  }
  lengths <- lengths(operands)
  n <- if (min(lengths) > 0) max(lengths) else 0
  if (n > 0 && any(n %% lengths != 0)) {
    warning("an argument will be fractionally recycled", call. = FALSE)
  }
  operator <- if (check_flag(na_rm, "na.rm")) paste(name, "present") else name
  attributes <- if (lengths[[1]] == n) attributes(operands[[1]]) else all_but_shape(operands[[1]])
  operands <- lapply(operands, function(x) if (length(x) %in% c(1, n)) x else recycle(x, n))
  with_attributes(Reduce(function(a, b) map(operator, a, b), operands), attributes)
}
