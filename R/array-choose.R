# Choosing among arrays, element by element.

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
