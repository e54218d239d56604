# A valid call of everything that the package exports, for the tests that then spoil one.

# Runs in the calls' environment: S is positive definite, M general, X tall, P sparse and D banded.
call_inputs <- function() {
  set.seed(1)
  tall <- random_matrix(12, 3)
  banded <- bandedgpu(list(-1, rep(4, 6), -1), -1:1)
  host <- list(
    S = positive_definite(6), M = random_matrix(6, 6), C = random_matrix(6, 6), X = tall, v = runif(6), w = runif(6),
    y = rnorm(12), counts = rpois(12, 2), i = c(2, 5), band = random_matrix(3, 6) + 5
  )
  device <- lapply(host, creategpu)
  c(device, list(h = host$S, P = sparsegpu(banded), D = banded, Q = qr(device$X)))
}

calls_on <- function(names, ...) {
  arguments <- as.list(substitute(list(...)))[-1]
  lapply(names, function(name) as.call(c(as.name(name), arguments)))
}

named_calls <- c(
  calls_on(c(
    "amaxgpu", "amingpu", "asumgpu", "nrm2gpu", "sqrtgpu", "expgpu", "loggpu", "gammagpu", "pnormgpu", "sumgpu",
    "meangpu", "vargpu"
  ), v),
  calls_on(c("dotgpu", "addgpu", "subtractgpu", "multiplygpu", "dividegpu", "betagpu", "copygpu", "swapgpu"), v, w),
  calls_on(c("tgpu", "inversegpu", "qrgpu", "cholgpu", "detgpu", "condgpu", "tracegpu", "lugpu"), S),
  calls_on(c("mmgpu", "crossprodgpu", "tcrossprodgpu", "solvegpu"), S, M),
  calls_on(c("bandedgpu", "ilugpu", "icholgpu"), P),
  alist(
    creategpu(v, nrow = 2, type = "single"), zerosgpu(nrow = 2, ncol = 3), onesgpu(nrow = 2, type = "single"),
    eyegpu(n = 3), scalegpu(v, alpha = 2), vectincregpu(v, alpha = 2), powergpu(v, alpha = 2), dnormgpu(v, w, w),
    dgammagpu(v, theta = 2), dbetagpu(v, theta = 2), subsetgpu(v, i), mvgpu(M, v), axpygpu(v, w, alpha = 2),
    scalgpu(v, alpha = 2), rotgpu(v, w, c = 0.6, s = 0.8), mmgpu(h, h, type = "single"), addgpu(h, h), tgpu(h),
    gemvgpu(trans = 2, alpha = 2, A = M, x = v, beta = 1, y = w), gbmvgpu(kl = 1, ku = 1, A = band, x = v, y = w),
    symvgpu(fillmode = 2, A = S, x = v, y = w), sbmvgpu(k = 2, A = band, x = v, y = w),
    trmvgpu(diagmode = 2, A = S, x = v), trsvgpu(A = S, x = v), tbmvgpu(k = 2, A = band, x = v),
    tbsvgpu(k = 2, A = band, x = v), gergpu(x = v, y = w, A = M), syrgpu(x = v, A = S), syr2gpu(x = v, y = w, A = S),
    gemmgpu(transa = 2, transb = 1, A = S, B = M, beta = 1, C = C), geamgpu(A = S, B = M, beta = 1, C = C),
    dgmmgpu(sidemode = 2, A = S, x = v, C = C), symmgpu(A = S, B = M, C = C), trmmgpu(A = S, B = M, C = C),
    trsmgpu(A = S, B = M), syrkgpu(A = M, beta = 1, C = C), syr2kgpu(A = S, B = M, C = C),
    runifgpu(n = 5, seed = 1), rnormgpu(n = 5, w, seed = 1, type = "single"), rlognormgpu(n = 5, seed = 1),
    rexpgpu(n = 5, seed = 1), rgammagpu(n = 5, w, seed = 1), rbetagpu(n = 5, w, w, seed = 1),
    rchisqgpu(n = 5, w, seed = 1), rtgpu(n = 5, w, seed = 1), rpoisgpu(n = 5, w, seed = 1),
    rbinomgpu(n = 5, counts, w, seed = 1), rdirichletgpu(n = 5, v, seed = 1), rmvnormgpu(n = 5, v, S, seed = 1),
    sparsegpu(M), svdgpu(X), svdgpu(S, k = 2), eigengpu(S), lmfitgpu(X, y, counts),
    glmfitgpu(X, counts, family = poisson()),
    cggpu(D, v, x0 = w, tol = 1e-9, maxit = 50), bicgstabgpu(P, v, preconditioner = ilugpu(P)),
    gmresgpu(S, v, restart = 7), jacobigpu(D, v, tol = 1e-3)
  )
)

base_calls <- c(
  calls_on(c(
    "svd", "La.svd", "eigen", "qr", "chol", "chol2inv", "det", "rcond", "kappa", "norm", "solve", "t", "diag", "cov",
    "cor", "var", "cov2cor", "scale", "prcomp", "dist", "rowSums", "colSums", "rowMeans", "colMeans", "drop", "aperm",
    "isSymmetric", "as.data.frame"
  ), S),
  calls_on(c(
    "sd", "mean", "median", "quantile", "range", "sort", "order", "rank", "rev", "diff", "cumsum", "which.max",
    "which.min", "is.na", "anyNA", "dexp", "pexp", "qexp", "dlnorm", "plnorm", "qlnorm", "dlogis", "plogis", "qlogis",
    "dnorm", "pnorm", "qnorm", "dunif", "punif", "qunif"
  ), v),
  calls_on(c(
    "+", "<", "&", "atan2", "beta", "lbeta", "pmin", "pmax", "outer", "%o%", "c", "cbind", "rbind", "dgamma", "pgamma",
    "dchisq", "pchisq", "dt", "pt", "ppois"
  ), v, w),
  calls_on(c("dbeta", "pbeta", "df", "pf"), v, w, 2),
  calls_on(c("%*%", "crossprod", "tcrossprod", "solve", "backsolve", "forwardsolve", "kronecker"), S, M),
  calls_on(c("qr.coef", "qr.fitted", "qr.resid", "qr.qy", "qr.qty"), Q, y),
  calls_on(c("qr.Q", "qr.R", "qr.X"), Q, FALSE),
  calls_on(c("t", "diag", "rowSums", "sum", "abs", "as.matrix"), P),
  alist(
    qr.solve(X, y), chol(S, pivot = TRUE), eigen(M), dpois(counts, 2), dbinom(counts, 9, 0.5), pbinom(counts, 9, 0.5),
    ifelse(v > 0.5, v, w), which(v > 0.5), sweep(M, 2, v, "*"), apply(M, 1, sum), max.col(M, "first"),
    rep(v, 2, each = 2), matrix(v, 2, 3), M[i, 2:4], v[i], v[[2]], `[<-`(M, i, 2, 7), `[<-`(v, i, 7), `diag<-`(M, v),
    `[<-`(v, 7, 7), `[<-`(v, 9, 7), mahalanobis(M, v, S),
    rowsum(M, c(1, 2, 1, 2, 1, 2)), kmeans(X, X[1:2, ], 10, algorithm = "Lloyd"), round(v, 2), `dim<-`(v, 2:3),
    cor(M, S, "pairwise", "spearman"), P %*% M, D %*% v + w, P %*% P, crossprod(P, v), P + D, P * 2, P[i, 2:4],
    solve(P, v), solve(D, v)
  )
)

called_name <- function(call) as.character(call[[1]])

writes_in_place <- function(call) {
  grepl("^(copy|swap|axpy|scal|rot|dgmm|ge[amr].?|[gst][bry][mrs].?.?)gpu$", called_name(call))
}

values_of <- function(x) {
  rapply(list(gathergpu(x)), function(x) if (is.atomic(x)) x else if (isS4(x)) as.matrix(x), how = "unlist")
}
