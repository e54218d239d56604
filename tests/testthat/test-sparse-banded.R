test_that("diagonals are taken as by bandSparse, with no padding", {
  set.seed(1)
  offsets <- c(3, -7, 0, -1)
  columns <- random_matrix(8, 4)
  expected <- as.matrix(Matrix::bandSparse(8, k = offsets, diagonals = columns))
  exact <- lapply(1:4, function(k) columns[seq_len(8 - abs(offsets[[k]])), k])
  for (x in list(columns, creategpu(columns), exact, lapply(exact, creategpu), as.data.frame(columns))) {
    expect_equal(gathergpu(as.matrix(bandedgpu(x, offsets))), expected, ignore_attr = TRUE)
  }
  expect_identical(gathergpu(as.matrix(bandedgpu(list(1:3, 5), 0:1))), rbind(c(1, 5, 0), c(0, 2, 5), c(0, 0, 3)))
  expect_true(is_single(diag(bandedgpu(list(creategpu(1:3, type = "single"), 5), 0:1))))
  expect_error(bandedgpu(list(1:3, 1:7), 0:1), "do not fit")
  expect_error(bandedgpu(columns, c(0, 1, 2, 8)), "between -7 and 7")
  expect_error(bandedgpu(columns, 0:1), "4 diagonals")
  for (bad in list(c(0, 0, 1, 2), c(0, 1, 2, NA), 1:4 / 3, "a")) expect_error(bandedgpu(columns, bad), "whole numbers")
})

test_that("any matrix converts, and stays banded under t and scaling", {
  set.seed(2)
  for (x in list(labelled(random_sparse(9, 4)), random_sparse(3, 20), random_sparse(2, 2, 0), grid_matrix(4))) {
    for (input in list(x, as.matrix(x), creategpu(x))) expect_identical(gathergpu(bandedgpu(input)), x)
    v <- rnorm(nrow(x))
    for (f in list(t, function(x) -x, function(x) 2 * x, function(x) x / v)) {
      expect_s3_class(f(bandedgpu(x)), "gpubanded")
      expect_like_matrix(f, x, store = bandedgpu, dense_reference = TRUE)
    }
  }
})

test_that("products read nothing out of bounds, for any number of bands", {
  set.seed(3)
  for (n in c(1, 2, 255, 257, 1000)) {
    for (count in unique(pmin(c(1, 5, 6, 7, 40), 2 * n - 1))) {
      offsets <- c(n - 1, sample(2 * n - 2, count - 1) - n)
      host <- Matrix::bandSparse(n, k = offsets, diagonals = lapply(n - abs(offsets), rnorm))
      for (width in c(1, 3, 20)) {
        # A read beyond one column would meet the NaN in the next.
        x <- random_matrix(n, width)
        x[, seq_len(width) %% 2 == 0] <- NaN
        expect_like_matrix(`%*%`, host, x, store = bandedgpu)
      }
    }
  }
})

test_that("an addition joins the product's pass", {
  set.seed(4)
  host <- grid_matrix(9, 0.3)
  for (type in names(precisions)) {
    a <- creategpu(bandedgpu(host), type = type)
    for (width in c(1, 4)) {
      x <- creategpu(random_matrix(81, width), type = type)
      y <- creategpu(random_matrix(81, width), type = type)
      product <- gpusync(a %*% x)
      for (f in list(`+`, `-`, function(p, y) y - p, function(p, y) y + p)) {
        expect_identical(cost_of(out <- gpusync(f(a %*% x, y)))$fused_passes, 1)
        expect_identical(gathergpu(out), gathergpu(f(product, y)))
      }
    }
  }
})

test_that("a waiting product keeps its value", {
  host <- grid_matrix(3)
  a <- bandedgpu(host)
  x <- creategpu(1:9)
  y <- creategpu(9:1)
  expected <- as.matrix(host %*% 1:9)
  waiting <- replicate(4, a %*% x, simplify = FALSE)
  sums <- list(waiting[[1]] + y, waiting[[1]] - y, waiting[[2]] + waiting[[2]], waiting[[3]] + waiting[[4]] + y)
  scalgpu(x, 0)
  y[1] <- 0
  expect_equal(gathergpu(sums), list(expected + 9:1, expected - 9:1, 2 * expected, 2 * expected + 9:1))
  for (product in waiting) expect_equal(base::sum(unclass(product)), sum(expected))
})
