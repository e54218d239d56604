#' Banded matrices
#'
#' A matrix stored by its diagonals, as for a stencil on a grid or an image. It needs no index
#' arrays, so its product with a vector moves less data than a [sparse][sparsegpu] one. `A %*% x + y`,
#' `A %*% x - y` and `y - A %*% x` take one pass, also for several columns.
#'
#' A banded matrix can do all that a sparse one can. `t(A)`, and scaling by a number or by a vector
#' with an element for each row, give a banded result; other operations give a sparse or dense one.
#' [sparsegpu()] and `as.matrix()` convert it.
#'
#' @param x Without `offsets`, a dense or sparse matrix. With them, the diagonals of a square matrix
#'   of order `n`, as a list of vectors or the columns of a matrix. The diagonal at offset `k` has
#'   `n - abs(k)` elements; of `n` elements the first so many are used, and a single number is repeated.
#' @param offsets Distinct whole numbers: 0 for the main diagonal, and positive above it.
#' @return An object of class `gpubanded`, on the device, in single precision if `x` is. It can be
#'   saved with [saveRDS()].
#' @seealso [cggpu()]
#' @examples
#' a <- bandedgpu(list(-1, rep(2, 5), -1), offsets = -1:1)
#' a
#' a %*% 1:5 - 1
#' solve(a, rep(1, 5))
#' @aliases gpubanded
#' @export
bandedgpu <- function(x, offsets = NULL) {
  if (!is.null(offsets)) {
    return(from_diagonals(x, gathergpu(offsets)))
  }
  if (inherits(x, "gpubanded")) {
    return(x)
  }
  x <- as_csr(x)
  entries <- without_zeros(entries_of(x))
  each <- stored(entries$columns - entries$rows)
  offsets <- stored(take(each, distinct_rows(list(each))))
  places <- layout_at((search_sorted(offsets, each) - 1) * nrow(x) + entries$rows)
  zeros <- constant(0, real_type(x$values), as.double(nrow(x)) * length(offsets))
  new_banded(x$dim, offsets, assign_at(zeros, places, entries$values), x$dimnames)
}

# The arrays are laid out as cm_bands in src/math/sparse.h, with increasing offsets and zeros outside
# the matrix. Saved objects hold this list, so it must keep its form.
new_banded <- function(dim, offsets, diagonals, dimnames = NULL) {
  parts <- list(
    dim = as.integer(dim), dimnames = dimnames, offsets = stored(cast(offsets, "integer")),
    diagonals = stored(bare(diagonals))
  )
  structure(parts, class = c("gpubanded", "gpusparse"))
}

from_diagonals <- function(x, offsets) {
  whole <- is.numeric(offsets) && length(offsets) > 0 && all(is.finite(offsets) & offsets == trunc(offsets))
  if (!whole || anyDuplicated(offsets) > 0) abort("'offsets' must be distinct whole numbers")
  listed <- is.list(x) && !is_sparse(x)
  x <- if (listed) lapply(x, check_operand, "x") else as_matrix(check_operand(x))
  count <- if (listed) length(x) else ncol(x)
  if (count != length(offsets)) abort("'x' has ", count, " diagonals, and 'offsets' has length ", length(offsets))
  n <- if (listed) order_of_diagonals(lengths(x), abs(offsets)) else nrow(x)
  if (any(abs(offsets) >= n)) abort("'offsets' must lie between ", 1 - n, " and ", n - 1, " for a matrix of order ", n)
  if (!listed) x <- lapply(seq_len(count), function(k) slice(x, (k - 1) * as.double(n) + 1, n))
  type <- if (do.call(holding_type, unname(x)) == "single") "single" else "double"
  bands <- lapply(order(offsets), function(k) {
    outside <- constant(0, type, abs(offsets[[k]]))
    inside <- cast(recycle(x[[k]], n - length(outside)), type)
    if (offsets[[k]] < 0) list(outside, inside) else list(inside, outside)
  })
  new_banded(c(n, n), sort(offsets), concatenate(unlist(bands, recursive = FALSE)))
}

order_of_diagonals <- function(lengths, distances) {
  n <- if (all(lengths == 1)) max(distances) + 1 else min((lengths + distances)[lengths != 1])
  if (!all(lengths == 1 | lengths == n | lengths == n - distances)) {
    abort("diagonals of lengths ", toString(lengths), " do not fit one matrix at these offsets")
  }
  check_extent(n, "x")
}

# For each element of the diagonals.
band_columns <- function(offsets, rows) {
  recycle(positions_to(rows), as.double(rows) * length(offsets)) + by_column(offsets, rows)
}

# Of the first `rows` rows.
banded_as_csr <- function(x, rows = nrow(x)) {
  count <- length(x$offsets)
  by_rows <- stored(select(x$diagonals, layout(c(count, rows), c(nrow(x), 1))))
  positions <- true_positions(is_nonzero(by_rows))
  places <- places_at(positions, count)
  entries <- list(
    rows = places$columns, columns = places$columns + take(x$offsets, places$rows),
    values = stored(take(by_rows, positions))
  )
  dimnames <- x$dimnames
  if (!is.null(dimnames[[1]])) dimnames[[1]] <- dimnames[[1]][seq_len(rows)]
  compress(entries, c(rows, ncol(x)), dimnames)
}

main_band <- function(x) {
  k <- match(0, host_vector(x$offsets))
  if (is.na(k)) recycle(zero_of(x), min(x$dim)) else slice(x$diagonals, (k - 1) * nrow(x) + 1, min(x$dim))
}

transpose_banded <- function(x) {
  count <- length(x$offsets)
  offsets <- stored(-rev(x$offsets))
  rows <- band_columns(offsets, ncol(x))
  sources <- rows + by_column((count - positions_to(count)) * nrow(x), ncol(x))
  diagonals <- map("ifelse", rows >= 1 & rows <= nrow(x), take(x$diagonals, sources), 0)
  new_banded(rev(x$dim), offsets, diagonals, rev(x$dimnames))
}
