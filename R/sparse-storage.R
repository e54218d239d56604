# Compressed rows, and the conversions that everything else on sparse matrices is composed from.
#
# A gpusparse is a list of `dim`, `dimnames`, three device vectors and `longest_row`, as in cm_csr of
# src/math/sparse.h. Saved objects hold this list, so it must keep its form. "Entries" are a list of
# the device vectors `rows`, `columns` and `values`.

most_entries <- .Machine$integer.max - 1

check_entry_count <- function(count) {
  if (count > most_entries) {
    abort("a sparse matrix holds at most ", most_entries, " entries, and this would have ", count_text(count))
  }
}

# As in Matrix, there are no integer entries.
entry_values <- function(values) cast(values, if (is.integer(values)) "double" else storage_type(values))

new_sparse <- function(dim, starts, columns, values, dimnames = NULL) {
  check_entry_count(length(values))
  parts <- list(
    dim = as.integer(dim), dimnames = dimnames, starts = stored(cast(starts, "integer")),
    columns = stored(cast(columns, "integer")), values = entry_values(values)
  )
  parts$longest_row <- as.integer(max(reduce(row_lengths(parts), "max"), 0))
  structure(parts, class = "gpusparse")
}

with_values <- function(x, values) {
  x$values <- entry_values(values)
  x
}

# The run that each of `count` elements is in, given where the runs start.
runs_of <- function(starts, count) stored(search_sorted(starts, positions_to(count) + 1) - 1L)

row_lengths <- function(x) slice(x$starts, 2, x$dim[[1]]) - slice(x$starts, 1, x$dim[[1]])

entries_of <- function(x) list(rows = runs_of(x$starts, length(x$values)), columns = x$columns, values = x$values)

entries_at <- function(entries, positions) lapply(entries, function(part) stored(take(part, positions)))

entries_where <- function(entries, mask) entries_at(entries, true_positions(mask))

join_entries <- function(first, second) Map(function(a, b) concatenate(list(a, b)), first, second)

# For entries that are sorted and distinct.
compress <- function(entries, dim, dimnames = NULL) {
  check_entry_count(length(entries$values))
  starts <- search_sorted(entries$rows, positions_to(dim[[1]] + 1))
  new_sparse(dim, starts, entries$columns, entries$values, dimnames)
}

without_zeros <- function(entries) entries_where(entries, is_nonzero(entries$values))

# Sorts entries, and of those in one place keeps the last or the sum.
merge_entries <- function(entries, dim, summing = FALSE) {
  count <- length(entries$values)
  if (count == 0) {
    return(entries)
  }
  check_entry_count(count)
  keys <- entries[c("rows", "columns")]
  # If a double can hold each place's position exactly, one key and one sort do for row and column.
  if (prod(dim) <= 2^53) keys <- list(stored((cast(keys$rows, "double") - 1) * dim[[2]] + keys$columns))
  order <- order_by(keys)
  ends <- true_positions(concatenate(list(changes(keys, order), TRUE)))
  out <- entries_at(entries, take(order, ends))
  if (summing) {
    ones <- constant(1, real_type(entries$values), count)
    groups <- new_sparse(c(length(ends), count), concatenate(list(1L, ends + 1L)), order, ones)
    out$values <- multiply_dense(groups, entries$values)
  }
  out
}

transpose_sparse <- function(x) {
  entries <- entries_at(entries_of(x), order_by(list(x$columns)))
  flipped <- list(rows = entries$columns, columns = entries$rows, values = entries$values)
  compress(flipped, rev(x$dim), rev(x$dimnames))
}

# One element for each pair of a row and a column.
values_at <- function(x, rows, columns) {
  to <- stored(cast(take(x$starts, rows + 1), "integer"))
  found <- search_sorted(x$columns, columns, take(x$starts, rows), to)
  map("ifelse", found < to & take(x$columns, found) == columns, take(x$values, found), FALSE)
}

# Positions in the dense matrix, and back.
linear_positions <- function(entries, dim) {
  if (prod(dim) > 2^53) abort("a matrix of ", dim[[1]], " x ", dim[[2]], " has too many elements to number")
  (cast(entries$columns, "double") - 1) * dim[[1]] + entries$rows
}

places_at <- function(positions, extent) {
  before <- cast(positions, "double") - 1
  list(rows = stored(before %% extent + 1), columns = stored(before %/% extent + 1))
}

# A dense matrix that holds `background`, recycled, wherever `x` has no entry.
scatter <- function(x, background = FALSE) {
  places <- layout_at(linear_positions(entries_of(x), x$dim))
  out <- assign_at(recycle(background, prod(x$dim)), places, x$values)
  with_attributes(out, list(dim = x$dim, dimnames = x$dimnames))
}

# An algorithm's operand, in compressed rows.
as_csr <- function(x, name = deparse(substitute(x))) {
  if (inherits(x, "gpubanded")) {
    return(banded_as_csr(x))
  }
  if (is_sparse(x)) {
    return(x)
  }
  if (is_host_sparse(x)) {
    return(upload_sparse(x))
  }
  force(name)
  x <- check_operand(x, name)
  if (length(dim(x)) > 2) abort("'", name, "' must be a matrix, not an array of ", shape_text(x))
  x <- as_matrix(x)
  by_rows <- stored(transpose(x, nrow(x)))
  positions <- true_positions(is_nonzero(by_rows))
  places <- places_at(positions, ncol(x))
  entries <- list(rows = places$columns, columns = places$rows, values = stored(take(by_rows, positions)))
  compress(entries, dim(x), dimnames(x))
}

# Matrix compresses columns, which are the rows of the transpose.
upload_sparse <- function(x) {
  problem <- methods::validObject(x, test = TRUE)
  if (is.character(problem)) abort("the sparse matrix is not valid: ", problem[[1]])
  x <- methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")
  values <- if (methods::is(x, "nMatrix")) constant(TRUE, "logical", length(x@i)) else x@x
  out <- transpose_sparse(new_sparse(rev(x@Dim), map("+", x@p, 1L), map("+", x@i, 1L), values))
  dimnames(out) <- x@Dimnames
  out
}

download_sparse <- function(x, implicit) {
  if (!requireNamespace("Matrix", quietly = TRUE)) {
    abort("an ordinary sparse matrix needs the Matrix package; as.matrix() gives a dense one")
  }
  by_columns <- transpose_sparse(as_csr(x))
  name <- if (is.logical(by_columns$values)) "lgCMatrix" else "dgCMatrix"
  methods::new(
    methods::getClass(name, where = asNamespace("Matrix")),
    x = to_host(by_columns$values, implicit), i = host_vector(by_columns$columns - 1L),
    p = host_vector(by_columns$starts - 1L), Dim = x$dim,
    Dimnames = if (is.null(x$dimnames)) list(NULL, NULL) else x$dimnames
  )
}
