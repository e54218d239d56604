test_that("solve is as accurate as a direct solver, on the device", {
  set.seed(6)
  n <- 225
  bands <- function(...) as_general(Matrix::bandSparse(n, k = -1:1, diagonals = lapply(list(...), rep_len, n)))
  systems <- list(
    laplacian = labelled(grid_matrix(15)), windy = grid_matrix(15, 0.4), upper = Matrix::triu(grid_matrix(15)),
    lower = Matrix::tril(grid_matrix(15)), diagonal = Matrix::Diagonal(x = 1:n), tridiagonal = bands(-1, 2, -1),
    pivoting = bands(1, c(1e-20, 3, 3), -1), small = as_general(random_matrix(3, 3)), one = as_general(matrix(4))
  )
  for (name in names(systems)) {
    a <- systems[[name]]
    for (b in list(rnorm(nrow(a)), labelled(random_matrix(nrow(a), 2)), numeric(nrow(a)), random_matrix(nrow(a), 70))) {
      for (store in storages) {
        expect_like_matrix(solve, a, b, store = store, dense_reference = TRUE, tolerance = 1e-9, info = name)
      }
    }
    single <- lapply(list(a, b[, 1]), creategpu, type = "single")
    x <- with_options(list(cudamatrix.implicit = "error"), do.call(solve, single))
    expect_true(is_single(x))
    expect_lt(relative_residual(a, x, b[, 1]), 1e-3)
  }
})

test_that("solve leaves the hard systems to Matrix", {
  set.seed(7)
  hard <- as_general(random_sparse(300, 300, 0.02) + Matrix::Diagonal(300)[sample(300), ])
  b <- rnorm(300)
  expect_gt(cost_of(x <- solve(creategpu(hard), b))$implicit_downloads, 0)
  expect_equal(gathergpu(x), solve(as.matrix(hard), b))
  a <- grid_matrix(3)
  expect_equal(densified(gathergpu(solve(creategpu(a)))), solve(as.matrix(a)))
  expect_equal(densified(gathergpu(solve(creategpu(a), a))), diag(9))
  expect_true(anyNA(solve(creategpu(a), c(NA, 1:8))))
  free_ends <- bandedgpu(list(-1, c(1, rep(2, 28), 1), -1), -1:1)
  for (singular in list(free_ends, sparsegpu(diag(c(1, 0, 1))), sparsegpu(matrix(1, 9, 9)))) {
    x <- seq_len(nrow(singular))
    for (b in list(x, singular %*% x)) expect_error(solve(singular, b), "singular", class = "cudamatrix_error")
  }
  expect_error(solve(creategpu(a), 1:3), "compatible")
})

test_that("systems of a million equations are solved", {
  skip_if_racecheck()
  n <- 1e6
  x <- sin(seq_len(n))
  for (offsets in list(-1:1, c(-1000, 0, 7), c(-1000, -3, 0))) {
    a <- bandedgpu(lapply(offsets, function(k) if (k == 0) rep(9, n) else -1), offsets)
    out <- with_options(list(cudamatrix.implicit = "error"), solve(a, drop(a %*% x)))
    expect_lt(max(abs(out - x)), 1e-14)
  }
})

on_device <- function(code) gathergpu(with_options(list(cudamatrix.implicit = "error"), code))

test_that("small unknowns are as accurate as large ones", {
  set.seed(1)
  grid <- grid_matrix(30)
  n <- 2000
  links <- Matrix::sparseMatrix(c(ceiling(n * runif(3 * n)^4), 2:n, 1), c(sample(n, 3 * n, TRUE), 1:n), x = 1)
  walk <- links %*% Matrix::Diagonal(x = 1 / Matrix::colSums(links))
  systems <- list(
    plain = list(grid, rep(1, 900)),
    blocks = list(Matrix::bdiag(1, grid), c(1e14, rep(1, 900))),
    columns = list(grid, cbind(1e20, runif(900))),
    decaying = list(grid_matrix(30, shift = 50), c(1, numeric(899))),
    pagerank = list(Matrix::Diagonal(n) - 0.5 * walk, c(1, numeric(n - 1)))
  )
  for (name in names(systems)) {
    a <- as_general(systems[[name]][[1]])
    b <- systems[[name]][[2]]
    expect_lt(max(abs(on_device(solve(creategpu(a), b)) / solve(as.matrix(a), b) - 1)), 1e-11, label = name)
  }
})

test_that("a badly scaled system is solved for any number of right-hand sides, unless tol forbids it", {
  set.seed(2)
  scales <- 10^seq(-12, 12, length.out = 36)
  a <- as_general(scales * grid_matrix(6, 0.3))
  for (width in c(1, 8, 9, 40)) {
    x <- random_matrix(36, width)
    b <- as.matrix(a %*% x)
    expect_equal(gathergpu(solve(creategpu(a), b, tol = 0)), x, tolerance = 1e-12)
    expect_error(solve(creategpu(a), b, tol = 1e-10), "computationally singular", class = "cudamatrix_error")
  }
  expect_equal(on_device(solve(creategpu(a), b)), x, tolerance = 1e-12)
  grid <- creategpu(grid_matrix(6))
  expect_equal(on_device(solve(grid, grid %*% x, tol = 1e-3)), x)
  expect_error(solve(grid, x, tol = 0.5), "computationally singular")
})
