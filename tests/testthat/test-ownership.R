descendants_of <- function(x) {
  renamed <- x
  colnames(renamed) <- c("p", "q")
  list(
    unclass(x), t(t(x)), t(x), renamed, structure(x, note = 1), x + 0, creategpu(x), x[, 1:2], c(x),
    `dim<-`(x, NULL), replace(x, 1, x[1]), x[], drop(x), as.matrix(x), pmin(x), scalegpu(x, 1)
  )
}

values_of <- function(arrays) lapply(arrays, function(x) sort(as.vector(x)))

test_that("writing or freeing an array changes its aliases, and nothing made from it", {
  histories <- list(
    identity,
    # R may discard its wrapper at the end of an assignment like this one.
    function(x) {
      x <- creategpu(x)
      attr(x, "note") <- 1
      x
    },
    function(x) unserialize(serialize(x, NULL)),
    function(x) {
      stats::cor(x)
      x
    }
  )
  for (n in c(10, 1000)) {
    for (history in histories) {
      original <- as.double(seq_len(n))
      x <- history(creategpu(original, ncol = 2))
      alias <- x
      made <- descendants_of(x)
      scalgpu(x, 2)
      expect_identical(as.vector(alias), 2 * original)
      later <- descendants_of(x)
      freegpu(x)
      expect_error(sum(alias), "freed", class = "cudamatrix_error")
      expect_identical(unique(values_of(made)), list(original))
      expect_identical(unique(values_of(later)), list(2 * original))
    }
  }
})

test_that("every use of a freed array is an error", {
  x <- eyegpu(3)
  freegpu(x)
  uses <- list(gathergpu, print, t, solve, cor, function(x) x + 1, function(x) x %*% x, scalgpu, function(x) x[1])
  for (use in uses) expect_error(use(x), "freed", class = "cudamatrix_error")
  expect_null(freegpu(x))
  expect_error(freegpu(1:3), "device array", class = "cudamatrix_error")
})

test_that("host reads follow device writes, and device reads follow host writes", {
  x <- creategpu(c(1, 2, 3))
  read <- function(x) vapply(1:3, function(i) .subset2(x, i), 0)
  expect_identical(read(x), c(1, 2, 3))
  scalgpu(x, 2)
  expect_identical(read(x), c(2, 4, 6))
  plain <- unclass(x)
  plain[2] <- 0
  class(plain) <- class(x)
  expect_identical(c(sum(plain), sum(x)), c(8, 12))
})

test_that("a plain vector that carries the class is trusted for its data", {
  x <- creategpu(matrix(c(4, 1, 1, 3), 2))
  stray <- base::drop(x[, 1, drop = FALSE])
  expect_identical(gathergpu(stray * 2), c(8, 2))
  plain <- c(1, 2)
  class(plain) <- class(x)
  expect_identical(gathergpu(x %*% plain), matrix(c(6, 7)))
  expect_error(scalgpu(plain, 2), "creategpu", class = "cudamatrix_error")
  spectrum <- fft(creategpu(c(1, 2)))
  expect_false(isgpu(spectrum))
  expect_identical(spectrum * 2, fft(c(1, 2)) * 2)
  expect_identical(spectrum[2], fft(c(1, 2))[2])
  expect_output(print(spectrum), "3\\+0i")
})
