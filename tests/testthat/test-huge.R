n <- 2^31 + 6

test_that("an array may have more than 2^31 elements", {
  skip_if(gpubackend() == "cpu" && !nzchar(Sys.getenv("CUDAMATRIX_TEST_HUGE")), "takes 8 GiB and a minute")
  skip_if_racecheck()
  x <- onesgpu(n, type = "single")
  x[n - 1] <- 7
  expect_identical(length(x), n)
  expect_identical(c(x[n], x[n - 1], sum(x), which.max(x)), c(1, 7, n + 6, n - 1))
  freegpu(x)
})

test_that("such a matrix goes through arithmetic, reductions, t, indexing, products and transfers", {
  skip_if_instrumented("too slow under a sanitizer")
  capture.output(devices <- gpuquery())
  skip_if(gpubackend() == "cpu" || devices[[gpudevice()]]$memory < 2^36, "takes a card of 64 GiB, and 40 on the host")
  rows <- 65537
  cols <- 32771
  down <- seq_len(rows) %% 7
  across <- seq_len(cols) %% 5
  x <- outer(creategpu(down), creategpu(across), "+") * 2 + 1
  element <- function(i, j) outer(down[i], across[j], "+") * 2 + 1
  row_sums <- cols * (2 * down + 1) + 2 * sum(across)
  column_sums <- rows * (2 * across + 1) + 2 * sum(down)
  gpusync(x)
  expect_gt(length(x), 2^31)
  expect_identical(c(sum(x), range(x)), c(sum(row_sums), 1, 21))
  expect_identical(gathergpu(list(rowSums(x), colSums(x))), list(row_sums, column_sums))
  i <- c(rows, 1, rows - 5)
  j <- c(cols, 2, cols - 1)
  expect_identical(gathergpu(x[i, j]), element(i, j))
  expect_identical(gathergpu(x[, cols]), drop(element(seq_len(rows), cols)))
  expect_identical(gathergpu(x[length(x) - 0:1]), drop(element(rows - 0:1, cols)))
  expect_identical(gathergpu(x %*% onesgpu(cols, 2)), matrix(row_sums, rows, 2))
  expect_identical(drop(gathergpu(crossprod(x, onesgpu(rows)))), column_sums)
  flipped <- gpusync(t(x))
  expect_identical(gathergpu(flipped[j, i]), t(element(i, j)))
  expect_identical(gathergpu(rowSums(flipped)), column_sums)
  freegpu(flipped)
  product <- tcrossprod(creategpu(cbind(2 * down + 1, 1)), creategpu(cbind(1, 2 * across)))
  expect_true(all(product == x))
  freegpu(product)
  host <- gathergpu(x)
  expect_identical(host[i, j], element(i, j))
  again <- creategpu(host)
  expect_true(all(again == x))
  expect_identical(drop(mmgpu(host, rep(1, cols))), row_sums)
  freegpu(again)
  freegpu(x)
})

test_that("a matrix whose workspace LAPACK cannot count is refused", {
  skip_if(gpubackend() != "cpu" || !nzchar(Sys.getenv("CUDAMATRIX_TEST_HUGE")), "takes 4 GiB on the CPU back end")
  x <- matrix(onesgpu(1, type = "single"), 32767, 32767)
  expect_error(eigen(x, symmetric = TRUE), "32767 x 32767 is too large for LAPACK", class = "cudamatrix_error")
})

test_that("scans, filters and selection reach beyond 2^31 elements", {
  skip_if_instrumented("too slow under a sanitizer")
  capture.output(devices <- gpuquery())
  skip_if(gpubackend() == "cpu" || devices[[gpudevice()]]$memory < 2^36, "takes a card of 64 GiB")
  x <- onesgpu(n, type = "single")
  x[n - 1] <- 7
  expect_identical(c(which(x > 1)[[1]], x[x > 1], median(x), quantile(x, 1, names = FALSE)), c(n - 1, 7, 1, 7))
  expect_identical(gathergpu(cummax(x)[n - 2:0]), c(1, 7, 7))
  expect_identical(cumsum(x)[[n]], as_single(n + 6))
  freegpu(x)
})
