# Reductions of a whole array. Their results are ordinary R values.

summarise_arrays <- function(.name, ..., na.rm = FALSE) {
  if (!is_flag(na.rm)) {
    return(NULL)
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
  out <- summarise_array(name, if (finite) map("ifelse", map("is.finite", x), x, NA) else x, na_rm)
  if (is.null(out)) vector(typeof(x)) else out
}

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
  if (is.na(position)) {
    return(as.vector(NULL, index_type(length(x))))
  }
  `names<-`(as.vector(position, index_type(length(x))), attr(x, "names", TRUE)[position])
}
