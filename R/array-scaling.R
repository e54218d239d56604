# Exact scaling by powers of two, which keeps sums of squares and of products in range.

# Sums of the squares of such numbers, and of their rounding errors, stay well within range.
is_safe_size <- function(size) size > 1e-100 & size < 1e100

needs_no_scale <- function(x) {
  sizes <- column_sizes(x)
  sizes <= 0 | is_safe_size(sizes)
}

# For each column, what brings its largest element close to 1.
column_scales <- function(x) stored(map("unit scale", column_sizes(x)))

scale_columns <- function(x, scales) map("*", x, by_column(scales, nrow(x)), attributes = list(dim = dim(x)))

# The same for a whole array, as an ordinary number, but 1 if its size is safe as it is.
safe_scale <- function(x) {
  size <- reduce(map("abs", x), "max", last = FALSE)
  if (is.finite(size) && !is_safe_size(size)) host_vector(map("unit scale", size)) else 1
}

column_norms <- function(x) {
  scales <- column_scales(x)
  sqrt(column_totals(scale_columns(x, scales)^2, dim(x))) / scales
}

# Base R sums in long double, so its variance can be finite where one squared deviation is not.
# `variance` reduces an array to one variance or many.
variance_in_range <- function(x, variance) {
  out <- variance(x)
  if (!any(is.infinite(out))) {
    return(out)
  }
  ifelse(is.infinite(out), variance(map("*", x, 2^-64)) * 2^128, out)
}

variance_of <- function(x, na_rm = FALSE) variance_in_range(x, function(x) reduce(x, "var", na_rm))
