# Sums by group.

# Sorts the rows by their `group`, a device vector with none missing. Returns their `order`, the positions
# in it at which each group `starts` and the last ends, and the `first` row of each.
group_rows <- function(group) {
  sorted <- order_with_keys(group)
  changes <- differs_from_next(sorted$keys)
  # The smallest integer's key is NA, which differs from all but itself.
  if (is.integer(sorted$keys)) changes <- changes & !is.na(slice(sorted$keys, 2, length(changes)))
  starts <- true_positions(concatenate(list(TRUE, changes, TRUE)))
  list(order = sorted$order, starts = starts, first = take(sorted$order, slice(starts, 1, length(starts) - 1)))
}

sum_by_group <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  if (!is.numeric(x) || length(x) == 0 || length(dim(x)) > 2 || NROW(x) >= .Machine$integer.max) {
    return(NULL)
  }
  if (length(group) != NROW(x)) abort("incorrect length for 'group': ", length(group), " for ", shape_text(x))
  groups <- labelled_groups(group)
  labels <- groups$labels
  shape <- c(length(labels), NCOL(x))
  sums <- with_attributes(cast(group_sums(x, groups, check_flag(na.rm)), storage_type(x)), list(dim = shape))
  if (!check_flag(reorder)) {
    as_met <- order(host_vector(groups$first))
    sums <- sums[as_met, , drop = FALSE]
    labels <- labels[as_met]
  }
  with_attributes(bare(sums), list(dim = shape, dimnames = list(as.character(labels), if (is.matrix(x)) colnames(x))))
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
