# Reading and replacing parts of sparse matrices. Subscripts become axes as for dense ones.

sparse_axes <- function(x, subscripts) {
  axes <- resolve_subscripts(x, subscripts)
  if (any(axis_field(axes, "has_na"))) abort("NA subscripts are not supported for sparse matrices")
  axes
}

device_positions <- function(axis) {
  if (is.null(axis$positions)) positions_to(axis$count) + (axis$from - 1) else axis$positions
}

select_rows <- function(x, axis) {
  if (is.null(axis$positions)) {
    starts <- slice(x$starts, axis$from, axis$count + 1)
    first <- starts[[1]]
    part <- function(values) stored(slice(values, first, starts[[axis$count + 1]] - first))
    return(new_sparse(c(axis$count, ncol(x)), starts - (first - 1L), part(x$columns), part(x$values)))
  }
  rows <- cast(axis$positions, "double")
  firsts <- stored(take(x$starts, rows))
  starts <- cumsum(concatenate(list(1, take(x$starts, rows + 1) - firsts)))
  count <- starts[[length(starts)]] - 1
  check_entry_count(count)
  sources <- stored(take(firsts - slice(starts, 1, axis$count), runs_of(starts, count)) + positions_to(count))
  new_sparse(c(axis$count, ncol(x)), starts, take(x$columns, sources), stored(take(x$values, sources)))
}

select_columns <- function(x, axis) {
  if (!is.null(axis$positions)) {
    return(transpose_sparse(select_rows(transpose_sparse(x), axis)))
  }
  if (axis$count == ncol(x)) {
    return(x)
  }
  entries <- entries_where(entries_of(x), x$columns >= axis$from & x$columns <= axis$largest)
  entries$columns <- entries$columns - (axis$from - 1)
  compress(entries, c(nrow(x), axis$count))
}

# The rows and columns that a single subscript names.
single_places <- function(x, i) {
  if (is_host_sparse(i)) i <- upload_sparse(i)
  if (is_sparse(i)) {
    if (!identical(dim(i), dim(x)) || !is.logical(sparse_values(i))) {
      abort("a sparse subscript must be logical, and ", shape_text(x), " like the matrix")
    }
    if (anyNA(i)) abort("NA subscripts are not supported for sparse matrices")
    return(true_places(i))
  }
  if (prod(x$dim) > 2^53) abort("a matrix of ", shape_text(x), " needs two subscripts")
  if (is_matrix_subscript(i, x)) i <- matrix_positions(i, x)
  axis <- resolve_subscript(i, length(x), NULL, strict = TRUE)
  if (axis$has_na) abort("NA subscripts are not supported for sparse matrices")
  places_at(device_positions(axis), nrow(x))
}

# In column order.
true_places <- function(x) {
  flipped <- entries_of(transpose_sparse(x))
  entries_where(list(rows = flipped$columns, columns = flipped$rows), flipped$values)
}

extract_sparse <- function(x, ..., drop = TRUE) {
  subscripts <- subscripts_of(...)
  if (length(subscripts) == 0 || identical(subscripts, list(omitted))) {
    return(x)
  }
  x <- as_csr(x)
  if (length(subscripts) == 1) {
    places <- single_places(x, subscripts[[1]])
    out <- stored(values_at(x, places$rows, places$columns))
    return(if (length(out) == 1) gathergpu(out) else out)
  }
  axes <- sparse_axes(x, subscripts)
  if (is.null(x$dimnames) && all(axis_field(axes, "count") == 1) && check_flag(drop)) {
    return(host_vector(values_at(x, axis_positions(axes[[1]]), axis_positions(axes[[2]]))))
  }
  out <- select_columns(select_rows(x, axes[[1]]), axes[[2]])
  if (!is.null(x$dimnames)) {
    dimnames(out) <- Map(function(labels, axis) names_at(labels, axis_positions(axis)), x$dimnames, axes)
  }
  if (check_flag(drop) && any(out$dim == 1)) scatter(out)[, ] else out
}

extract_sparse_element <- function(x, ..., exact = TRUE) {
  out <- x[...]
  if (length(out) != 1) abort("attempt to select more or less than one element of ", shape_text(x))
  unname(out)
}

replace_sparse <- function(x, ..., value) {
  if (!is_sparse(x)) {
    return(NULL)
  }
  if (missing(value)) {
    return(replace_by_last("[<-", x, ...))
  }
  subscripts <- subscripts_of(...)
  if (length(subscripts) == 0 || identical(subscripts, list(omitted))) subscripts <- list(omitted, omitted)
  x <- as_csr(x)
  value <- any_operand(value, "value")
  if (length(subscripts) == 1) {
    return(replace_places(x, single_places(x, subscripts[[1]]), dense_if_sparse(value)))
  }
  axes <- sparse_axes(x, subscripts)
  check_replacement(axes, length(value))
  entries <- entries_of(x)
  inside <- Map(function(axis, extent, at) {
    take(assign_at(constant(FALSE, "logical", extent), layout_at(device_positions(axis)), TRUE), at)
  }, axes, x$dim, entries[c("rows", "columns")])
  overlay(x, entries_where(entries, !(inside[[1]] & inside[[2]])), block_entries(axes, value), value)
}

replace_sparse_element <- function(x, ..., value) {
  if (missing(value)) {
    return(replace_by_last("[[<-", x, ...))
  }
  if (length(x[[...]]) != length(value)) abort("the replacement must be one element, not ", shape_text(value))
  x[...] <- value
  x
}

# The nonzero entries that `value` puts in a block.
block_entries <- function(axes, value) {
  dim <- axis_field(axes, "count")
  block <- if (is_sparse(value) && all(dim(value) == dim)) {
    as_csr(value)
  } else if (prod(dim) == 0 || !is_sparse(value) && is_all_zero(value)) {
    as_csr(base::matrix(FALSE, 0, 0))
  } else {
    as_csr(with_attributes(recycle(dense_if_sparse(value), prod(dim)), list(dim = dim)))
  }
  entries <- entries_of(block)
  entries[1:2] <- Map(function(axis, at) take(device_positions(keep_last_of_repeats(axis)), at), axes, entries[1:2])
  entries_where(entries, !is.na(entries$rows + entries$columns))
}

replace_places <- function(x, places, value) {
  count <- length(places$rows)
  check_replacement(list(run_axis(1, count)), length(value))
  overlay(x, entries_of(x), c(places, list(values = recycle(value, count))), value)
}

# A matrix like `x`, with the new entries, which come from `value`, over the old.
overlay <- function(x, old, new, value) {
  new$values <- cast(new$values, holding_type(x, value))
  compress(without_zeros(merge_entries(join_entries(old, new), x$dim)), x$dim, x$dimnames)
}

which_sparse <- function(x, arr.ind = FALSE, useNames = TRUE, ...) {
  if (!is.logical(sparse_values(x))) abort("argument to 'which' is not logical but double")
  places <- true_places(x)
  if (!arr.ind) {
    return(cast(linear_positions(places, x$dim), index_type(length(x))))
  }
  dimnames <- if (useNames) list(names_at(rownames(x), places$rows), c("row", "col"))
  with_attributes(concatenate(places), list(dim = c(length(places$rows), 2), dimnames = dimnames))
}
