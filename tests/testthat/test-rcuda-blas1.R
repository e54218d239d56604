test_that("the reductions agree with their formulas", {
  set.seed(1)
  for (x in c(lapply(awkward_lengths, rnorm), list(c(2, -5, 5, 0, 0), c(NA, 1, -3), c(-2L, 1L), random_matrix(3, 4)))) {
    for (input in list(x, to_device(x))) {
      expect_identical(amaxgpu(input), which.max(abs(x)))
      expect_identical(amingpu(input), which.min(abs(x)))
      expect_equal(asumgpu(input), sum(abs(x)), tolerance = 1e-14)
      expect_equal(nrm2gpu(input), sqrt(sum(x^2)), tolerance = 1e-14)
      expect_equal(dotgpu(input, rev(x)), sum(x * rev(x)), tolerance = 1e-13)
    }
  }
  for (scale in c(1e-320, 1e-200, 1e200)) {
    expect_equal(nrm2gpu(creategpu(c(3, 4) * scale)) / scale, 5, tolerance = 1e-14)
  }
  expect_identical(dotgpu(creategpu(46341L, type = "integer"), 46341L), 46341^2)
})

test_that("in-place functions write their target, and nothing else", {
  for (type in c("double", "single")) {
    x <- creategpu(c(1, 2, NA, 4), type = type)
    y <- creategpu(labelled(matrix(c(10, 20, 30, 40), 2)), type = type)
    expected <- gathergpu(y)
    cost <- cost_of(out <- axpygpu(x, y, alpha = 2L))
    expect_equal(cost$bytes_allocated, 0)
    expect_true(identical(gathergpu(y), expected + 2 * c(1, 2, NA, 4)))
    expect_identical(gathergpu(out), gathergpu(y))
    expect_equal(cost_of(for (i in 1:3) scalgpu(copygpu(x, y), 0.5))$bytes_allocated, 0)
    expect_identical(as.vector(y), c(0.5, 1, NA, 2))
    expect_identical(as.vector(x), c(1, 2, NA, 4))
    expect_identical(as.vector(axpygpu(4:1, y)), c(4.5, 4, NA, 3))
    expect_identical(is_single(y), type == "single")
  }
})

test_that("an output may also be an input", {
  x <- creategpu(matrix(1:400, 20))
  expected <- gathergpu(x) * 2
  expect_identical(gathergpu(axpygpu(x, x)), expected)
  expect_identical(gathergpu(axpygpu(t(x), x)), expected + t(expected))
  expect_identical(as.vector(copygpu(rev(x), x)), rev(expected + t(expected)))
})

test_that("bad operands are refused before anything is written", {
  y <- onesgpu(3)
  expect_error(axpygpu(1:2, y), "'x' \\(length 2\\) and 'y' \\(length 3\\)", class = "cudamatrix_error")
  expect_error(dotgpu(y, eyegpu(2)), "same number of elements", class = "cudamatrix_error")
  expect_error(axpygpu(y, c(1, 2, 3)), "'y'.*creategpu", class = "cudamatrix_error")
  expect_error(scalgpu(unclass(y), 2), "creategpu", class = "cudamatrix_error")
  expect_error(copygpu(y, onesgpu(3, type = "integer")), "double or single", class = "cudamatrix_error")
  expect_error(scalgpu(y, 1:2), "'alpha'", class = "cudamatrix_error")
  expect_error(copygpu(letters[1:3], y), "character", class = "cudamatrix_error")
  expect_identical(gathergpu(y), c(1, 1, 1))
})
