edge_doubles <- c(NA, NaN, Inf, -Inf, 0, -0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 0.1, 2.5, -7.25, 1e-300, 1e300, -1e300)
edge_integers <- c(NA, 0L, 1L, -1L, 2L, -3L, 7L, 46341L, .Machine$integer.max, -.Machine$integer.max)
edge_logicals <- c(NA, TRUE, FALSE)
edge_values <- list(edge_doubles, edge_integers, edge_logicals)

# Either side of the blocks and tiles that the executors work in.
awkward_lengths <- c(0, 1, 2, 31, 33, 255, 256, 257, 1023, 1025, 2049, 70001)

random_matrix <- function(rows, cols) base::matrix(rnorm(rows * cols), rows, cols)

labelled <- function(x, margins = NULL) {
  if (is.null(dim(x))) {
    return(setNames(x, sprintf("e%d", seq_along(x))))
  }
  labels <- lapply(seq_along(dim(x)), function(k) sprintf("%s%d", letters[[k]], seq_len(dim(x)[[k]])))
  dimnames(x) <- setNames(labels, margins)
  x
}

shaped_samples <- list(
  empty = numeric(), scalar = 2, named_scalar = c(a = 3), pair = c(1.5, NA), named = labelled(c(4, -1, 2)),
  six = c(5, 3, 1, 2, 4, 3), integers = c(3L, NA, -2L), logicals = c(TRUE, FALSE, NA),
  unit_matrix = base::matrix(4), matrix = base::matrix(c(1, -2, 3, 0.5, 8, 6), 2),
  labelled_matrix = labelled(base::matrix(1:6, 2), c("down", "across")), tall = base::matrix(6:1 / 2, 3),
  column = labelled(base::matrix(c(1, 2, 3))), no_rows = base::matrix(0, 0, 2),
  cube = labelled(array(c(1:11, 0.5), c(2, 3, 2))), annotated = structure(c(1, 2, 3), note = "kept")
)

as_single <- function(x) gathergpu(creategpu(x, type = "single"))

is_single <- function(x) isgpu(x) && identical(attr(x, "gpuprecision"), "single")

positive_definite <- function(n) base::crossprod(random_matrix(n + 5, n)) + base::diag(n)

hilbert <- function(n) 1 / base::outer(1:n, 0:(n - 1), "+")

orthonormal <- function(rows, cols) base::qr.Q(base::qr(random_matrix(rows, cols)))

with_singular_values <- function(rows, cols, d) orthonormal(rows, length(d)) %*% (d * t(orthonormal(cols, length(d))))

spectra <- function(n) {
  list(
    even = seq(2, 1, length.out = n), clustered = 1 + (seq_len(n) %% 3) + 1e-14 * seq_len(n),
    graded = 10^seq(0, -6, length.out = n), steep = 10^seq(0, -16, length.out = n),
    deficient = replace(seq(2, 1, length.out = n), -seq_len(ceiling(n / 2)), 0),
    one_tiny = replace(rep(1, n), n, 1e-16)
  )
}

# Errors over what rounding explains, as in LAPACK's tests, which accept up to 30.
residual_ratio <- function(x, approximation, eps = 2^-52) {
  base::norm(x - approximation) / max(base::norm(x), 1e-300) / (max(dim(x)) * eps)
}

orthogonality_ratio <- function(q, eps = 2^-52) base::norm(base::crossprod(q) - base::diag(ncol(q))) / (nrow(q) * eps)

precisions <- c(double = 2^-52, single = 2^-23)

# A regression with an aliased column, and responses for the usual families.
regression_data <- function(rows, cols = 6) {
  x <- labelled(cbind(1, random_matrix(rows, cols - 1)))
  x[, 4] <- x[, 2] - x[, 3]
  eta <- drop(x %*% rep(0.2, cols))
  list(
    x = x, normal = eta + rnorm(rows), binary = rbinom(rows, 1, plogis(eta)), count = rpois(rows, exp(eta)),
    positive = rgamma(rows, 5, 5 / exp(eta)), w = rpois(rows, 2), offset = runif(rows) / 10
  )
}
