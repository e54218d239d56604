# Reductions of a whole array. Their results are ordinary R values.

summarise_arrays <- function(.name, ..., na.rm = FALSE) {
  if (!is_flag(na.rm)) {
    return(NULL)
  }
  alone <- if (...length() == 1) summary_of(..1, .name, na.rm, FALSE)
  if (length(alone) > 0) {
    return(alone)
  }
  arguments <- list(...)
  finite <- .name == "range" && isTRUE(arguments[["finite"]])
  summaries <- lapply(arguments, summary_of, .name, na.rm || finite, finite)
  do.call(.name, c(summaries, na.rm = na.rm && !.name %in% c("sum", "prod")))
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

has_missing <- function(x, recursive = FALSE) is.na(reduce(x, "max", last = FALSE))

mean_of <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!is_number(trim) || is.na(trim)) {
    return(NULL)
  }
  if (trim <= 0 || length(x) == 0) {
    return(reduce(x, "mean", isTRUE(na.rm)))
  }
  if (trim >= 0.5) {
    return(median(x, isTRUE(na.rm)))
  }
  sorted <- sort_values(x)
  if (length(sorted) < length(x) && !isTRUE(na.rm)) {
    return(NA_real_)
  }
  cut <- floor(length(sorted) * trim)
  reduce(slice(sorted, cut + 1, length(sorted) - 2 * cut), "mean")
}

standard_deviation <- function(x, na.rm = FALSE) sqrt(variance_of(x, check_flag(na.rm)))

extreme_position <- function(.name, x) {
  position <- reduce(x, .name, na_rm = TRUE)
  position <- as.vector(position[!is.na(position)], index_type(length(x)))
  if (length(position) == 1) names(position) <- names(x)[position]
  position
}
