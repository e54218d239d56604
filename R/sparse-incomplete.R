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

# Returns the `entries` of both factors, and the `pivots`. With a `shift`, they are those of the
# matrix with its diagonal enlarged by that share.
factor_in_place <- function(x, shift = 0) {
  check_square(x)
  check_finite(x$values, "x")
  # A zero stands in for each missing diagonal entry.
  zeros <- c(diagonal_places(x), list(values = constant(0, real_type(x$values), nrow(x))))
  entries <- merge_entries(join_entries(zeros, entries_of(x)), x$dim)
  if (shift > 0) {
    entries$values <- map("ifelse", entries$rows == entries$columns, entries$values * (1 + shift), entries$values)
  }
  x <- compress(entries, x$dim)
  x <- with_values(x, incomplete_factor_values(x))
  list(entries = entries_of(x), pivots = diag(x))
}

check_pivots <- function(pivots, acceptable, hint = NULL) {
  row <- first_true(!(is.finite(pivots) & acceptable))
  if (!is.na(row)) {
    abort("the incomplete factorization fails at row ", row, ", where the pivot is ", signif(pivots[[row]], 6), hint)
  }
}

incomplete_lu <- function(x) {
  factors <- factor_in_place(x)
  check_pivots(factors$pivots, factors$pivots != 0)
  both <- factors$entries
  lower <- replace(both, "values", list(map("ifelse", both$columns == both$rows, 1, both$values)))
  list(
    L = compress(entries_where(lower, both$columns <= both$rows), x$dim, dimnames_if_any(rownames(x), NULL)),
    U = compress(entries_where(both, both$columns >= both$rows), x$dim, dimnames_if_any(NULL, colnames(x)))
  )
}

check_symmetric <- function(x) {
  check_square(x)
  if (!is_nearly_symmetric(x)) abort("'x' must be symmetric for an incomplete Cholesky factorization")
}

# For a symmetric matrix, U is the Cholesky factor with each row scaled by its diagonal entry.
cholesky_from <- function(factors, x, hint = NULL) {
  check_pivots(factors$pivots, factors$pivots > 0, hint)
  upper <- entries_where(factors$entries, factors$entries$columns >= factors$entries$rows)
  upper$values <- upper$values / sqrt(take(factors$pivots, upper$rows))
  compress(upper, x$dim, x$dimnames)
}

incomplete_cholesky <- function(x) {
  check_symmetric(x)
  cholesky_from(factor_in_place(x), x, "; for a positive definite matrix, preconditioner = \"ichol\" avoids that")
}

# The factor need not exist for a positive definite matrix, but does once the diagonal dominates
# (Manteuffel 1980). That takes a shift below the length of the longest row.
shifted_cholesky <- function(x) {
  check_symmetric(x)
  diagonal <- diag(x, names = FALSE)
  shifts <- c(0, if (isTRUE(all(diagonal > 0))) 2^seq(-10, log2(x$longest_row) + 1))
  for (shift in shifts) {
    factors <- factor_in_place(x, shift)
    # A pivot that is mostly rounding error would make a poor preconditioner.
    if (isTRUE(all(factors$pivots > 100 * epsilon_of(x) * diagonal))) break
  }
  cholesky_from(factors, x, "; the matrix is not positive definite")
}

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
