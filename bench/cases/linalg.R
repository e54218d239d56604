c(
  cases_of(
    A %*% B, "B @ A", A %*% b, "b @ A", crossprod(X), "X @ X.T", crossprod(X, w), "X @ w", tcrossprod(P), "P.T @ P",
    solve(A, b), "la.solve(A.T, b)", solve(A, B), "la.solve(A.T, B.T)", solve(S), "la.inv(S)",
    backsolve(U, B), "solve_triangular(U.T, B.T)", forwardsolve(t(U), b), "solve_triangular(U, b, lower=True)",
    isSymmetric(S), "xp.allclose(S, S.T)", determinant(A), "la.slogdet(A)", chol(S), "la.cholesky(S)",
    chol2inv(U), c("gram(solve_triangular(U.T, eye(side)))", torch = "xp.cholesky_inverse(U)"),
    norm(M), "abs(M).sum(1).max()", norm(M, "F"), "la.norm(M)"
  ),
  case(rcond(A), "1 / la.cond(A, 1)", holds = abs(log(out * norm(A) * norm(solve(A)))) < 2),
  case(kappa(P, exact = TRUE), "la.cond(P)"),
  case(svd(A), "la.svd(A, full_matrices=False)", holds = near(recomposed(out), A %*% probe(side))),
  case(svd(X), "la.svd(X.T, full_matrices=False)", holds = near(recomposed(out), X %*% probe(vars))),
  case(La.svd(P), "la.svd(P.T, full_matrices=False)", holds = near(out$u %*% (out$d * out$vt), P)),
  case(eigen(S, symmetric = TRUE), "la.eigh(S)", holds = near(recomposed(out), S %*% probe(side))),
  case(eigen(S, TRUE, only.values = TRUE), "la.eigvalsh(S)", holds = near(sum(out$values^2), sum(S^2))),
  case(qr(X), "qr_packed(X.T)", holds = near(crossprod(qr.R(out)), crossprod(X))),
  case(qr.Q(qr(X)), "qr(X.T)[0]", holds = near(out %*% crossprod(out, X[, 1]), X[, 1])),
  case(qr.solve(X, w), "least_squares(X.T, w)", holds = fits_least_squares(near, X, w, out)),
  # Here the peers start from the explicit factors, and we from R's reflectors.
  case(qr.coef(QR, w), "solve_triangular(QR[1], w @ QR[0])", holds = fits_least_squares(near, X, w, out)),
  case(qr.fitted(QR, w), "QR[0] @ (w @ QR[0])", holds = near(crossprod(X, out), crossprod(X, w))),
  case(qr.resid(QR, w), "w - QR[0] @ (w @ QR[0])", holds = near(crossprod(X, w - out), crossprod(X, w))),
  case(qr.qty(QR, w), "w @ QR[0]", holds = near(qr.qy(QR, out), w)),
  case(qr.qy(QR, w), "QR[0] @ w[:vars]", holds = near(qr.qty(QR, out), w)),
  case(qr.R(QR), "xp.triu(QR[1])", holds = near(crossprod(out), crossprod(X))),
  case(qr.X(QR), "QR[0] @ QR[1]", holds = near(out, X))
)
