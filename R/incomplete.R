#' Incomplete factorizations
#'
#' LU and Cholesky factors with no fill and no pivoting: their product equals `x` wherever `x` has an
#' entry. They serve as preconditioners for the [iterative solvers][cggpu]. A pivot that is zero, or
#' for Cholesky negative, is an error that names its row.
#'
#' @param x A square matrix of any kind, on the device or not. For `icholgpu` it must be symmetric.
#' @return `ilugpu` returns a list of the unit lower triangle `L` and the upper triangle `U`.
#'   `icholgpu` returns an upper triangle, as [chol()] does. They are sparse, and on the device if `x` is.
#' @examples
#' a <- bandedgpu(list(-1, rep(2, 4), -1), -1:1)
#' r <- icholgpu(a)
#' crossprod(r)
#' cggpu(a, 1:4, preconditioner = r)
#' @export
ilugpu <- function(x) placed_like(incomplete_lu(as_csr(x)), x)

#' @rdname ilugpu
#' @export
icholgpu <- function(x) placed_like(incomplete_cholesky(as_csr(x)), x)

first_true <- function(mask) host_vector(take(true_positions(mask), 1))

# The entries of both factors.
factor_in_place <- function(x, positive) {
  check_square(x)
  check_finite(x$values, "x")
  # A zero stands in for each missing diagonal entry.
  places <- diagonal_places(x)
  zeros <- c(places, list(values = constant(0, real_type(x$values), nrow(x))))
  x <- compress(merge_entries(join_entries(zeros, entries_of(x)), x$dim), x$dim)
  x <- with_values(x, .Call(C_incomplete_lu, x))
  pivots <- diag(x)
  row <- first_true(!(is.finite(pivots) & if (positive) pivots > 0 else pivots != 0))
  if (!is.na(row)) {
    abort("the incomplete factorization fails at row ", row, ", where the pivot is ", signif(pivots[[row]], 6))
  }
  entries <- entries_of(x)
  c(entries, list(pivots = take(pivots, entries$rows)))
}

incomplete_lu <- function(x) {
  both <- factor_in_place(x, positive = FALSE)[1:3]
  lower <- replace(both, "values", list(map("ifelse", both$columns == both$rows, 1, both$values)))
  list(
    L = compress(entries_where(lower, both$columns <= both$rows), x$dim, dimnames_if_any(rownames(x), NULL)),
    U = compress(entries_where(both, both$columns >= both$rows), x$dim, dimnames_if_any(NULL, colnames(x)))
  )
}

# For a symmetric matrix, U is the Cholesky factor with each row scaled by its diagonal entry.
incomplete_cholesky <- function(x) {
  check_square(x)
  if (!is_nearly_symmetric(x)) abort("'x' must be symmetric for an incomplete Cholesky factorization")
  both <- factor_in_place(x, positive = TRUE)
  upper <- list(rows = both$rows, columns = both$columns, values = both$values / sqrt(both$pivots))
  compress(entries_where(upper, both$columns >= both$rows), x$dim, x$dimnames)
}

epsilon_of <- function(values) if (real_type(values) == "single") 2^-23 else 2^-52

is_nearly_symmetric <- function(x) isSymmetric(x, 100 * epsilon_of(x), check.attributes = FALSE)

# "upper", "lower", or NA. A diagonal matrix counts as upper.
triangle_side <- function(x) {
  entries <- without_zeros(entries_of(x))
  if (all(entries$columns >= entries$rows)) "upper" else if (all(entries$columns <= entries$rows)) "lower" else NA
}

check_diagonal <- function(diagonal, problem, class = NULL, fields = list()) {
  row <- first_true(diagonal == 0)
  if (!is.na(row)) abort(problem, ": the diagonal is zero in row ", row, class = class, fields = fields)
  diagonal
}
