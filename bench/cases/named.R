# The functions that have a name of their own. Those that only rename a method are timed in double.
twin <- function(...) case(..., types = "double")

c(
  case(
    creategpu(host), "upload(host)", "double", base = host, inputs = list(host = input(rnorm(n), "download(normal(n))"))
  ),
  case(gathergpu(x), "download(x)", base = x),
  case(zerosgpu(n, type = type), c("xp.zeros_like(x)"), base = numeric(n)),
  case(onesgpu(n, type = type), c("xp.ones_like(x)"), base = rep(1, n)),
  case(eyegpu(side, type), "eye(side)", base = diag(side)),
  twin(addgpu(x, y), "x + y", base = x + y, each = TRUE),
  twin(subtractgpu(x, y), "x - y", base = x - y, each = TRUE),
  twin(multiplygpu(x, y), "x * y", base = x * y, each = TRUE),
  twin(dividegpu(x, y), "x / y", base = x / y, each = TRUE),
  twin(scalegpu(x, 0.3), "0.3 * x", base = 0.3 * x, each = TRUE),
  twin(vectincregpu(x, 0.3), "x + 0.3", base = x + 0.3, each = TRUE),
  twin(powergpu(q, 0.3), "q**0.3", base = q^0.3, each = TRUE),
  twin(sqrtgpu(q), "xp.sqrt(q)", base = sqrt(q), each = TRUE),
  twin(expgpu(x), "xp.exp(x)", base = exp(x), each = TRUE),
  twin(loggpu(q), "xp.log(q)", base = log(q), each = TRUE),
  twin(gammagpu(q), c("sp.gamma(q)", torch = "xp.exp(sp.gammaln(q))"), base = gamma(q), each = TRUE),
  twin(betagpu(q, p), "xp.exp(betaln(q, p))", base = beta(q, p), each = TRUE),
  twin(dnormgpu(x), "xp.exp(-0.5 * x * x) * (2 * pi) ** -0.5", base = dnorm(x), each = TRUE),
  twin(pnormgpu(x), "sp.ndtr(x)", base = pnorm(x), each = TRUE),
  twin(dgammagpu(q, 2.5), "xp.exp(1.5 * xp.log(q) - q - lgamma(2.5))", base = dgamma(q, 2.5), each = TRUE),
  twin(dbetagpu(p, 2, 4), "xp.exp(xp.log(p) + 3 * xp.log1p(-p) + log(20))", base = dbeta(p, 2, 4), each = TRUE),
  twin(sumgpu(x), "x.sum()", base = sum(x)),
  twin(meangpu(x), "x.mean()", base = mean(x)),
  twin(vargpu(x), "x.var()", base = var(x)),
  twin(subsetgpu(x, i), "x[i]", base = x[i]),
  twin(tgpu(M), "copy(M.T)", base = t(M)),
  twin(mvgpu(M, v), "v @ M", base = M %*% v),
  twin(mmgpu(A, B), "B @ A", base = A %*% B),
  twin(crossprodgpu(X), "X @ X.T", base = crossprod(X)),
  twin(tcrossprodgpu(P), "P.T @ P", base = tcrossprod(P)),
  twin(inversegpu(A), "la.inv(A)", base = solve(A)),
  twin(solvegpu(A, b), "la.solve(A.T, b)", base = solve(A, b)),
  twin(cholgpu(S), "la.cholesky(S)", base = chol(S)),
  twin(detgpu(U), "la.det(U)", base = det(U)),
  twin(condgpu(P), "la.cond(P)", base = kappa(P, exact = TRUE)),
  twin(tracegpu(A), "xp.trace(A)", base = sum(diag(A))),
  twin(lugpu(A), "lu(A.T)", holds = near(out$L %*% out$U, A[out$pivot, ])),
  twin(qrgpu(X), "qr_packed(X.T)", holds = near(crossprod(qr.R(out)), crossprod(X))),
  twin(svdgpu(P), "la.svd(P.T, full_matrices=False)", holds = near(recomposed(out), P %*% probe(vars))),
  twin(eigengpu(V), "la.eigh(V)", holds = near(recomposed(out), V %*% probe(vars))),
  case(amaxgpu(x), c("abs(x).argmax()", cupy = "blas.iamax(x)"), base = which.max(abs(x))),
  case(amingpu(x), c("abs(x).argmin()", cupy = "blas.iamin(x)"), base = which.min(abs(x))),
  case(asumgpu(x), c("la.norm(x, 1)", cupy = "blas.asum(x)"), base = sum(abs(x))),
  case(nrm2gpu(x), c("la.norm(x)", cupy = "blas.nrm2(x)"), base = sqrt(sum(x^2))),
  case(dotgpu(x, y), "x @ y", base = sum(x * y)),
  case(
    axpygpu(x, z, 0.3), c("0.3 * x + z", cupy = "blas.axpy(0.3, x, z)", torch = "z.add_(x, alpha=0.3)"),
    base = 0.3 * x + z
  ),
  case(scalgpu(z, -1), c("-1.0 * z", cupy = "blas.scal(-1, z)", torch = "z.mul_(-1)"), base = -z),
  case(copygpu(x, z), "copy(x)", base = x),
  case(swapgpu(z, u), "copy(u), copy(z)", base = list(u, z)),
  case(
    rotgpu(z, u, 0.6, 0.8), "0.6 * z + 0.8 * u, 0.6 * u - 0.8 * z", base = list(0.6 * z + 0.8 * u, 0.6 * u - 0.8 * z)
  ),
  case(gemvgpu(A = A, x = b, y = e), "b @ A", base = A %*% b),
  case(symvgpu(A = S, x = b, y = e), "b @ S", base = S %*% b),
  case(trmvgpu(2, A = U, x = e), "e @ U", base = U %*% e),
  case(trsvgpu(2, A = U, x = e), "solve_triangular(U.T, e)", base = backsolve(U, e)),
  case(gbmvgpu(kl = 2, ku = 2, A = band, x = b, y = e), holds = near(out[3], sum(diag(band[5:1, 1:5]) * b[1:5]))),
  case(sbmvgpu(2, k = 2, A = band, x = b, y = e), holds = near(out[1], sum(diag(band[3:1, 1:3]) * b[1:3]))),
  case(
    tbmvgpu(2, k = 2, A = band, x = e),
    holds = near(tbsvgpu(2, k = 2, A = band, x = tbmvgpu(2, k = 2, A = band, x = b + 0)), b)
  ),
  case(
    tbsvgpu(2, k = 2, A = band, x = e),
    holds = near(tbmvgpu(2, k = 2, A = band, x = tbsvgpu(2, k = 2, A = band, x = b + 0)), b)
  ),
  case(gergpu(x = b, y = b, A = C), c("C + b[:, None] * b", torch = "C.addr_(b, b)"), base = C + b %o% b),
  case(syrgpu(x = b, A = C), c("C + b[:, None] * b", torch = "C.addr_(b, b)"), base = C + b %o% b * !upper.tri(C)),
  case(
    syr2gpu(x = b, y = e, A = C), "C + b[:, None] * e + e[:, None] * b", base = C + (b %o% e + e %o% b) * !upper.tri(C)
  ),
  case(gemmgpu(A = A, B = B, C = C), "B @ A", base = A %*% B),
  case(geamgpu(A = A, B = B, beta = 1, C = C), "A + B", base = A + B),
  case(dgmmgpu(A = A, x = b, C = C), "A * b[:, None]", base = sweep(A, 2, b, "*")),
  case(symmgpu(A = S, B = B, C = C), "B @ S", base = S %*% B),
  case(trmmgpu(fillmode = 2, A = U, B = B, C = C), "B @ U", base = U %*% B),
  case(trsmgpu(fillmode = 2, A = U, B = C), "solve_triangular(U.T, C.T)", base = backsolve(U, C)),
  case(syrkgpu(A = A, C = C), "A.T @ A", base = ifelse(upper.tri(C), C, tcrossprod(A))),
  case(syr2kgpu(A = A, B = B, C = C), "(d := B.T @ A) + d.T", base = ifelse(upper.tri(C), C, A %*% t(B) + B %*% t(A)))
)
