# The methods' vocabulary for the engine. These take host or device operands, ignore their
# attributes, and return new device vectors.

# The same values under a new handle, with no attributes.
bare <- function(x) .Call(C_bare, x)

cast <- function(x, type) .Call(C_cast, x, type)

as_real <- function(x) if (is.double(x)) x else cast(x, "double")

constant <- function(value, type, length) .Call(C_constant, value, type, length)

identity_matrix <- function(n, type) with_attributes(.Call(C_identity, n, type), list(dim = c(n, n)))

# Row number less column number, for each element of a matrix of this shape.
below_diagonal <- function(dim) .Call(C_below_diagonal, dim[[1]], dim[[2]])

# A matrix whose column j holds values[j] throughout.
by_column <- function(values, rows) .Call(C_by_column, values, rows)

# The leading block of a matrix.
corner <- function(x, dim) .Call(C_corner, x, dim[[1]], dim[[2]])

upper_triangle <- function(x) with_attributes(.Call(C_upper_triangle, x), shape_of(x))

all_finite <- function(x) reduce(map("is.finite", x), "all", last = FALSE) == 1

positions_to <- function(length) .Call(C_sequence, length)

# Applies an operator of src/math/operators.h.
map <- function(.name, ..., attributes = NULL) .Call(C_apply, .name, list(...), attributes)

# Applies a reducer of src/math/tally.h. See cm_r_reduce() for `last`.
reduce <- function(x, reducer, na_rm = FALSE, last = TRUE) .Call(C_reduce, x, reducer, na_rm, last)

reduce_lines <- function(x, reducer, shape, by_row, na_rm = FALSE, type = real_type(x)) {
  .Call(C_reduce_lines, x, reducer, na_rm, as.double(shape), by_row, type)
}

true_positions <- function(mask) .Call(C_which, mask)

# See cm_layout in src/graph/layout.h.
layout <- function(counts, steps, offset = 0, length = prod(counts), positions = list()) {
  list(counts = as.double(counts), steps = as.double(steps), offset = offset, length = length, positions = positions)
}

layout_at <- function(positions) layout(length(positions), 1, positions = list(positions))

select <- function(x, layout) .Call(C_select, x, layout)

assign_at <- function(x, layout, values) .Call(C_assign, x, layout, values)

# A matrix of `shape`, without its `dim`, that holds `values` in these rows and `fill` in the others.
spread_rows <- function(values, rows, shape, fill, type) {
  out <- constant(fill, type, prod(shape))
  places <- layout(c(length(rows), shape[[2]]), c(1, shape[[1]]), positions = list(rows, NULL))
  if (places$length > 0) assign_at(out, places, values) else out
}

take <- function(x, positions) select(x, layout_at(positions))

slice <- function(x, from, count, by = 1) .Call(C_slice, x, from, count, by)

# An empty `x` recycles to NA.
recycle <- function(x, length) .Call(C_recycle, x, length)

transpose <- function(x, rows) .Call(C_transpose, x, rows)

# Returns NULL unless each part is an operand or NULL.
concatenate <- function(parts) .Call(C_concatenate, parts)

# The distance in memory between neighbours along each dimension.
strides_of <- function(dim) cumprod(c(1, dim))[seq_along(dim)]

host_vector <- function(x) if (is_dense(x)) .Call(C_gather, x, FALSE, FALSE) else as.vector(x)

# Computes `x` now, so that it stops holding its operands and is not computed again.
stored <- function(x) .Call(C_store, x)

# The first position, from `from` up to `to`, at which the sorted table reaches each wanted value.
search_sorted <- function(table, wanted, from = NULL, to = NULL) .Call(C_search, table, wanted, from, to)

first_true <- function(mask) host_vector(take(true_positions(mask), 1))

column_totals <- function(x, dim, reducer = "sum", na_rm = FALSE) reduce_lines(x, reducer, dim, FALSE, na_rm, "double")

is_zero <- function(x) x == 0 & !is.na(x)

# `f` of each element of `down` with each of `across`, as a matrix without its `dim`.
each_with_each <- function(f, down, across) {
  f(recycle(down, as.double(length(down)) * length(across)), by_column(across, length(down)))
}

is_nonzero <- function(values) map("|", map("!=", values, 0), map("is.na", values))

upload <- function(x, type) .Call(C_create, x, type)

free_handle <- function(x) .Call(C_free, x)

is_same_object <- function(x, y) .Call(C_is_same_object, x, y)

# As cumsum() and its kin.
accumulate <- function(x, reducer) .Call(C_scan, x, reducer)

# Both are stable, and put missing values last.
sort_values <- function(x, decreasing) .Call(C_sort, x, decreasing)

order_values <- function(x, decreasing) .Call(C_order, x, decreasing)

# Free of overflow and underflow.
euclidean_norm <- function(x) .Call(C_norm2, x)

dot_product <- function(x, y) .Call(C_dot, x, y)

# Of absolute values.
largest_line_sum <- function(x, by_row) .Call(C_largest_line_sum, x, by_row)

column_sizes <- function(x) .Call(C_column_sizes, x)

# With no `y`, the lower triangle for `x` with itself.
distances <- function(metric, x, y = NULL) .Call(C_distances, metric, x, y)

# Runs a sampler of src/math/samplers.h, from the two words of a key and the four of a counter.
sample_from <- function(sampler, n, parameters, key, counter, type) {
  .Call(C_sample, sampler, n, parameters, list(key = key, counter = counter), type)
}

# The `extent`, the `widths` and the labels of cbind() or rbind(), for parts that may be sparse.
binding_plan <- function(parts, as_rows) .Call(C_binding_plan, parts, as_rows)

# As `[`, `[[` and `[<-`, with the axes of resolve_subscripts(). These three keep the attributes that base R does.
extract_axes <- function(x, axes, drop) .Call(C_extract, x, axes, TRUE, drop)

element_at_axes <- function(x, axes) .Call(C_element, x, axes, TRUE)

replace_at_axes <- function(x, axes, value) .Call(C_replace, x, axes, TRUE, value)

# As cbind() or rbind(), with only the tags as labels. Returns NULL unless each part is an operand or NULL.
bind_parts <- function(parts, as_rows) .Call(C_bind, parts, NULL, 0, as_rows)
