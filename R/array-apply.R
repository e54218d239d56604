# apply() with a function that is one of the engine's reductions.

apply_to_margin <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  name <- reducer_name(FUN)
  if (is.null(name) || !is_matrix_margin(X, MARGIN) || !isTRUE(simplify) || !is_only_na_rm(...)) {
    return(NULL)
  }
  out <- apply_reducer(X, name, MARGIN == 1, ...length() == 1 && ..1)
  with_attributes(out, list(names = dimnames(X)[[MARGIN]]))
}

is_matrix_margin <- function(x, margin) {
  is.matrix(x) && length(x) > 0 && is_number(margin) && margin %in% 1:2
}

is_only_na_rm <- function(...) ...length() == 0 || identical(...names(), "na.rm") && is_flag(..1)

reducer_name <- function(fun) {
  if (is.primitive(fun)) {
    return(Find(function(name) identical(fun, baseenv()[[name]]), c("max", "min", "sum")))
  }
  for (name in c("mean", "sd", "var")) {
    if (is_version_of(fun, name)) {
      return(name)
    }
  }
}

apply_reducer <- function(x, name, by_row, na_rm) {
  if (name %in% c("var", "sd")) {
    out <- variance_in_range(x, function(values) reduce_lines(values, "var", dim(x), by_row, na_rm))
    return(if (name == "sd") map("sqrt", out) else out)
  }
  out <- reduce_lines(x, name, dim(x), by_row, na_rm)
  whole <- !is.double(x) && name %in% c("sum", "min", "max") &&
    reduce(map("abs", out), "max", na_rm = TRUE) <= .Machine$integer.max
  if (whole) cast(out, "integer") else out
}
