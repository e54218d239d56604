# The QR factorization. Its result is laid out as base R's, with `qr` and `qraux` on the device.

# Rounding errors in single precision would pass base R's threshold for a dependent column.
rank_tolerance <- function(tol, x) {
  if (!is.null(tol)) check_tolerance(tol) else if (real_type(x) == "single") 1e-5 else 1e-7
}

decompose_qr <- function(x, tol = NULL, LAPACK = FALSE, ...) {
  if (!isFALSE(LAPACK)) {
    return(NULL)
  }
  tol <- rank_tolerance(tol, x)
  x <- as_matrix(x)
  if (length(x) == 0) {
    return(qr.default(gathergpu(x), tol))
  }
  factors <- householder_factors(x)
  columns <- rank_columns(factors$packed, tol)
  pivoted_qr(x, columns$pivot, columns$rank, factors)
}

# `factors`, if given, are those of `x` with its columns in their own order.
pivoted_qr <- function(x, pivot, rank, factors = householder_factors(x)) {
  if (is.unsorted(pivot)) factors <- householder_factors(x[, pivot, drop = FALSE])
  # From the last row on there are no reflectors. There LINPACK's `qraux` holds the magnitudes of that row's
  # entries.
  n <- as.double(nrow(x))
  unused <- map("abs", slice(factors$packed, n * n, max(ncol(x) - n + 1, 0), n))
  attributes <- attributes(x)
  if (!is.null(colnames(x))) attributes$dimnames[[2]] <- colnames(x)[pivot]
  structure(
    list(
      qr = relabel(factors$packed, attributes), rank = rank,
      qraux = concatenate(list(factors$heads, unused)), pivot = pivot
    ),
    class = c("gpuqr", "qr")
  )
}

# Q y or Q' y, from the first `k` reflectors.
multiply_by_q <- function(qr, y, transposed, k = qr$rank) {
  heads <- slice(qr$qraux, 1, min(k, nrow(qr$qr) - 1))
  with_attributes(apply_reflectors(qr$qr, heads, y, transposed), attributes(y))
}

# The part of `y` inside, or else outside, the span of the first `k` columns.
project <- function(qr, y, inside, k = qr$rank) {
  effects <- multiply_by_q(qr, y, TRUE, k)
  kept <- recycle((positions_to(NROW(y)) <= k) == inside, length(y))
  multiply_by_q(qr, map("ifelse", kept, effects, 0, attributes = attributes(y)), FALSE, k)
}

# Whether the device can apply this factorization to `y`. Base R decides what NA and Inf do.
applies_to <- function(qr, y) {
  real <- is.qr(qr) && are_operands(qr$qr, y) && is.null(attr(qr, "useLAPACK"))
  if (real && NROW(y) != nrow(qr$qr)) {
    abort("'qr' (", shape_text(qr$qr), ") and 'y' (", shape_text(y), ") must have the same number of rows")
  }
  real && length(qr$qr) > 0 && length(dim(y)) %in% c(0, 2) && all_finite(y)
}

# The functions that take a factorization and a response.
apply_qr <- function(.name, qr, y, k = qr$rank) {
  if (.name == "qr.resid" && is.qr(qr) && isTRUE(qr$rank == 0)) {
    return(copy_of(y))
  }
  if (!applies_to(qr, y)) {
    return(NULL)
  }
  if (check_count(k) > qr$rank) abort("'k' is too large: the rank is ", qr$rank)
  switch(.name,
    qr.qy = multiply_by_q(qr, y, FALSE),
    qr.qty = multiply_by_q(qr, y, TRUE),
    qr.resid = project(qr, y, inside = FALSE),
    qr.fitted = project(qr, y, inside = TRUE, trunc(k)),
    qr.coef = coefficients_of(qr, y, NA)
  )
}

coefficients_of <- function(qr, y, aliased) {
  k <- qr$rank
  shape <- c(ncol(qr$qr), NCOL(y))
  effects <- as_matrix(multiply_by_q(qr, y, TRUE))
  solved <- if (k > 0 && length(y) > 0) {
    if (any(slice(qr$qr, 1, k, nrow(qr$qr) + 1) == 0)) abort("exact singularity in 'qr.coef'")
    backsolve(qr$qr, effects, k)
  }
  out <- spread_rows(solved, qr$pivot[seq_len(k)], shape, aliased, storage_type(effects))
  label_coefficients(out, shape[[1]], colnames(qr$qr)[order(qr$pivot)], y)
}

label_coefficients <- function(values, count, names, y) {
  shape <- list(dim = c(count, NCOL(y)), dimnames = dimnames_if_any(names, if (is.matrix(y)) colnames(y)))
  out <- relabel(values, shape)
  if (is.matrix(y)) out else drop_extents(out)
}

upper_factor <- function(qr, complete = FALSE, ...) {
  r <- qr$qr
  if (!check_flag(complete)) r <- r[seq_len(min(dim(r))), , drop = FALSE]
  with_attributes(upper_triangle(r), all_but_shape(r))
}

orthogonal_factor <- function(qr, complete = FALSE, Dvec) {
  dim <- c(nrow(qr$qr), if (check_flag(complete)) nrow(qr$qr) else min(dim(qr$qr)))
  if (missing(Dvec)) Dvec <- rep(1, dim[[2]])
  if (!are_operands(Dvec) || length(Dvec) < dim[[2]] || !all_finite(Dvec)) {
    return(NULL)
  }
  multiply_by_q(qr, diagonal_matrix(cast(slice(Dvec, 1, dim[[2]]), real_type(qr$qr)), dim), FALSE)
}

rebuild_from_qr <- function(qr, complete = FALSE, ncol) {
  extents <- dim(qr$qr)
  p <- extents[[2]]
  width <- if (!missing(ncol)) check_extent(ncol) else if (check_flag(complete)) extents[[1]] else min(extents)
  pivoted <- is.unsorted(qr$pivot)
  if (pivoted && width < p) abort("need larger value of 'ncol' as pivoting occurred")
  r <- qr.R(qr, complete = TRUE)
  if (width <= p) {
    r <- r[, seq_len(width), drop = FALSE]
  } else {
    padded <- diagonal_matrix(cast(1, real_type(r)), c(extents[[1]], width))
    r <- with_attributes(assign_at(padded, layout(length(r), 1), r), shape_of(padded))
  }
  out <- multiply_by_q(qr, r, FALSE)
  if (pivoted) out[, c(order(qr$pivot), p + seq_len(width - p)), drop = FALSE] else out
}

#' @rawNamespace S3method(base::solve, gpuqr)
solve.gpuqr <- function(a, b, ...) solve_by_qr(a, if (!missing(b)) b)

check_full_rank <- function(rank, a) {
  if (rank < min(dim(a))) abort("singular matrix 'a' in solve: it is ", shape_text(a), " and has rank ", rank)
}

solve_by_qr <- function(qr, b) {
  check_full_rank(qr$rank, qr$qr)
  if (is.null(b)) {
    if (nrow(qr$qr) != ncol(qr$qr)) abort("only square matrices can be inverted, and 'a' is ", shape_text(qr$qr))
    b <- identity_matrix(nrow(qr$qr), real_type(qr$qr))
  }
  if (applies_to(qr, b)) coefficients_of(qr, b, 0) else on_host("qr.solve", qr, b)
}

# Q itself is not needed here, which lets a tall matrix take the faster way to R.
least_squares <- function(a, b, tol) {
  fit <- tall_least_squares(a, b, tol)
  check_full_rank(fit$rank, a)
  label_coefficients(fit$coefficients, ncol(a), colnames(a), b)
}

solve_least_squares <- function(a, b, tol = NULL) {
  b <- if (!missing(b)) b
  if (is.qr(a)) {
    return(solve_by_qr(a, b))
  }
  if (!are_operands(a)) {
    return(NULL)
  }
  tol <- rank_tolerance(tol, a)
  a <- as_matrix(real_operand(a))
  tall <- nrow(a) > ncol(a) && ncol(a) > 0 && are_operands(b) && NROW(b) == nrow(a)
  if (tall && length(dim(b)) %in% c(0, 2) && all_finite(b)) {
    return(least_squares(a, b, tol))
  }
  solve_by_qr(decompose_qr(a, tol), b)
}
