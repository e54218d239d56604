host_twins <- list(
  list(mmgpu, base::`%*%`), list(crossprodgpu, base::crossprod), list(tcrossprodgpu, base::tcrossprod)
)

test_that("products of ordinary operands have base R's values, shapes, labels and errors", {
  operands <- shaped_samples[names(shaped_samples) != "cube"]
  for (twin in host_twins) {
    for (x in operands) {
      for (y in operands) {
        expect_null(difference(outcome(twin[[1]], list(x, y)), outcome(twin[[2]], list(x, y)), 1e-14, 0, FALSE))
      }
    }
  }
  expect_equal(crossprodgpu(trees), crossprod(as.matrix(trees)))
  expect_equal(tcrossprodgpu(Matrix::Matrix(c(1, 3, 5, 7, 2, 9), 2)), tcrossprod(matrix(c(1, 3, 5, 7, 2, 9), 2)))
  expect_error(crossprodgpu(diag(2), diag(3)), "non-conformable", class = "cudamatrix_error")
  expect_error(mmgpu(1, 1, type = "integer"), "'type'", class = "cudamatrix_error")
})

test_that("sums and transposes of ordinary operands are exact", {
  for (x in c(edge_values, shaped_samples[!names(shaped_samples) %in% c("cube", "annotated")])) {
    real <- `storage.mode<-`(x, "double")
    expect_true(identical(tgpu(x), t(real)))
    expect_true(identical(addgpu(x, x), real + real))
  }
  expect_identical(dim(addgpu(1:6, matrix(1:6, 2))), 2:3)
  expect_error(tgpu(shaped_samples$cube), "not a matrix", class = "cudamatrix_error")
  expect_error(addgpu(1:2, 1:3), "same number", class = "cudamatrix_error")
})

test_that("type chooses the precision, wherever the operands are", {
  set.seed(1)
  x <- random_matrix(40, 40)
  expect_identical(tgpu(x, type = "single"), t(as_single(x)))
  expect_identical(addgpu(x, t(x), type = "single"), as_single(as_single(x) + t(as_single(x))))
  expect_true(identical(tgpu(c(NA, NaN), type = "single"), t(c(NA, NaN))))
  for (f in list(mmgpu, crossprodgpu, tcrossprodgpu, addgpu)) {
    out <- f(x, x, type = "single")
    expect_identical(out, as_single(out))
    expect_equal(out, f(x, x), tolerance = 1e-5)
    expect_true(is_single(f(creategpu(x), x, type = "single")))
    expect_false(is_single(f(creategpu(x, type = "single"), creategpu(x, type = "single"), type = "double")))
    expect_equal(gathergpu(f(creategpu(x), x)), f(x, x))
  }
  expect_equal(cost_of(crossprodgpu(x))$bytes_uploaded, 8 * length(x))
})

test_that("any shape works in any room, and stays within it", {
  set.seed(2)
  shapes <- list(c(301, 257, 290), c(3, 5, 20011), c(20011, 2, 3), c(2, 20011, 3), c(513, 700, 1), c(1, 1, 50000))
  for (shape in shapes) {
    # Small whole numbers make every order of summation exact.
    whole <- function(rows, cols) matrix(sample(-9:9, rows * cols, TRUE), rows)
    a <- whole(shape[[1]], shape[[3]])
    b <- whole(shape[[3]], shape[[2]]) + 0
    narrow <- if (nrow(a) < 1000) a else t(a)
    for (room in c(2e4, 2e5, 1e6)) {
      with_room(room, for (type in c("double", "single")) {
        expect_identical(mmgpu(a, b, type), a %*% b)
        expect_identical(crossprodgpu(t(a), b, type), a %*% b)
        expect_identical(tcrossprodgpu(a, t(b), type), a %*% b)
        expect_identical(tcrossprodgpu(narrow, type = type), tcrossprod(narrow))
        expect_identical(crossprodgpu(t(narrow), type = type), tcrossprod(narrow))
        expect_identical(tgpu(b, type), t(b))
        expect_identical(addgpu(a, a^2, type), a + a^2)
      })
    }
  }
})

test_that("large tiles overlap safely, and a cross product is symmetric to the last bit", {
  set.seed(3)
  n <- if (gpubackend() == "cuda") 3001 else 1101
  a <- random_matrix(n, n + 200)
  b <- random_matrix(n + 200, n - 100)
  expected <- list(a %*% b, crossprod(a), t(a), a + a)
  for (room in c(100, 0.5) * 8 * length(a)) {
    actual <- with_room(room, list(mmgpu(a, b), crossprodgpu(a), tgpu(a), addgpu(a, a)))
    expect_lt(max(unlist(Map(function(x, y) max(abs(x - y)), actual, expected))), 1e-10)
    expect_true(identical(actual[[2]], t(actual[[2]])))
  }
})

test_that("garbage is collected before the tiles shrink, and no room at all is an error", {
  a <- diag(200)
  cost <- with_room(1e6, cost_of({
    zerosgpu(1.2e5)
    mmgpu(a, a)
  }))
  expect_equal(cost$bytes_uploaded, 2 * 8 * length(a))
  held <- onesgpu(1)
  with_room(0, {
    expect_error(mmgpu(a, a), class = "cudamatrix_out_of_memory")
    expect_error(tgpu(a), class = "cudamatrix_out_of_memory")
  })
})

test_that("a streamed product can be interrupted, and leaks nothing", {
  a <- matrix(1, 3000, 3000)
  before <- live_bytes()
  with_room(2000, expect_error(within_seconds(0.3, mmgpu(a, a)), "time limit"))
  expect_identical(gpustats()$bytes_live, before)
})
