# The peers hold these matrices in compressed rows, untransposed. Only CuPy has more than their products.
c(
  cases_of(
    W %*% s, "W @ s", W %*% Y, "W @ Y.T", crossprod(W, s), c("W.T @ s", torch = "W.t() @ s"), D %*% f, "D @ f",
    L %*% f, "L @ f"
  ),
  cases_of(
    .with = list(types = "double"),
    L %*% L, c("L @ L", jax = NA), tcrossprod(L), c(NA, cupy = "L @ L.T"), W * 2, c("W * 2", jax = NA),
    W + Z, c("W + Z", jax = NA), abs(W), c("abs(W)", jax = NA), t(W), c(NA, cupy = "W.T.tocsr()"),
    sum(W), c("W.sum()", jax = NA), mean(W), c(NA, cupy = "W.mean()"), anyNA(W), c(NA, cupy = "xp.isnan(W.data).any()"),
    rowSums(W), c(NA, cupy = "W.sum(1)"), colSums(W), c(NA, cupy = "W.sum(0)"), rowMeans(W), c(NA, cupy = "W.mean(1)"),
    colMeans(W), c(NA, cupy = "W.mean(0)"), W[1:500, ], c(NA, cupy = "W[:500]"), W[, 1:500], c(NA, cupy = "W[:, :500]"),
    diag(L), c(NA, cupy = "L.diagonal()"), cbind(W, W), c(NA, cupy = "sparse.hstack((W, W), 'csr')"),
    rbind(W, W), c(NA, cupy = "sparse.vstack((W, W), 'csr')"), is.na(W), NA, isSymmetric(L), NA
  ),
  cases_of(
    .with = list(types = "double", sizes = "small"),
    is.nan(W), NA, is.infinite(W), NA, is.finite(W[1:99, ]), NA, which(W > 0), NA, `[<-`(W, 1:3, 2, value = 1), NA,
    `diag<-`(L, 5), NA
  ),
  case(W[[5, 5]], c(NA, cupy = "W[4, 4]"), "double", base = W[5, 5]),
  case(`[[<-`(W, 5, 5, value = 1), types = "double", sizes = "small", base = `[<-`(W, 5, 5, value = 1)),
  case(c(W[1:99, ], 1), types = "double", sizes = "small", base = c(as.vector(W[1:99, ]), 1)),
  case(norm(W, "F"), c(NA, cupy = "la.norm(W.data)"), "double", base = sqrt(sum(W^2))),
  case(
    sparsegpu(U), c(NA, cupy = "sparse.csr_matrix(U.T)", torch = "U.T.to_sparse_csr()"), holds = near(as.matrix(out), U)
  ),
  case(bandedgpu(L), types = "double", holds = near(out %*% f, L %*% f)),
  case(solve(L, f), types = "double", sizes = "small", holds = near(L %*% out, f)),
  case(cggpu(L, f, tol = 0, maxit = 40), "cg(L, f, 40)", holds = reports_residual(out, L, f)),
  case(cggpu(D, f, tol = 0, maxit = 40), "cg(D, f, 40)", holds = reports_residual(out, L, f)),
  case(jacobigpu(L, f, tol = 0, maxit = 40), "jacobi(L, f, 40)", holds = reports_residual(out, L, f)),
  case(
    bicgstabgpu(L, f, tol = 0, maxit = 20), c("bicgstab(L, f, 20)", torch = NA), holds = reports_residual(out, L, f)
  ),
  case(gmresgpu(L, f, tol = 0, maxit = 30), c("gmres(L, f, 30)", torch = NA), holds = reports_residual(out, L, f)),
  case(ilugpu(L), types = "double", holds = reports_residual(cggpu(L, f, tol = 0.1, preconditioner = out), L, f)),
  case(icholgpu(L), types = "double", holds = reports_residual(cggpu(L, f, tol = 0.1, preconditioner = out), L, f))
)
