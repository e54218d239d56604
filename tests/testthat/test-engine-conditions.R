failure_of <- function(call, inputs) tryCatch(eval(call, inputs), cudamatrix_error = identity)

mistakes <- alist(
  M + X, M + onesgpu(40), M %*% X, M[7, ], M[1, 2, 3], M[rep(TRUE, 7), ], v[c(-1, 2)], v[[9]], v[[1:2]], v[list(1)],
  M[cbind(-1, 1)], M[, 1] <- 1:4, v[c(1, NA)] <- 1:2, v[1] <- numeric(), cbind(M, X), dim(v) <- 4:5,
  t(creategpu(array(0, 1:3))), rowSums(v), colMeans(M, dims = 2), rowSums(M, na.rm = NA), which(v), order(v, y),
  quantile(c(v, NA)), diag(M) <- 1:2, matrix(v, -1), isSymmetric(v), v$a, solve(X), solve(M, y), solve(M * 0),
  backsolve(M, v, k = 9), chol(X), det(X), eigen(X), svd(M / 0), norm(v), qr.coef(Q, v), qr.solve(X * 0, y), cor(M, X),
  cov(M, use = "none"), scale(M, 1:2), rowsum(M, 1:2), kmeans(X, 99, algorithm = "Lloyd"), P[7, ], P + X, solve(P, y),
  creategpu("a"), creategpu(v, nrow = 4), creategpu(iris), zerosgpu(2, type = "half"), gemmgpu(A = M, B = X, C = C),
  scalgpu(h), rnormgpu(2, sd = -1), lmfitgpu(X, v), cggpu(P, y)
)

test_that("errors keep their wording", {
  inputs <- call_inputs()
  describe <- function(call) paste0(deparse1(call), "\n  ", conditionMessage(failure_of(call, inputs)))
  expect_snapshot(writeLines(vapply(mistakes, describe, "")), cran = TRUE)
})

test_that("an error names the user's call, and holds no data", {
  inputs <- call_inputs()
  for (call in alist(M + X, M %*% X, M[7, ], rowSums(v), solve(X), svd(M / 0), cor(M, X), P[7, ], creategpu("a"),
                     lmfitgpu(X, v), scalgpu(h))) {
    expect_identical(conditionCall(failure_of(call, inputs)), call)
  }
  expect_identical(conditionCall(failure_of(quote(svd(solve(X))), inputs)), quote(solve(X)))
  expect_identical(conditionCall(failure_of(quote(sweep(M, 1, v, function(a, b) a %*% X)), inputs)), quote(a %*% X))
  expect_identical(conditionCall(failure_of(quote(do.call("solve", list(X))), inputs)), quote(solve(`<value>`)))
})
