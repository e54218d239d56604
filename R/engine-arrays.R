# The methods' vocabulary for the engine. These take host or device operands, ignore their
# attributes, and return new device vectors.

is_dense <- function(x) inherits(x, "gpuarray") && (is.double(x) || is.integer(x) || is.logical(x))

storage_type <- function(x) {
  if (is.list(x) && is_sparse(x)) x <- sparse_values(x)
  if (.Call(C_is_single, x)) "single" else typeof(x)
}

# The type of a result that need not be a whole number.
real_type <- function(x) if (storage_type(x) == "single") "single" else "double"

# The type in which a system is solved.
solution_type <- function(a, b) if (real_type(a) == "single" && storage_type(b) != "double") "single" else "double"

index_type <- function(extent) if (extent > .Machine$integer.max) "double" else "integer"

as_count <- function(x) as.vector(x, index_type(x))

# Whether the engine can take all of these: plain numbers, on the host or the device.
are_operands <- function(...) .Call(C_are_operands, list(...))

all_operands <- function(values) .Call(C_are_operands, values)

any_on_device <- function(...) .Call(C_any_has_class, list(...))

# Only for a result of the engine that nothing else refers to yet.
with_attributes <- function(fresh, attributes) .Call(C_set_attributes, fresh, attributes)

cast <- function(x, type = NULL) .Call(C_cast, x, type)

as_real <- function(x) if (is.double(x)) x else cast(x, "double")

relabel <- function(x, attributes) with_attributes(cast(x), attributes)

# An in-place write to `x` would reach `x` itself, returned as a result, but not this.
copy_of <- function(x) relabel(x, attributes(x))

shape_attributes <- c("dim", "dimnames", "names")

shape_of <- function(x) attributes(x)[intersect(shape_attributes, names(attributes(x)))]

all_but_shape <- function(x) attributes(x)[setdiff(names(attributes(x)), shape_attributes)]

extents_of <- function(x) if (is.null(dim(x))) length(x) else dim(x)

constant <- function(value, type, length) .Call(C_constant, value, type, length)

identity_matrix <- function(n, type) with_attributes(.Call(C_identity, n, type), list(dim = c(n, n)))

# Row number less column number, for each element of a matrix of this shape.
below_diagonal <- function(dim) {
  map("-", recycle(positions_to(dim[[1]]), prod(dim)), by_column(positions_to(dim[[2]]), dim[[1]]))
}

# A matrix whose column j holds values[j] throughout.
by_column <- function(values, rows) select(values, layout(c(rows, length(values)), 0:1))

# The leading block of a matrix.
corner <- function(x, dim) with_attributes(select(x, layout(dim, c(1, NROW(x)))), list(dim = dim))

upper_triangle <- function(x) map("ifelse", below_diagonal(dim(x)) > 0, 0, x, attributes = shape_of(x))

all_finite <- function(x) reduce(map("is.finite", x), "all", last = FALSE) == 1

positions_to <- function(length) .Call(C_sequence, length)

# Applies an operator of src/math/operators.h.
map <- function(operator, ..., attributes = NULL) .Call(C_apply, operator, list(...), attributes)

# Applies a reducer of src/math/tally.h. See cm_r_reduce() for `last`.
reduce <- function(x, reducer, na_rm = FALSE, last = TRUE) .Call(C_reduce, x, reducer, na_rm, last)

reduce_lines <- function(x, reducer, shape, by_row, na_rm = FALSE, type = real_type(x)) {
  .Call(C_reduce_lines, x, reducer, na_rm, as.double(shape), by_row, type)
}

true_positions <- function(mask) .Call(C_which, mask)

# See cm_layout in src/graph/layout.h.
layout <- function(counts, steps, offset = 0, length = prod(counts), positions = list()) {
  list(offset, length, as.double(counts), as.double(steps), positions)
}

layout_length <- function(layout) layout[[2]]

layout_at <- function(positions) layout(length(positions), 1, positions = list(positions))

select <- function(x, layout, store = FALSE) .Call(C_select, x, layout, store)

assign_at <- function(x, layout, values) .Call(C_assign, x, layout, values)

# A matrix of `shape`, without its `dim`, that holds `values` in these rows and `fill` in the others.
spread_rows <- function(values, rows, shape, fill, type) {
  out <- constant(fill, type, prod(shape))
  places <- layout(c(length(rows), shape[[2]]), c(1, shape[[1]]), positions = list(rows, NULL))
  if (layout_length(places) > 0) assign_at(out, places, values) else out
}

take <- function(x, positions) select(x, layout_at(positions))

slice <- function(x, from, count, by = 1) select(x, layout(count, by, from - 1))

recycle <- function(x, length) {
  if (length(x) == 0) {
    return(constant(NA, storage_type(x), length))
  }
  select(x, layout(length(x), 1, length = length))
}

transpose <- function(x, rows) .Call(C_transpose, x, rows)

concatenate <- function(parts) .Call(C_bind, parts, as.double(lengths(parts)), 1, FALSE)

# The distance in memory between neighbours along each dimension.
strides_of <- function(dim) cumprod(c(1, dim))[seq_along(dim)]

host_vector <- function(x) if (is_dense(x)) .Call(C_gather, x, FALSE, FALSE) else as.vector(x)
