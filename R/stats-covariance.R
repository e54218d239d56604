# Covariance and correlation.

variance <- function(x, y = NULL, na.rm = FALSE, use) {
  if (are_operands(x) && !is.matrix(x) && is.null(y) && missing(use)) {
    return(variance_of(x, check_flag(na.rm)))
  }
  association("var", x, y, if (!missing(use)) use else if (check_flag(na.rm)) "na.or.complete" else "everything")
}

association <- function(.name, x, y = NULL, use = "everything", method = "pearson") {
  method <- check_choice(method, c("pearson", "kendall", "spearman"))
  rules <- c("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")
  rule <- rules[pmatch(use, rules)]
  if (length(rule) != 1 || is.na(rule)) abort("invalid 'use' argument: it must be one of ", toString(rules))
  given <- lapply(without_null(list(x, y)), function(x) if (is.data.frame(x)) check_operand(x) else x)
  spearman <- identical(method, "spearman")
  if (!is_device_association(.name, given, rule, method)) {
    return(NULL)
  }
  data <- lapply(given, function(x) as_matrix(real_operand(x)))
  if (nrow(data[[1]]) != nrow(data[[length(data)]])) {
    abort("incompatible dimensions: 'x' is ", shape_text(x), " and 'y' is ", shape_text(y))
  }
  out <- associate(data, rule, spearman, correlating = .name == "cor")
  if (!any(vapply(given, is.matrix, NA))) {
    return(host_vector(out))
  }
  sides <- data[c(1, length(data))]
  type <- do.call(real_type, data)
  dimnames <- dimnames_if_any(colnames(sides[[1]]), colnames(sides[[2]]))
  with_attributes(stored(cast(out, type)), list(dim = vapply(sides, ncol, 1L), dimnames = dimnames))
}

# Kendall's method is left to stats, and so are the calls for which stats has an error of its own.
is_device_association <- function(name, given, rule, method) {
  refused <- length(given) == 1 && !is.matrix(given[[1]]) && name != "var" ||
    name == "cov" && rule == "pairwise.complete.obs" && method == "spearman"
  all_operands(given) && all(lengths(given) > 0) && !refused && !identical(method, "kendall")
}

# `data` holds one matrix or two.
associate <- function(data, rule, spearman, correlating) {
  if (rule != "everything" && any(vapply(data, anyNA, NA))) {
    if (rule == "all.obs") abort("missing observations in cov/cor")
    if (rule == "pairwise.complete.obs") {
      return(associate_pairwise(data, spearman, correlating))
    }
    complete <- true_positions(Reduce(`+`, lapply(data, function(x) rowSums(is.na(x)))) == 0)
    if (length(complete) == 0 && rule == "complete.obs") abort("no complete element pairs")
    data <- lapply(data, function(x) `rownames<-`(x, NULL)[complete, , drop = FALSE])
  }
  if (nrow(data[[1]]) < 2) {
    return(constant(NA, "double", as.double(ncol(data[[1]])) * ncol(data[[length(data)]])))
  }
  associate_columns(if (spearman) lapply(data, column_ranks) else data, correlating, rule == "pairwise.complete.obs")
}

# Deferred, and in double precision.
deviations_from <- function(x, means = column_totals(x, dim(x), "mean", na_rm = TRUE)) {
  map("-", x, by_column(means, nrow(x)))
}

# Casts only where the type changes. A cast to the same type is a second handle, which would keep the memory
# alive after the caller has freed the first.
centred <- function(x, means) {
  out <- deviations_from(x, means)
  with_attributes(stored(if (real_type(x) == "single") cast(out, "single") else out), list(dim = dim(x)))
}

# Until it is freed, the deferred square keeps the memory of `x` alive.
column_squares <- function(x) {
  squares <- x^2
  on.exit(freegpu(squares))
  column_totals(squares, dim(x))
}

# If the sums may have left the range of their type, it starts again with scaled columns in double.
associate_columns <- function(data, correlating, pairwise) {
  out <- associate_directly(data, correlating, pairwise)
  if (!out$in_range && !all(vapply(data, has_safe_columns, NA))) {
    scales <- lapply(data, column_scales)
    out <- associate_directly(Map(scale_columns, data, scales), correlating, pairwise)
    if (!correlating) out$values <- unscale_products(bare(out$values), scales[[1]], scales[[length(data)]])
  }
  if (correlating) warn_if_flat(out$flat)
  out$values
}

has_safe_columns <- function(x) real_type(x) == "double" && all(needs_no_scale(x))

unscale_products <- function(products, down, across) {
  each_with_each(function(first, second) divide_by_both(products, first, second), down, across)
}

# x / (first * second), with no overflow on the way. If one scale is large and the other small, their product
# is safe. If both are large or both small it is not, so they divide one after the other.
divide_by_both <- function(x, first, second) {
  map("ifelse", (first > 1) == (second > 1), x / first / second, x / (first * second))
}

associate_directly <- function(data, correlating, pairwise) {
  last <- length(data)
  means <- lapply(data, function(x) column_totals(x, dim(x), "mean"))
  deviations <- lapply(seq_len(last), function(k) centred(data[[k]], means[[k]]))
  # Left to the collector, these would make the next call take new memory.
  on.exit(lapply(deviations, freegpu))
  products <- crossprod(deviations[[1]], deviations[[last]])
  find_missing <- function() lapply(data, function(x) column_totals(is.na(x), dim(x)) > 0)
  if (!correlating) {
    return(covariances_from(products, nrow(data[[1]]), find_missing))
  }
  squares <- if (last == 1) list(diagonal_of(products, FALSE)) else lapply(deviations, column_squares)
  correlations_from(products, squares, find_missing, pairwise)
}

# For each pair of columns, whether either is marked. `marks` has a vector for each of one or two matrices.
either_marked <- function(marks) each_with_each(`|`, marks[[1]], marks[[length(marks)]])

# In these two, `find_missing()` marks the columns that have a missing value. Ordinary sums show that none has.
covariances_from <- function(products, count, find_missing) {
  values <- products / (count - 1)
  if (all(is.finite(range(products)))) {
    return(list(values = values, in_range = TRUE))
  }
  undefined <- stored(either_marked(find_missing()))
  list(values = map("ifelse", undefined, NA, values), in_range = all(undefined | is.finite(products)))
}

correlations_from <- function(products, squares, find_missing, pairwise) {
  limits <- if (real_type(products) == "single") c(1e-25, 1e35) else c(1e-280, 1e300)
  is_in_range <- function(sums) sums > limits[[1]] & sums < limits[[2]]
  spread <- lapply(squares, function(x) stored(sqrt(x)))
  out <- list(in_range = isTRUE(all(is_in_range(do.call(range, squares)))), flat = FALSE)
  undefined <- FALSE
  if (!out$in_range) {
    marks <- find_missing()
    flat <- lapply(spread, is_zero)
    undefined <- either_marked(Map(function(marked, flat) stored(marked | flat), marks, flat))
    out$in_range <- isTRUE(all(concatenate(marks) | is_in_range(concatenate(squares))))
    out$flat <- concatenate(flat)
  }
  out$values <- correlation_of(products, each_with_each(`*`, spread[[1]], spread[[length(spread)]]), undefined)
  if (length(squares) == 1) {
    # Only the pairwise rule leaves a column's correlation with itself undefined.
    diagonal <- diagonal_layout(dim(products))
    out$values <- assign_at(out$values, diagonal, if (pairwise) sign(select(out$values, diagonal)) else 1)
  }
  out
}

correlation_of <- function(products, spreads, undefined) {
  map("ifelse", undefined, NA, map("pmax", map("pmin", map("/", products, spreads), 1), -1))
}

warn_if_flat <- function(flat) if (any(flat)) warning("the standard deviation is zero", call. = FALSE)

# Average ranks within each column, and NA for what is missing.
column_ranks <- function(x) {
  column <- by_column(positions_to(ncol(x)), nrow(x))
  ranks <- rank_complete(bare(x), "average", column) - (column - 1) * nrow(x)
  map("ifelse", is.na(x), NA, ranks, attributes = list(dim = dim(x)))
}

covariance_to_correlation <- function(V) {
  dim <- dim(V)
  if (is.logical(V) || length(dim) != 2 || dim[[1]] != dim[[2]]) {
    return(NULL)
  }
  scales <- stored(map("sqrt", map("/", 1, diagonal_elements(V, dim))))
  scaled <- map("*", map("*", scales, V), by_column(scales, dim[[1]]))
  out <- stored(map("ifelse", below_diagonal(dim), scaled, 1, attributes = attributes(V)))
  if (!all_finite(scales)) {
    warning("diag(V) had non-positive or NA entries; the non-finite result may be dubious", call. = FALSE)
  }
  out
}
