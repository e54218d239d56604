# Runs `calls` on device arrays and on their ordinary twins, in a process that attaches `packages`.
on_both_sides <- function(packages, calls, implicit = "allow") {
  in_new_process(packages = packages, calls = calls, implicit = implicit, {
    for (package in packages) library(package, character.only = TRUE)
    m <- matrix(c(4, 1, 0, 2, 3, 1, 0, 1, 5), 3)
    host <- list(A = m, v = c(2, 0.5, 3), dense = Matrix::Matrix(m), sparse = Matrix::Matrix(m, sparse = TRUE), m = m)
    device <- replace(host, c("A", "v"), lapply(host[c("A", "v")], creategpu))
    expected <- lapply(calls, eval, host, globalenv())
    options(cudamatrix.implicit = implicit)
    actual <- lapply(calls, function(call) gathergpu(eval(call, device)))
    as.character(calls)[!mapply(function(a, b) isTRUE(all.equal(a, b)), expected, actual)]
  })
}

in_both_orders <- function(package) list(c("cudamatrix", package), c(package, "cudamatrix"))

test_that("device arrays work beside Matrix, in either attach order", {
  for (packages in list(c("cudamatrix", "Matrix"), c("Matrix", "cudamatrix"))) {
    out <- in_new_process(packages = packages, {
      for (package in packages) library(package, character.only = TRUE)
      m <- matrix(c(4, 1, 1, 3), 2)
      own <- function(x, v) {
        list(
          x %*% v, crossprod(x), tcrossprod(v, x), t(x), solve(x), solve(m, v), chol(x), diag(x), rowSums(x),
          drop(x %*% v), which(x > 1), kronecker(x, x), mean(x), norm(x, "F"), norm(x), isSymmetric(x),
          diff(v), head(x, 1)
        )
      }
      mixed <- function(x, v) {
        others <- list(sparseMatrix(1:2, 2:1, x = c(2, 5)), Matrix(m + 1:4), Diagonal(2))
        unlist(recursive = FALSE, lapply(others, function(s) {
          list(
            s %*% x, x %*% s, s %*% v, v %*% s, crossprod(s, x), tcrossprod(x, s), s + x, x * s, s * v, s > x,
            solve(s, v), solve(s, x), solve(x, s), kronecker(s, x), cbind(s, v), rbind(x, s)
          )
        }))
      }
      options(cudamatrix.implicit = "error")
      device <- lapply(own(creategpu(m), creategpu(1:2)), gathergpu)
      options(cudamatrix.implicit = "allow")
      device <- c(device, mixed(creategpu(m), creategpu(1:2)))
      dense <- function(results) lapply(results, function(x) unname(as.matrix(x)))
      list(device = dense(device), host = dense(c(own(m, 1:2 + 0), mixed(m, 1:2 + 0))))
    })
    expect_equal(out$device, out$host)
  }
})

test_that("slots, methods and as() take a device array for its ordinary twin", {
  holder <- methods::setClass(
    "holder", list(v = "numeric", m = "matrix", l = "logical", i = "integer", a = "array"), where = new.env()
  )
  expect_like_base(function(v, m, a) {
    attributes(holder(v = v, m = m, l = v > 1, i = which(v > 1), a = a))[c("v", "m", "l", "i", "a")]
  }, c(1, 2), diag(2), array(0, 1:3), implicit = "allow")
  where <- new.env()
  methods::setGeneric("kind_of", function(x) standardGeneric("kind_of"), where = where)
  for (kind in c("numeric", "integer", "logical", "matrix", "array")) {
    methods::setMethod("kind_of", kind, as.function(list(x = NULL, kind)), where = where)
  }
  for (x in shaped_samples[c("six", "integers", "logicals", "matrix", "cube")]) {
    expect_like_base(where$kind_of, x)
    for (class in c("numeric", "integer", "matrix", "array", "character")) {
      expect_like_base(function(x) methods::as(x, class), x, implicit = "allow", info = class)
    }
  }
})

test_that("Matrix takes device arrays where it takes ordinary ones", {
  calls <- alist(
    Diagonal(x = colSums(A)), sparseMatrix(which(v > 0), 1:3, x = v), dense[v > 1, ], sparse[v > 1, v > 1],
    sparse[which(v > 1), ], `[<-`(dense, 1, , value = v), as(A, "CsparseMatrix"), Matrix(A), triu(A), bdiag(A, A),
    all.equal(sparse, creategpu(sparse)), is.object((sparse * v)@x)
  )
  for (packages in in_both_orders("Matrix")) expect_identical(on_both_sides(packages, calls), character())
})

test_that("Bioconductor's generics keep their methods, and gain ours, in either order", {
  skip_if(!nzchar(system.file(package = "DelayedArray")), "DelayedArray is not installed")
  calls <- alist(
    var(Rle(c(1, 1, 2))), as.matrix(sweep(DelayedArray(m), 2, 1:3)), rowSums(DelayedArray(m)), order(Rle(3:1)),
    var(v), sd(v), order(v), order(1:3, v), pmax(v, 1), pmax(1, v), rank(v), which(v > 1), which.max(v), cor(A),
    cov(m, A), rowSums(A), sweep(A, 2, v), apply(A, 1, var), drop(A), norm(A), solve(m, v), crossprod(A), t(A)
  )
  for (packages in in_both_orders("DelayedArray")) {
    expect_identical(on_both_sides(packages, calls, implicit = "error"), character())
  }
})
