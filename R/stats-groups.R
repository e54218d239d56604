# Sums by group.

sum_by_group <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  extents <- extents_of(x)
  if (is.logical(x) || any(extents == 0) || length(extents) > 2 || extents[[1]] >= .Machine$integer.max) {
    return(NULL)
  }
  if (length(group) != extents[[1]]) abort("incorrect length for 'group': ", length(group), " for ", shape_text(x))
  groups <- labelled_groups(group)
  labels <- groups$labels
  shape <- c(length(labels), prod(extents[-1]))
  sums <- cast(group_sums(x, groups, check_flag(na.rm)), storage_type(x))
  if (!check_flag(reorder)) {
    as_met <- order(host_vector(groups$first))
    sums <- bare(with_attributes(sums, list(dim = shape))[as_met, , drop = FALSE])
    labels <- labels[as_met]
  }
  columns <- if (length(extents) == 2) dimnames(x)[[2]]
  with_attributes(sums, list(dim = shape, dimnames = list(as.character(labels), columns)))
}

# As group_rows(), for any kind of group, and with their sorted `labels`.
labelled_groups <- function(group) {
  if (anyNA(group)) {
    warning("missing values for 'group'", call. = FALSE)
    group <- to_host(group)
  }
  if (is_dense(group)) {
    groups <- group_rows(group)
    return(c(groups, list(labels = host_vector(take(group, groups$first)))))
  }
  labels <- sort(unique(group), na.last = TRUE)
  c(group_rows(match(group, labels)), list(labels = labels))
}
