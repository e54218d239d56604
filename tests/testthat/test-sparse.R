samples <- function() {
  special <- random_sparse(5, 4, 0.5)
  special[cbind(c(1, 3, 5), c(2, 2, 4))] <- c(NA, Inf, -Inf)
  list(
    plain = random_sparse(7, 5), labelled = labelled(random_sparse(4, 6)), special = special,
    zero = random_sparse(3, 3, 0), full = random_sparse(2, 3, 1), row = random_sparse(1, 6, 0.6)
  )
}

test_that("every sparse class goes to the device and back", {
  set.seed(1)
  s <- labelled(random_sparse(6, 6), c("down", "across"))
  inputs <- list(
    s, s > 0, methods::as(s, "nMatrix"), methods::as(s, "TsparseMatrix"), methods::as(s, "RsparseMatrix"),
    Matrix::forceSymmetric(s), Matrix::tril(s), Matrix::diagN2U(Matrix::triu(s)), Matrix::Diagonal(3),
    Matrix::Diagonal(x = c(2, NA)), methods::as(c(2L, 3L, 1L), "pMatrix"), random_sparse(0, 3), random_sparse(3, 0),
    methods::new("dgTMatrix", i = c(0L, 0L), j = c(1L, 1L), x = c(1, 2), Dim = c(2L, 2L))
  )
  for (x in inputs) {
    device <- creategpu(x)
    expect_true(isgpu(device))
    back <- gathergpu(device)
    expect_s4_class(back, if (is.logical(as.matrix(x))) "lgCMatrix" else "dgCMatrix")
    expect_identical(densified(back), densified(x))
    expect_identical(gathergpu(as.matrix(device)), densified(x))
    for (dense in list(densified(x), creategpu(densified(x)))) {
      expect_identical(densified(gathergpu(sparsegpu(dense))), densified(x))
    }
  }
  expect_identical(gathergpu(creategpu(s)), s)
  expect_identical(gathergpu(creategpu(s, type = "single"))@x, as_single(s@x))
  s@i[[1]] <- 99L
  expect_error(creategpu(s), "not valid", class = "cudamatrix_error")
  expect_error(sparsegpu(letters), "numeric or logical")
  expect_error(svdgpu(sparsegpu(diag(2))), "must be dense")
})

test_that("operators with a scalar are right, and sparse if they keep zero", {
  set.seed(2)
  for (name in c("+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|")) {
    f <- get(name)
    for (scalar in list(0, 2, -0.5, NA, Inf, 1L)) {
      for (flip in c(FALSE, TRUE)) {
        g <- function(s, v) if (flip) f(v, s) else f(s, v)
        for (s in samples()[2:3]) expect_like_matrix(g, s, scalar, dense_reference = TRUE, info = c(name, scalar))
        expect_identical(inherits(g(creategpu(s), scalar), "gpusparse"), isTRUE(g(0, scalar) == 0))
      }
    }
  }
})

test_that("element-wise functions are right, and sparse if they keep zero", {
  set.seed(3)
  functions <- list(
    abs, sqrt, exp, expm1, log, log1p, cos, sin, sign, floor, tanh, gamma, is.na, is.nan, is.finite, is.infinite, `-`,
    `!`, function(x) round(x, 1), function(x) log(x, 3), function(x) -(x > 0) * 1
  )
  for (f in functions) {
    for (store in storages) {
      for (s in samples()) expect_like_matrix(f, s, store = store, dense_reference = TRUE)
      expect_identical(inherits(f(store(s)), "gpusparse"), isTRUE(suppressWarnings(f(0)) == 0))
    }
  }
  expect_like_matrix(cumsum, samples()$plain, dense_reference = TRUE)
})

test_that("operators take sparse, dense and vector operands", {
  set.seed(4)
  for (s in samples()) {
    others <- list(
      random_sparse(nrow(s), ncol(s)), s, random_matrix(nrow(s), ncol(s)), rnorm(nrow(s)), rnorm(length(s)),
      replace(rnorm(nrow(s)), 1, NA), c(2, 3), random_matrix(9, 9), random_sparse(9, 9)
    )
    for (other in others) {
      for (f in list(`+`, `-`, `*`, `/`, `>`, `&`)) {
        expect_like_matrix(f, s, other, dense_reference = TRUE)
        expect_like_matrix(f, other, s, store = bandedgpu, dense_reference = TRUE)
      }
    }
  }
  s <- creategpu(random_sparse(4, 4))
  for (out in list(s + s, s * diag(4), 1:4 * s, s - random_sparse(4, 4), Matrix::Diagonal(4) + s)) {
    expect_s3_class(out, "gpusparse")
  }
  expect_s3_class(s + diag(4), "gpumatrix")
})

test_that("products agree with Matrix", {
  set.seed(5)
  s <- labelled(random_sparse(40, 7))
  operands <- list(
    s, random_sparse(7, 50), random_sparse(40, 7, 0), random_matrix(7, 3), labelled(random_matrix(7, 45)),
    random_matrix(45, 40), random_matrix(40, 7), random_matrix(2, 7) > 0, random_matrix(7, 0)
  )
  for (store in storages) {
    for (f in list(`%*%`, crossprod, tcrossprod)) {
      for (other in operands) {
        expect_like_matrix(f, s, other, store = store, dense_reference = TRUE)
        expect_like_matrix(f, other, s, store = store, dense_reference = TRUE)
      }
    }
    expect_like_matrix(function(s, x, y) list(s %*% x, y %*% s, crossprod(s, y), crossprod(y, s)), s, 1:7, rnorm(40))
    expect_like_matrix(function(s) list(crossprod(s), tcrossprod(s), crossprod(s > 0) + 0), s, dense_reference = TRUE)
    expect_like_matrix(`%*%`, s, replace(rnorm(7), 2, NaN), store = store)
    expect_like_matrix(`%*%`, s[, 1, drop = FALSE], 1:3, store = store)
    expect_like_matrix(`%*%`, s, 1:6, store = store)
  }
  expect_s3_class(creategpu(s) %*% operands[[2]], "gpusparse")
  expect_s3_class(crossprod(s, creategpu(s)), "gpusparse")
})

test_that("a sparse product is the same by blocks, by sorting and in little memory", {
  set.seed(6)
  a <- random_sparse(300, 200, 0.2)
  b <- random_sparse(200, 60, 0.5)
  expected <- a %*% b
  a <- creategpu(a)
  b <- creategpu(b)
  expect_equal(gathergpu(a %*% b), expected)
  expect_equal(gathergpu(cudamatrix:::multiply_sparse(a, b, most_terms = 5e4)), expected)
  expect_equal(gathergpu(cudamatrix:::multiply_by_sorting(a, b)), expected)
  expect_equal(gathergpu(with_room(8e6, a %*% b)), expected)
  expect_identical(gathergpu(a %*% b), gathergpu(a %*% b))
})

test_that("single precision stays single", {
  set.seed(7)
  host <- random_sparse(50, 50)
  for (store in storages) {
    s <- creategpu(store(host), type = "single")
    x <- creategpu(random_matrix(50, 40), type = "single")
    uses <- list(
      function(s, x) s %*% x, function(s, x) s %*% x[, 1], function(s, x) s %*% s, function(s, x) t(s) * 2 + s,
      function(s, x) s + 1, function(s, x) s * x[, 1], function(s, x) rowMeans(s), function(s, x) diag(s),
      function(s, x) `[<-`(s, 1, 2, value = 0.1), function(s, x) cbind(s, x)[c(3, 1), ]
    )
    for (f in uses) {
      out <- as.matrix(f(s, x))
      expect_true(is_single(out), info = deparse(body(f)))
      expect_equal(gathergpu(out), as.matrix(f(as.matrix(host), gathergpu(x))), tolerance = 1e-5)
    }
    expect_false(is_single(s %*% rnorm(50)))
  }
})

test_that("reductions agree with base R", {
  set.seed(8)
  with_na_rm <- list(sum, mean, min, max, range, prod, rowSums, colSums, rowMeans, colMeans)
  for (store in storages) {
    for (s in samples()) {
      like_base <- function(f) expect_like_matrix(f, s, store = store, dense_reference = TRUE, tolerance = 1e-12)
      for (f in with_na_rm) for (na_rm in c(FALSE, TRUE)) like_base(function(x) f(x, na.rm = na_rm))
      for (f in list(anyNA, diag, t, norm, length, isSymmetric, as.vector, function(x) max(x, -1, x * 2))) like_base(f)
      for (type in c("I", "F", "M", if (!anyNA(s)) "2")) like_base(function(x) norm(x, type))
      like_base(function(x) list(sum(x > 0), any(x > 0), all(x > 0), which(x > 0), which(x > 0, arr.ind = TRUE)))
    }
    expect_true(isSymmetric(store(grid_matrix(5))))
    expect_false(isSymmetric(store(grid_matrix(5, 0.1))))
  }
  expect_like_matrix(function(x) norm(x, "2"), random_sparse(300, 200, 0.05), dense_reference = TRUE, tolerance = 1e-9)
})

test_that("indexing and replacing agree with base R", {
  set.seed(9)
  s <- labelled(random_sparse(8, 6, 0.4))
  picks <- list(2, 2:4, c(5, 1, 1, 3), -2, c(TRUE, FALSE), integer(), 99)
  like_base <- function(f, ...) expect_like_matrix(f, s, ..., dense_reference = TRUE)
  for (i in picks) {
    like_base(function(x, i) list(x[i, ], x[, i], x[, i, drop = FALSE]), i)
    like_base(function(x, i) `[<-`(x, i, , value = 7), i)
    for (j in picks) {
      like_base(function(x, i, j) x[i, j], i, j)
      count <- length((1:8)[i]) * length((1:6)[j])
      for (value in list(0, NA, seq_len(max(count, 1)) - 1)) like_base(`[<-`, i, j, value = value)
    }
  }
  like_base(function(x) list(x["a2", c("b3", "b1")], x[[2, 3]], x[5], x[c(9, 1)], x[cbind(1:6, 6:1)], x[x > 0], x[]))
  like_base(function(x) replace(x, x > 0, 3))
  like_base(function(x) replace(x, cbind(c(1, 1, 8), c(2, 2, 6)), c(4, 0, 5)))
  like_base(function(x) `diag<-`(x, 1:6))
  like_base(function(x, value) `[<-`(x, c(4, 2), 1:3, value = value), random_sparse(2, 3, 0.6))
  like_base(function(x) `[<-`(x, 1:2, 1:2, value = 1:3))
  like_base(function(x) `rownames<-`(x, 1:8))
  like_base(function(x, v) list(cbind(x, x, v), rbind(x, new = 1, diag(6)), cbind(1, x)), rnorm(8))
  expect_error(creategpu(s)[c(1, NA), ], "NA subscripts")
  device <- creategpu(s)
  changed <- device
  changed[1, ] <- 5
  expect_identical(gathergpu(device), s)
})

test_that("other functions never see the list behind a sparse matrix", {
  set.seed(11)
  s <- labelled(as_general(random_sparse(5, 5) + diag(5)))
  uses <- list(
    unname, names, median, as.integer, as.array, c, function(x) rep(x, 2), function(x) sapply(x, abs), unlist,
    function(x) as.matrix(x)[x > 0], function(x) max(as.matrix(x), 2 * x), function(x) `[[<-`(x, 2, 3, value = 9),
    function(x) solve(diag(5) + 1, x), function(x) solvegpu(x, 1:5), function(x) head(x, 2)
  )
  for (f in uses) expect_like_matrix(f, s, dense_reference = TRUE, tolerance = 1e-10)
  expect_identical(unique(creategpu(s)), unique(as.matrix(s)))
  expect_identical(summary(creategpu(s)), Matrix::summary(s))
  expect_true(all.equal(creategpu(s), bandedgpu(s)))
})

test_that("a matrix of a million rows and columns is never made dense", {
  set.seed(10)
  n <- 1e6
  host <- Matrix::sparseMatrix(sample(n, 2e4), sample(n, 2e4), x = rnorm(2e4), dims = c(n, n))
  x <- rnorm(n)
  use <- function(s) {
    s[5:9, ] <- 0
    s[n, 2] <- 4
    list(
      (t(s) + 2 * abs(s)) * x, s %*% t(s), as.vector(crossprod(s, x)), colSums(s), diag(s), mean(s), max(s), norm(s),
      s[-1, c(7, 2)], sum(is.na(s)), s[cbind(n, 2)]
    )
  }
  expect_equal(gathergpu(use(creategpu(host))), in_new_process(host = host, x = x, n = n, code_of = body(use), {
    library(Matrix)
    s <- host
    eval(code_of)
  }))
  expect_length(capture.output(print(creategpu(host))), 13)
  expect_error(creategpu(host) + 1, class = "cudamatrix_out_of_memory")
})

test_that("sparse and banded matrices print briefly", {
  a <- bandedgpu(list(-1, rep(2, 30), -1), -1:1)
  expect_output(print(a), "<gpubanded: 30 x 30, 3 bands, double.*-1 +2 +-1 +\\..*first 10 x 10")
  expect_output(print(sparsegpu(a) > 0), "<gpusparse: 30 x 30, 88 entries, logical.*TRUE")
  expect_output(str(a), "gpubanded \\[30 x 30")
  expect_output(print(sparsegpu(matrix(0, 0, 2))), "0 x 2, 0 entries")
})

test_that("products with one long row, or with columns of odd length, are right", {
  set.seed(1)
  for (rows in c(1, 3)) {
    a <- random_sparse(rows, 1001, 0.5)
    for (width in c(1, 4, 40)) {
      x <- random_matrix(1001, width)
      expect_like_matrix(`%*%`, a, x)
      expect_like_matrix(function(x, a) tcrossprod(x, a), t(x), a)
      single <- creategpu(a, type = "single") %*% creategpu(x, type = "single")
      expect_equal(gathergpu(single), as.matrix(a %*% x), tolerance = 1e-5, ignore_attr = TRUE)
    }
  }
})
