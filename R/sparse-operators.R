# Element-wise work on sparse matrices: the operator table acts on the entries, and on one zero.

# Two matrices' values at every place where either has an entry.
align <- function(x, y) {
  places <- merge_entries(join_entries(entries_of(x), entries_of(y)), x$dim)
  list(
    places = places, first = stored(values_at(x, places$rows, places$columns)),
    second = stored(values_at(y, places$rows, places$columns))
  )
}

is_all_zero <- function(x) if (is_dense(x)) reduce(is_nonzero(x), "any", last = FALSE) != 1 else isTRUE(all(x == 0))

zero_of <- function(x) constant(0, storage_type(x), 1)

# `values` and `background` are the images of the entries and of zero.
sparse_or_dense <- function(x, values, background) {
  if (is_all_zero(background)) with_values(x, values) else scatter(with_values(x, values), background)
}

# For a function of one element. A banded matrix stays banded if it can.
map_sparse <- function(x, f) {
  background <- f(zero_of(x))
  if (stays_banded(x, background)) {
    x$diagonals <- f(x$diagonals)
    return(x)
  }
  x <- as_csr(x)
  sparse_or_dense(x, f(x$values), background)
}

sparse_operator <- function(.name, e1, e2) {
  if (missing(e2)) {
    return(map_sparse(e1, function(values) unary_operator(.name, values)))
  }
  operands <- list(any_operand(e1, "e1"), any_operand(e2, "e2"))
  dims <- without_null(lapply(operands, dim))
  if (length(dims) == 2 && !identical(dims[[1]], dims[[2]])) {
    abort("non-conformable arrays: ", shape_text(e1), " and ", shape_text(e2))
  }
  sparse <- vapply(operands, is_sparse, NA)
  out <- if (all(sparse)) {
    combine_sparse(.name, as_csr(operands[[1]]), as_csr(operands[[2]]))
  } else {
    f <- function(own, other) if (sparse[[1]]) map(.name, own, other) else map(.name, other, own)
    combine_with_dense(f, operands[sparse][[1]], operands[!sparse][[1]], .name %in% c("*", "/", "&"))
  }
  dimnames(out) <- Find(Negate(is.null), lapply(operands, dimnames))
  out
}

combine_sparse <- function(name, x, y) {
  pair <- align(x, y)
  entries <- replace(pair$places, "values", list(map(name, pair$first, pair$second)))
  background <- map(name, zero_of(x), zero_of(y))
  if (is_all_zero(background)) {
    return(compress(without_zeros(entries), x$dim))
  }
  scatter(compress(entries, x$dim), background)
}

check_recycling <- function(x, other) {
  if (length(x) > 0 && (length(other) == 0 || length(other) > length(x))) {
    abort("non-conformable arguments: a matrix of ", shape_text(x), " and a vector of ", shape_text(other))
  }
  if (length(other) > 0 && length(x) %% length(other) != 0) {
    warning("longer object length is not a multiple of shorter object length", call. = FALSE)
  }
}

stays_banded <- function(x, background) inherits(x, "gpubanded") && is.double(background) && is_all_zero(background)

combine_with_dense <- function(f, x, other, may_stay_sparse) {
  size <- length(other)
  if (size == 1) {
    return(map_sparse(x, function(values) f(values, other)))
  }
  check_recycling(x, other)
  stays_dense <- is.matrix(other) && !may_stay_sparse
  other <- bare(other)
  background <- f(zero_of(x), other)
  if (size == nrow(x) && !stays_dense && stays_banded(x, background)) {
    x$diagonals <- f(x$diagonals, other)
    return(x)
  }
  x <- as_csr(x)
  entries <- entries_of(x)
  positions <- if (isTRUE(nrow(x) %% size == 0)) entries$rows else linear_positions(entries, x$dim)
  values <- f(x$values, take(other, (positions - 1) %% size + 1))
  if (stays_dense) scatter(with_values(x, values), background) else sparse_or_dense(x, values, background)
}

sparse_math <- function(.name, x, ...) {
  f <- get(.name, baseenv())
  if (!is_sparse(x)) {
    return(NULL)
  }
  if (startsWith(.name, "cum") || any(lengths(list(...)) != 1)) {
    return(f(as.matrix(x), ...))
  }
  map_sparse(x, function(values) f(values, ...))
}

test_sparse_elements <- function(.name, x) map_sparse(x, function(values) map(.name, values))
