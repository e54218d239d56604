# Sums by group.

# A matrix whose row g has a 1 for each element of `groups` that is g.
membership <- function(groups, count, type) {
  order <- order_by(list(groups))
  entries <- list(rows = take(groups, order), columns = order, values = constant(1, type, length(groups)))
  compress(entries, c(count, length(groups)))
}

sum_by_group <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  if (!is.numeric(x) || length(x) == 0 || length(dim(x)) > 2) {
    return(NULL)
  }
  if (length(group) != NROW(x)) abort("incorrect length for 'group': ", length(group), " for ", shape_text(x))
  groups <- number_groups(group, check_flag(reorder))
  values <- as_matrix(if (check_flag(na.rm)) replace(x, is.na(x), 0L) else x)
  sums <- multiply_dense(membership(groups$numbers, length(groups$labels), real_type(x)), values)
  dimnames <- list(as.character(groups$labels), colnames(values))
  with_attributes(cast(sums, storage_type(x)), list(dim = c(length(groups$labels), ncol(values)), dimnames = dimnames))
}

number_groups <- function(group, sorted) {
  if (anyNA(group)) {
    warning("missing values for 'group'", call. = FALSE)
    group <- to_host(group)
  }
  if (!is_dense(group)) {
    labels <- if (sorted) sort(unique(group), na.last = TRUE) else unique(group)
    return(list(labels = labels, numbers = match(group, labels)))
  }
  group <- bare(group)
  firsts <- stored(distinct_rows(list(group)))
  lowest <- rank_complete(group, "min")
  numbers <- search_sorted(take(lowest, firsts), lowest)
  if (!sorted) numbers <- take(rank_complete(firsts, "first"), numbers)
  list(labels = host_vector(take(group, if (sorted) firsts else sort(firsts))), numbers = numbers)
}
