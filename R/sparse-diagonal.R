# The diagonals of sparse matrices.

diagonal_places <- function(x) list(rows = positions_to(min(x$dim)), columns = positions_to(min(x$dim)))

setMethod("diag", "gpusparse", function(x = 1, nrow, ncol, names = TRUE) {
  if (!missing(nrow) || !missing(ncol)) abort("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
  places <- diagonal_places(x)
  values <- if (inherits(x, "gpubanded")) main_band(x) else values_at(x, places$rows, places$columns)
  with_attributes(stored(values), list(names = if (names) diagonal_names(x)))
})

setMethod("diag<-", "gpusparse", function(x, value) {
  check_diagonal_length(x, value)
  replace_places(as_csr(x), diagonal_places(x), check_operand(value))
})
