# The diagonals of sparse matrices.

diagonal_places <- function(x) list(rows = positions_to(min(x$dim)), columns = positions_to(min(x$dim)))

sparse_diagonal <- function(x, nrow, ncol, names = TRUE) {
  if (!missing(nrow) || !missing(ncol)) abort("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
  places <- diagonal_places(x)
  values <- if (inherits(x, "gpubanded")) main_band(x) else values_at(x, places$rows, places$columns)
  with_attributes(stored(values), list(names = if (names) diagonal_names(x)))
}

replace_sparse_diagonal <- function(x, value) {
  if (!is_sparse(x)) {
    return(NULL)
  }
  check_diagonal_length(x, value)
  replace_places(as_csr(x), diagonal_places(x), check_operand(value))
}
