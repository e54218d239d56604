c(
  case(cov(X), "xp.cov(X)", base = crossprod(scale(X, scale = FALSE)) / (obs - 1)),
  case(cor(X), "xp.corrcoef(X)", base = crossprod(scale(X)) / (obs - 1)),
  case(cor(x, y), "xp.corrcoef(xp.stack((x, y)))"),
  case(cov2cor(S), "S * (d := S.diagonal() ** -0.5) * d[:, None]"),
  case(scale(M), "(M - M.mean(1)[:, None]) / M.std(1)[:, None]", shapes = c("tall", "odd")),
  case(prcomp(X), "principal_components(X)", holds = near(out$x %*% t(out$rotation), scale(X, scale = FALSE))),
  case(mahalanobis(X, mu, V), "((d := X - mu[:, None]) * (la.inv(V) @ d)).sum(0)"),
  case(rowsum(x, g), "sum_by_group(x, g, groups)"),
  case(rowsum(X, og), "sum_by_group(X, og, groups)"),
  case(dist(P), c("download(distances(P.T))", torch = "download(xp.pdist(copy(P.T)))")),
  case(
    suppressWarnings(kmeans(X, X[1:vars, ], 5, algorithm = "Lloyd"))[c("size", "withinss")],
    "k_means(X, X[:, :vars], 5)", name = "kmeans, 5 steps"
  ),
  case(
    suppressWarnings(kmeans(points, points[1:100, ], 20, algorithm = "Lloyd")), "k_means(points, points[:, :100], 20)",
    "double", sizes = "large", name = "kmeans, 1e6 x 50, 100 centres, 20 steps",
    inputs = list(points = input(normal(type, 1e6, 50), "normal(50, 10**6)")),
    holds = near(rowsum(points, out$cluster) / out$size, out$centers)
  ),
  case(lmfitgpu(X, w), "least_squares(X.T, w)", holds = fits_least_squares(near, X, w, out$coefficients)),
  # The iteration stops short of an exact solution, so a residual cannot check it.
  case(
    glmfitgpu(X, w > 0, family = binomial())$coefficients, "logistic_regression(X, cast(w > 0), 3)", "double",
    base = glm.fit(X, w > 0, family = binomial())$coefficients
  ),
  case(runifgpu(n, type = type), "draw_uniform(n)", holds = follows(out, qunif)),
  case(rnormgpu(n, type = type), "draw_normal(n)", holds = follows(out, qnorm)),
  case(rlognormgpu(n, type = type), "xp.exp(draw_normal(n))", holds = follows(out, qlnorm)),
  case(rexpgpu(n, type = type), "draw_exponential(n)", holds = follows(out, qexp)),
  case(rgammagpu(n, 2.5, type = type), "draw_gamma(n, 2.5)", holds = follows(out, qgamma, 2.5)),
  case(rchisqgpu(n, 7, type = type), "2 * draw_gamma(n, 3.5)", holds = follows(out, qchisq, 7)),
  case(rtgpu(n, 7, type = type), "draw_normal(n) * (draw_gamma(n, 3.5) / 3.5) ** -0.5", holds = follows(out, qt, 7)),
  case(
    rbetagpu(n, 2.5, 4, type = type), "(d := draw_gamma(n, 2.5)) / (d + draw_gamma(n, 4))",
    holds = follows(out, qbeta, 2.5, 4)
  ),
  case(rpoisgpu(n, 4, type = type), "draw_poisson(n, 4)", holds = has_mean(out, 4, 2)),
  case(rpoisgpu(n, 400, type = type), "draw_poisson(n, 400)", holds = has_mean(out, 400, 20)),
  case(rbinomgpu(n, 100, 0.2, type = type), "draw_binomial(n, 100, 0.2)", holds = has_mean(out, 20, 4)),
  case(
    rdirichletgpu(n %/% 5, rep(2, 5), type = type), "(d := draw_gamma(n // 5 * 5, 2).reshape(5, -1)) / d.sum(0)",
    holds = follows(out[, 1], qbeta, 2, 8)
  ),
  case(
    rmvnormgpu(obs, mu, V, type = type), "la.cholesky(V) @ draw_normal(vars * obs).reshape(vars, obs) + mu[:, None]",
    holds = follows(out[, vars], qnorm, mu[[vars]], sqrt(V[[vars, vars]]))
  )
)
