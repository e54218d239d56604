# Checks of results that stay cheap for large ones: a sample of the elements, or a residual.

spread_over <- function(length) unique(round(seq(1, length, length.out = min(length, 1000))))

# A few ordinary numbers that stand for a result, wherever it is.
sample_of <- function(x) {
  if (inherits(x, c("gpusparse", "sparseMatrix"))) x <- (x * 1) %*% cos(seq_len(ncol(x)))
  if (isS4(x)) x <- as.matrix(x)
  if (is.list(x)) unlist(lapply(unname(x), sample_of)) else as.double(x[spread_over(length(x))])
}

tolerance_of <- function(type) if (type == "single") 1e-4 else 1e-9

agree <- function(actual, expected, type) isTRUE(all.equal(expected, actual, tolerance = tolerance_of(type)))

# For `holds`, which is given a near() in its type.
near_in <- function(type) function(a, b) agree(sample_of(a), sample_of(b), type)

probe <- function(length) cos(seq_len(length))

# Whether about a tenth of the draws lie between each two deciles.
follows <- function(out, quantile, ...) {
  shares <- vapply(quantile(1:9 / 10, ...), function(q) mean(out <= q), 1)
  all(abs(shares - 1:9 / 10) < 2.5 / sqrt(length(out)))
}

has_mean <- function(out, mean, sd) abs(mean(out) - mean) < 5 * sd / sqrt(length(out))

is_sorted <- function(x) all(x[-1] >= x[-length(x)])

# The image of a probe under the factors of an SVD or of a symmetric eigendecomposition.
recomposed <- function(parts) {
  right <- parts[[length(parts)]]
  parts[[2]] %*% (parts[[1]] * crossprod(right, probe(nrow(right))))
}

# The residual of a least-squares fit is orthogonal to the columns.
fits_least_squares <- function(near, x, y, coefficients) near(crossprod(x, x %*% coefficients), crossprod(x, y))

# What an iterative method reports must be its solution's true residual.
reports_residual <- function(out, a, b) {
  residual <- sqrt(sum((b - a %*% out$x)^2) / sum(b^2))
  abs(residual / out$residuals[[length(out$residuals)]] - 1) < 0.01 || residual < 1e-5
}
