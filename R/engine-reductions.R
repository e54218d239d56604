# The engine's reductions, scans, sorts and searches.

# Applies a reducer of src/math/tally.h. A pass that is not the `last` of one R function does not count as
# a use of `x`.
reduce <- function(x, reducer, na_rm = FALSE, last = TRUE) .Call(C_reduce, x, reducer, na_rm, last)

reduce_lines <- function(x, reducer, shape, by_row, na_rm = FALSE, type = real_type(x)) {
  .Call(C_reduce_lines, x, reducer, na_rm, as.double(shape), by_row, type)
}

column_totals <- function(x, dim, reducer = "sum", na_rm = FALSE) reduce_lines(x, reducer, dim, FALSE, na_rm, "double")

column_sizes <- function(x) .Call(C_column_sizes, x)

all_finite <- function(x) reduce(map("is.finite", x), "all", last = FALSE) == 1

# Free of overflow and underflow.
euclidean_norm <- function(x) .Call(C_norm2, x)

dot_product <- function(x, y) .Call(C_dot, x, y)

# Of absolute values.
largest_line_sum <- function(x, by_row) .Call(C_largest_line_sum, x, by_row)

# With no `y`, the lower triangle for `x` with itself.
distances <- function(metric, x, y = NULL) .Call(C_distances, metric, x, y)

true_positions <- function(mask) .Call(C_which, mask)

first_true <- function(mask) host_vector(take(true_positions(mask), 1))

# A list of those `positions`, with NA for each NA, and whether it `has_na`.
mask_positions <- function(mask) .Call(C_mask_positions, mask)

without_missing <- function(x) .Call(C_without_missing, x)

# Stable, and without the missing values.
sort_values <- function(x, decreasing = FALSE) .Call(C_sort, x, decreasing)

# Stable, with the missing values last.
order_values <- function(x, decreasing) .Call(C_order, x, decreasing)

# Sorts rows by their `group`, of which none is missing. See cm_groups in src/graph/order.h for the result.
group_rows <- function(group) .Call(C_group_rows, group)

# The values that these increasing ranks would have, with the missing values last. NULL for too many ranks.
select_ranks <- function(x, ranks) .Call(C_order_statistics, x, as.double(ranks))

# A matrix of doubles, without its `dim`. `groups` is from group_rows().
group_sums <- function(x, groups, na_rm = FALSE) .Call(C_group_sums, x, groups$order, groups$starts, na_rm)

# The first position, from `from` up to `to`, at which the sorted table reaches each wanted value.
search_sorted <- function(table, wanted, from = NULL, to = NULL) .Call(C_search, table, wanted, from, to)
