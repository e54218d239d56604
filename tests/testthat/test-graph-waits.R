# How often calls wait for the device, and how much they copy. Both back ends count alike.

test_that("a call waits only for what R must know", {
  set.seed(1)
  x <- creategpu(rnorm(6000))
  m <- creategpu(random_matrix(60, 100))
  waits <- function(call) cost_of(cudamatrix:::stored(eval(call)))$waits
  never <- alist(
    exp(x) + 1, colSums(m), cumsum(x), order(x), m[3, ], m[c(5, 2), ], x[-1], x[2:5999], t(m), crossprod(m),
    sweep(m, 2, colMeans(m))
  )
  for (call in never) expect_identical(waits(call), 0, label = deparse1(call))
  i <- order(x)
  pairs <- creategpu(cbind(1:60, 100:41))
  once <- alist(
    sum(x), var(x), max(x), x[7], x[x > 0], which(x > 0), m[m[, 1] > 0, ], x[i], `[<-`(x, i, -x), median(x),
    quantile(x), sort(x), range(x), max(x, na.rm = TRUE), m[pairs], cov(m), cor(m)
  )
  for (call in once) expect_identical(waits(call), 1, label = deparse1(call))
  expect_identical(cost_of(gpusync(x))$waits, 1)
})

test_that("solve does not estimate the condition of a matrix that is far from singular", {
  set.seed(1)
  a <- creategpu(positive_definite(50))
  b <- creategpu(rnorm(50))
  unchecked <- cost_of(solve(a, b, tol = 0))$waits
  expect_lte(cost_of(solve(a, b))$waits, unchecked + 2)
  expect_lte(cost_of(solve(a))$waits, unchecked + 2)
})

test_that("temporaries that R has not collected force no copy", {
  x <- gpusync(onesgpu(1e5))
  cost <- cost_of(for (j in 1:100) {
    total <- sum(x^2)
    x[j] <- 2
  })
  expect_lt(cost$bytes_allocated, 8e5)
  expect_identical(total, 1e5 + 99 * 3)

  set.seed(2)
  a <- creategpu(random_matrix(2000, 40))
  orthonormalise <- function(project) {
    q <- gpusync(zerosgpu(2000, 40))
    for (j in 1:40) {
      v <- a[, j] - q %*% project(q, a[, j])
      q[, j] <- v / sqrt(sum(v^2))
    }
    expect_lt(orthogonality_ratio(gathergpu(q)), 30)
  }
  allocated <- function(project) cost_of(orthonormalise(project))$bytes_allocated
  expect_equal(allocated(function(q, v) t(q) %*% v), allocated(crossprod), tolerance = 0.05)
})

test_that("an expression that is still wanted keeps the values from before an assignment", {
  program <- function(x, i) {
    kept <- list()
    for (j in 1:30) {
      kept <- c(kept, list(x * j, t(x), rev(x), x[i] + 0, (x + 1)[2:3], cumsum(-x)))
      x[j] <- -j
      x[1:50] <- rev(x)[1:50] + x[[j]]
      x[i] <- rep_len(x, length(i))
      i[2] <- i[[2]] + 1L
    }
    list(x, i, kept)
  }
  expect_like_base(program, as.double(1:5000), c(70L, 100L, 9L), on = list(1, 1:2), tolerance = 0)
})

test_that("a few elements of an expression cost no more than their own memory", {
  x <- gpusync(onesgpu(300, 200))
  y <- gpusync(x * 2)
  expect_equal(cost_of(row <- (x + exp(y) * x)[1, ])$bytes_allocated, 8 * 200)
  expect_equal(gathergpu(row), rep(1 + exp(2), 200))
  total <- x + y
  expect_equal(cost_of(for (i in 1:50) total[i, ])$bytes_allocated, 8 * 200 * (50 + 300))
})

test_that("a kept comparison gives up its operands when memory is short", {
  size <- 8e5
  for (spare in c(0.2, 0.7)) {
    with_room((2 + spare) * size, {
      kept <- gpusync(runifgpu(1e5, seed = 1)) > gpusync(runifgpu(1e5, seed = 2))
      other <- gpusync(onesgpu(1.5e5))
    })
    expect_identical(gathergpu(kept), as.vector(runifgpu(1e5, seed = 1)) > as.vector(runifgpu(1e5, seed = 2)))
    rm(kept, other)
  }
})
