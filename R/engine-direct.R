# The short ways to C, for calls whose R code would cost far more than the work.

# The methods of these names start with this code, which has the arguments of the row's `formals`. If it
# yields NULL, as it does for any but the common forms, the row runs as usual.
first_attempts <- alist(
  Ops = if (missing(e2)) .Call(C_unary_operator, .Generic, e1) else .Call(C_operator, .Generic, e1, e2),
  Math = if (...length() == 0) .Call(C_math, .Generic, x),
  "%*%" = if (inherits(x, "gpuarray")) .Call(C_product, x, y, FALSE, FALSE),
  "[" = .Call(C_extract, x, .External2(C_subscripts, omitted), FALSE, drop),
  "[[" = if (missing(exact)) .Call(C_element, x, .External2(C_subscripts, omitted), FALSE),
  "[<-" = if (!missing(value)) .Call(C_replace, x, .External2(C_subscripts, omitted), FALSE, value),
  "[[<-" = if (!missing(value)) .Call(C_replace_element, x, .External2(C_subscripts, omitted), value),
  Summary = if (...length() == 1) .Call(C_summary, .Generic, ..1, na.rm),
  is.na = .Call(C_test_elements, "is.na", x),
  is.nan = .Call(C_test_elements, "is.nan", x),
  is.finite = .Call(C_test_elements, "is.finite", x),
  is.infinite = .Call(C_test_elements, "is.infinite", x),
  "dim<-" = .Call(C_reshape, x, value),
  t = .Call(C_t, x),
  mean = if (...length() == 0 && are_operands(x)) reduce(x, "mean"),
  as.matrix = if ((n <- unshaped_length(x)) > 0) relabel(x, list(dim = c(check_extent(n, "length"), 1))),
  rev = if ((n <- unshaped_length(x)) > 0) slice(x, n, n, -1),
  diff = if (...length() == 0 && (n <- unshaped_length(x)) > 1) map("-", slice(x, 2, n - 1), slice(x, 1, n - 1)),
  c = .Call(C_combine, list(...)),
  cbind = if (missing(deparse.level)) {
    .Call(C_bind, list(...), substitute(list(...)), parent.frame()$deparse.level, FALSE)
  },
  rbind = if (missing(deparse.level)) {
    .Call(C_bind, list(...), substitute(list(...)), parent.frame()$deparse.level, TRUE)
  }
)

# The rest are implementations for the method table, or parts of them.

# The length of plain numbers that have no names and no `dim`, and otherwise 0.
unshaped_length <- function(x) .Call(C_unshaped_length, x)

# NULL unless `fun` is an arithmetic operator, and both are such numbers.
outer_arithmetic <- function(x, y, fun) .Call(C_outer, x, y, fun)

unary_operator <- function(.name, e1) .Call(C_unary_operator, .name, e1)

test_elements <- function(.name, x) .Call(C_test_elements, .name, x)

summarise_array <- function(name, x, na_rm) .Call(C_summary, name, x, na_rm)

reshaped <- function(x, dim) .Call(C_reshape, x, dim)

drop_extents <- function(x) .Call(C_drop, x)

reduce_margin <- function(.name, x, na.rm = FALSE, dims = 1, ...) .Call(C_reduce_margin, .name, x, na.rm, dims)

parallel_extreme <- function(.name, ..., na.rm = FALSE) .Call(C_parallel_extreme, .name, list(...), na.rm)

multiply_matrices <- function(x, y) .Call(C_product, x, y, FALSE, FALSE)

# Base R evaluates a branch only if the test takes it, and the type of the result follows.
choose_elements <- function(test, yes, no) {
  share <- .Call(C_share_true, test)
  known <- !is.nan(share)
  .Call(C_ifelse, test, if (known && share > 0) yes else NA, if (known && share < 1) no else NA)
}

sweep_margin <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  out <- if (...length() == 0) .Call(C_sweep, x, MARGIN, STATS, FUN)
  if (is.null(out)) sweep_generally(x, MARGIN, STATS, pair_function(FUN = match.fun(FUN), ...), check.margin) else out
}

# Stands for an empty subscript, as in x[, 1].
omitted <- structure(list(), class = "cudamatrix_omitted")

subscripts_of <- function(...) .External2(C_subscripts, omitted)
