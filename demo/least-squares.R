# Least squares by the normal equations: one function, given ordinary and then device arrays.
library(cudamatrix)

least_squares <- function(x, y) {
  r <- chol(crossprod(x))
  drop(backsolve(r, backsolve(r, crossprod(x, y), transpose = TRUE)))
}

milliseconds <- function(code) {
  start <- Sys.time()
  force(code)
  1000 * as.numeric(Sys.time() - start, units = "secs")
}

compare <- function(title, x, y) {
  cat(sprintf("\n%s: %d observations, %d coefficients\n", title, nrow(x), ncol(x)))
  base_time <- milliseconds(expected <- least_squares(x, y))
  # The first call also starts the libraries, so the second is timed.
  gpusync(least_squares(creategpu(x), creategpu(y)))
  invisible(gc())
  upload_time <- milliseconds(device <- gpusync(list(x = creategpu(x), y = creategpu(y))))
  device_time <- milliseconds(actual <- gathergpu(least_squares(device$x, device$y)))
  difference <- max(abs(actual - expected)) / max(abs(expected))
  cat(sprintf("  base R      %8.1f ms\n", base_time))
  cat(sprintf("  cudamatrix  %8.1f ms, after %.1f ms to upload\n", device_time, upload_time))
  cat(sprintf("  coefficients agree to %.1e, relative to the largest\n", difference))
  stopifnot(difference < 1e-8)
}

backend <- gpubackend()
cat("Back end:", backend, "\n")

if (requireNamespace("Matrix", quietly = TRUE)) {
  data("KNex", package = "Matrix")
  compare("Koenker and Ng", as.matrix(KNex$mm), KNex$y)
}

size <- if (backend == "cuda") c(200000, 1000) else c(20000, 200)
set.seed(1)
x <- matrix(runif(prod(size), -1, 1), size[[1]])
compare("Simulated", x, drop(x %*% rnorm(size[[2]])) + rnorm(size[[1]]))
