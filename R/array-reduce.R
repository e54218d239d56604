# Reductions of a whole array. Their results are ordinary R values.

#' @exportMethod sd which.min which.max
#' @importFrom stats sd
NULL

#' @export
Summary.gpuarray <- function(..., na.rm = FALSE) {
  arguments <- list(...)
  if (length(arguments) > 1) arguments <- lapply(arguments, stand_in)
  if (!all_operands(arguments) || !is_flag(na.rm)) {
    return(on_host_with(.Generic, c(arguments, list(na.rm = na.rm))))
  }
  if (length(arguments) == 1 && .Generic == "sum") {
    return(summary_of(..1, "sum", na.rm))
  }
  finite <- .Generic == "range" && isTRUE(arguments[["finite"]])
  summaries <- lapply(arguments, summary_of, .Generic, na.rm || finite, finite)
  do.call(.Generic, c(summaries, na.rm = na.rm && !.Generic %in% c("sum", "prod")))
}

# A short host vector that base R's function summarises as it would `x`.
summary_of <- function(x, name, na_rm, finite) {
  if (!is_dense(x)) {
    return(if (na_rm) x[!is.na(x)] else x)
  }
  switch(name,
    sum = whole_if_possible(reduce(x, "sum", na_rm), x),
    prod = reduce(x, "prod", na_rm),
    any = ,
    all = as.logical(reduce(if (is.logical(x)) x else cast(x, "logical"), name, na_rm)),
    extremes_of(if (finite) map("ifelse", map("is.finite", x), x, NA) else x, name, na_rm)
  )
}

whole_if_possible <- function(values, x) {
  fits <- !is.double(x) && all(abs(values) <= .Machine$integer.max, na.rm = TRUE)
  if (fits) as.integer(values) else values
}

extremes_of <- function(x, name, na_rm) {
  values <- c(
    if (name != "max") reduce(x, "min", na_rm, last = name == "min"),
    if (name != "min") reduce(x, "max", na_rm)
  )
  # An infinite answer may mean that there was nothing to compare.
  empty <- length(x) == 0 || (na_rm && is.infinite(values[[1]]) && count_present(x) == 0)
  whole_if_possible(if (empty) numeric() else values, x)
}

count_present <- function(x) length(x) - reduce(map("is.na", x), "sum", last = FALSE)

#' @export
anyNA.gpuarray <- function(x, recursive = FALSE) {
  if (is_dense(x)) is.na(reduce(x, "max", last = FALSE)) else on_host("anyNA", x, recursive)
}

#' @export
mean.gpuarray <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!is_dense(x) || !is_number(trim) || is.na(trim)) {
    return(on_host("mean", x, trim, na.rm, ...))
  }
  if (trim <= 0 || length(x) == 0) {
    return(reduce(x, "mean", isTRUE(na.rm)))
  }
  if (trim >= 0.5) {
    return(median(x, isTRUE(na.rm)))
  }
  sorted <- sorted_values(x)
  if (length(sorted) < length(x) && !isTRUE(na.rm)) {
    return(NA_real_)
  }
  cut <- floor(length(sorted) * trim)
  reduce(slice(sorted, cut + 1, length(sorted) - 2 * cut), "mean")
}

setMethod("sd", "gpuarray", function(x, na.rm = FALSE) {
  if (are_operands(x)) sqrt(variance_of(x, check_flag(na.rm))) else on_host("sd", x, na.rm)
})

extreme_position <- function(x, name) {
  if (!is_dense(x)) {
    return(on_host(name, x))
  }
  position <- reduce(x, name, na_rm = TRUE)
  position <- as.vector(position[!is.na(position)], index_type(length(x)))
  if (length(position) == 1) names(position) <- names(x)[position]
  position
}

setMethod("which.min", "gpuarray", function(x) extreme_position(x, "which.min"))
setMethod("which.max", "gpuarray", function(x) extreme_position(x, "which.max"))

# A vector that has the same sum, product and extremes.
stand_in <- function(x) {
  if (!is_sparse(x)) {
    return(x)
  }
  x <- as_csr(x)
  if (length(x$values) < length(x)) concatenate(list(x$values, FALSE)) else x$values
}
