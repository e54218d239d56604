# The engine's ways to pick, repeat, replace and join elements. As in R/engine-arrays.R, a result is a bare
# device vector unless a comment says otherwise.

# See cm_layout in src/graph/layout.h.
layout <- function(counts, steps, offset = 0, length = prod(counts), positions = list()) {
  list(counts = as.double(counts), steps = as.double(steps), offset = offset, length = length, positions = positions)
}

layout_at <- function(positions) layout(length(positions), 1, positions = list(positions))

# The distance in memory between neighbours along each dimension.
strides_of <- function(dim) cumprod(c(1, dim))[seq_along(dim)]

select <- function(x, layout) .Call(C_select, x, layout)

take <- function(x, positions) select(x, layout_at(positions))

slice <- function(x, from, count, by = 1) .Call(C_slice, x, from, count, by)

# An empty `x` recycles to NA.
recycle <- function(x, length) .Call(C_recycle, x, length)

transpose <- function(x, rows) .Call(C_transpose, x, rows)

# A matrix whose column j holds values[j] throughout.
by_column <- function(values, rows) .Call(C_by_column, values, rows)

# The leading block of a matrix, with its `dim`.
corner <- function(x, dim) .Call(C_corner, x, dim[[1]], dim[[2]])

# Row number less column number, for each element of a matrix of this shape.
below_diagonal <- function(dim) .Call(C_below_diagonal, dim[[1]], dim[[2]])

# With the shape of `x`.
upper_triangle <- function(x) with_attributes(.Call(C_upper_triangle, x), shape_of(x))

# `f` of each element of `down` with each of `across`, as a matrix without its `dim`.
each_with_each <- function(f, down, across) {
  f(recycle(down, as.double(length(down)) * length(across)), by_column(across, length(down)))
}

assign_at <- function(x, layout, values) .Call(C_assign, x, layout, values)

# A matrix of `shape`, without its `dim`, that holds `values` in these rows and `fill` in the others.
spread_rows <- function(values, rows, shape, fill, type) {
  out <- constant(fill, type, prod(shape))
  places <- layout(c(length(rows), shape[[2]]), c(1, shape[[1]]), positions = list(rows, NULL))
  if (places$length > 0) assign_at(out, places, values) else out
}

# Returns NULL unless each part is an operand or NULL.
concatenate <- function(parts) .Call(C_concatenate, parts)

# As `[`, `[[` and `[<-`, with the axes of resolve_subscripts(). These three keep the attributes
# that base R does. The last returns NULL if it cannot tell which of repeated positions is the last.
extract_axes <- function(x, axes, drop) .Call(C_extract, x, axes, TRUE, drop)

element_at_axes <- function(x, axes) .Call(C_element, x, axes, TRUE)

replace_at_axes <- function(x, axes, value) .Call(C_replace, x, axes, TRUE, value)

# As cbind() or rbind(), with only the tags as labels. Returns NULL unless each part is an operand or NULL.
bind_parts <- function(parts, as_rows) .Call(C_bind, parts, NULL, 0, as_rows)

# The `extent`, the `widths` and the labels of cbind() or rbind(), for parts that may be sparse.
binding_plan <- function(parts, as_rows) .Call(C_binding_plan, parts, as_rows)
