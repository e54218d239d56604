# Turns one subscript into an axis: `count` elements, either a run that starts at `from` or the
# given `positions`, which are positive or NA and live on the host or the device.
#
# An axis also knows the `largest` position, whether it `has_na`, and whether the positions are
# known to be `distinct`. src/r/axes.c resolves the plain subscripts itself, and reads these axes for the rest.

# From this extent on, the device resolves host subscripts whose answer is as long as the extent.
device_subscript_extent <- 1e5

run_axis <- function(from, count) {
  list(count = count, from = from, largest = from + count - 1, has_na = FALSE, distinct = TRUE)
}

positions_axis <- function(positions, largest, has_na, distinct) {
  list(
    count = length(positions), from = 1, positions = positions, largest = largest,
    has_na = has_na, distinct = distinct
  )
}

# `strict`: the subscript belongs to a matrix or an array, and may not reach beyond it.
resolve_subscript <- function(i, extent, labels, strict) {
  if (inherits(i, "cudamatrix_omitted")) {
    return(run_axis(1, extent))
  }
  if (strict && is.logical(i) && length(i) > extent) {
    abort("(subscript) logical subscript too long: ", length(i), " for an extent of ", extent)
  }
  axis <- if (is_dense(i)) device_axis(bare(i), extent) else host_axis(unclass(i), extent, labels)
  if (strict && (axis$largest > extent || is.character(i) && axis$has_na)) {
    abort("subscript out of bounds for an extent of ", extent)
  }
  axis
}

host_axis <- function(i, extent, labels) {
  if (is.character(i)) {
    i <- match(i, labels, incomparables = c(NA, ""))
  } else if (!is.null(i) && !are_operands(i)) {
    abort("invalid subscript type '", typeof(i), "'")
  }
  if (is.double(i)) {
    i <- trunc(i)
    i[is.infinite(i)] <- NA
  }
  if (!is.null(attributes(i))) attributes(i) <- NULL
  if (is.logical(i) || min(i, 0, na.rm = TRUE) < 0) {
    if (extent >= device_subscript_extent) {
      return(device_axis(recycle(i, length(i)), extent))
    }
    if (!is.logical(i)) check_negative(max(i))
    extent <- if (is.logical(i)) max(extent, length(i)) else extent
    return(positive_axis(seq_len(extent)[i], if (is.logical(i)) extent))
  }
  positive_axis(if (min(i, 1, na.rm = TRUE) == 0) i[is.na(i) | i != 0] else i)
}

positive_axis <- function(i, largest = NULL) {
  count <- length(i)
  has_na <- anyNA(i)
  increasing <- !has_na && !is.unsorted(i, strictly = TRUE)
  axis <- if (count == 0 || increasing && i[[count]] - i[[1]] == count - 1) {
    run_axis(if (count > 0) as.double(i[[1]]) else 1, count)
  } else {
    positions_axis(i, max(i, 0, na.rm = TRUE), has_na, increasing)
  }
  # A logical subscript stretches a vector to its own length, true or not.
  if (!is.null(largest)) axis$largest <- largest
  axis
}

check_negative <- function(largest) {
  if (is.na(largest) || largest > 0) {
    abort("only 0's may be mixed with negative subscripts")
  }
}

device_axis <- function(i, extent) {
  if (is.logical(i)) {
    return(mask_axis(i, extent))
  }
  if (is.double(i)) i <- stored(map("ifelse", is.finite(i), trunc(cast(i, "double")), NA))
  smallest <- reduce(i, "min", na_rm = TRUE)
  largest <- reduce(i, "max")
  if (smallest < 0) {
    check_negative(largest)
    return(mask_axis(assign_at(constant(TRUE, "logical", extent), layout_at(-i), FALSE), extent))
  }
  if (smallest == 0) i <- stored(take(i, true_positions(is.na(i) | i != 0)))
  has_na <- is.na(largest)
  positions_axis(i, max(if (has_na) reduce(i, "max", na_rm = TRUE) else largest, 0), has_na, FALSE)
}

mask_axis <- function(mask, extent) {
  if (length(mask) == 0) {
    return(positive_axis(NULL))
  }
  extent <- max(extent, length(mask))
  found <- mask_positions(recycle(mask, extent))
  positions_axis(found$positions, extent, found$has_na, TRUE)
}

# Whether `i` names one element of `x` in each of its rows.
is_matrix_subscript <- function(i, x) {
  is.matrix(i) && !is.null(dim(x)) && ncol(i) == length(dim(x)) && (is.numeric(i) || is.character(i))
}

# The positions in `x` that the rows of `i` name. The first zero or NA in a row decides it.
matrix_positions <- function(i, x) {
  strides <- strides_of(dim(x))
  positions <- if (is_dense(i)) constant(1, "double", nrow(i)) else rep(1, nrow(i))
  for (k in seq_along(strides)) {
    index <- matrix_coordinate(i[, k], dimnames(x)[[k]])
    open <- !is.na(positions) & positions != 0
    if (any(open & index < 0, na.rm = TRUE)) {
      abort("negative values are not allowed in a matrix subscript")
    }
    if (any(open & index > dim(x)[[k]], na.rm = TRUE)) {
      abort("subscript out of bounds for an array of ", shape_text(x))
    }
    positions <- ifelse(open, (index != 0) * (positions + (index - 1) * strides[[k]]), positions)
  }
  if (is_dense(positions)) cast(positions, "double") else as.double(positions)
}

matrix_coordinate <- function(index, labels) {
  if (!is.character(index)) {
    return(trunc(if (is_dense(index)) cast(index, "double") else unname(index)))
  }
  found <- match(index, labels, incomparables = c(NA, ""))
  if (any(is.na(found) & !is.na(index))) abort("subscript out of bounds: no such name")
  found
}

# One axis for a single subscript, and otherwise one for each dimension.
resolve_subscripts <- function(x, subscripts) {
  if (length(subscripts) == 1) {
    i <- dense_if_sparse(subscripts[[1]])
    if (is_matrix_subscript(i, x)) i <- matrix_positions(i, x)
    return(list(resolve_subscript(i, length(x), names(x), strict = FALSE)))
  }
  extents <- dim(x)
  if (length(subscripts) != length(extents)) {
    abort("incorrect number of dimensions: ", length(subscripts), " subscripts for ", shape_text(x))
  }
  labels <- dimnames(x)
  for (k in seq_along(subscripts)) {
    subscripts[[k]] <- resolve_subscript(subscripts[[k]], extents[[k]], labels[[k]], strict = TRUE)
  }
  subscripts
}

axis_field <- function(axes, name) unlist(lapply(axes, `[[`, name), use.names = FALSE)

axis_positions <- function(axis) {
  if (is.null(axis$positions)) axis$from - 1 + seq_len(axis$count) else axis$positions
}
