# Reductions along rows and columns.

#' @exportMethod rowSums colSums rowMeans colMeans apply
NULL

reduce_margin <- function(name, x, na_rm, dims) {
  if (!are_operands(x)) {
    return(on_host(name, x, na_rm, dims))
  }
  extents <- dim(x)
  if (length(extents) < 2) abort("'x' must be an array of at least two dimensions")
  if (!is_count(dims, length(extents) - 1) || dims < 1) {
    abort("invalid 'dims' for an array of ", shape_text(x))
  }
  by_row <- startsWith(name, "row")
  leading <- seq_len(dims)
  kept <- if (by_row) leading else -leading
  out <- reduce_lines(
    x, if (endsWith(name, "Sums")) "sum" else "mean",
    c(prod(extents[leading]), prod(extents[-leading])), by_row, check_flag(na_rm, "na.rm")
  )
  if (length(extents[kept]) > 1) {
    return(with_attributes(out, list(dim = extents[kept], dimnames = dimnames(x)[kept])))
  }
  with_attributes(out, list(names = dimnames(x)[kept][[1]]))
}

margin_method <- function(name, reducer = reduce_margin) {
  force(name)
  function(x, na.rm = FALSE, dims = 1, ...) reducer(name, x, na.rm, dims)
}

setMethod("rowSums", "gpuarray", margin_method("rowSums"))
setMethod("colSums", "gpuarray", margin_method("colSums"))
setMethod("rowMeans", "gpuarray", margin_method("rowMeans"))
setMethod("colMeans", "gpuarray", margin_method("colMeans"))

setMethod("apply", "gpuarray", function(X, MARGIN, FUN, ..., simplify = TRUE) {
  FUN <- match.fun(FUN)
  name <- reducer_name(FUN)
  if (is.null(name) || !is_matrix_margin(X, MARGIN) || !isTRUE(simplify) || !is_only_na_rm(...)) {
    return(base::apply(to_host(X), MARGIN, FUN, ..., simplify = simplify))
  }
  out <- apply_reducer(X, name, MARGIN == 1, ...length() == 1 && ..1)
  with_attributes(out, list(names = dimnames(X)[[MARGIN]]))
})

is_matrix_margin <- function(x, margin) {
  are_operands(x) && is.matrix(x) && length(x) > 0 && is_number(margin) && margin %in% 1:2
}

is_only_na_rm <- function(...) ...length() == 0 || identical(...names(), "na.rm") && is_flag(..1)

reducer_name <- function(fun) {
  known <- list(sum = sum, mean = mean, min = min, max = max, var = stats::var, sd = stats::sd)
  # An S4 generic made from one of these, by us or by Matrix, does the same on a plain vector.
  if (methods::is(fun, "standardGeneric") && fun@package %in% c("base", "stats")) {
    fun <- get0(fun@generic, asNamespace(fun@package))
  }
  found <- Position(function(candidate) identical(candidate, fun), known)
  if (!is.na(found)) names(known)[[found]]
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

# R takes this name for a method of max(), as it does base R's. R CMD check then wants the dots and the
# registration, which an S4 generic could not have.
#' @rdname pmin
#' @usage NULL
#' @rawNamespace export(max.col)
#' @rawNamespace S3method(max, col)
max.col <- function(m, ties.method = c("random", "first", "last"), ...) {
  if (!is_dense(m) || !are_operands(m) || ...length() > 0) {
    return(base::max.col(to_host(m), ties.method, ...))
  }
  ties.method <- match.arg(ties.method)
  m <- as_matrix(m)
  reducer <- if (ties.method == "last") "which.max last" else "which.max"
  best <- reduce_lines(m, reducer, dim(m), TRUE, type = "integer")
  if (ties.method == "random" && length(m) > 0) break_ties_at_random(m, best) else best
}

# As in base R, entries tie when within 1e-5 of the largest finite magnitude in their row.
break_ties_at_random <- function(m, best) {
  by_row <- function(x, reducer) reduce_lines(x, reducer, dim(m), TRUE, type = "double")
  values <- cast(m, "double")
  tolerance <- 1e-5 * by_row(map("ifelse", is.finite(values), abs(values), 0), "max")
  tied <- map("&", values >= by_row(values, "max") - tolerance, !is.na(best))
  counts <- by_row(tied, "sum")
  if (max(counts) <= 1) {
    return(best)
  }
  chosen <- cumsum(counts) - counts + ceiling(counts * stats::runif(nrow(m)))
  position <- take(true_positions(transpose(tied, nrow(m))), chosen)
  cast(map("ifelse", is.na(best), NA, (position - 1) %% ncol(m) + 1), "integer")
}
