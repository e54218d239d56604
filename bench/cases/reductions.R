c(
  cases_of(.with = list(types = all_types), sum(x), "x.sum()", cumsum(x), "xp.cumsum(x, 0)"),
  cases_of(
    .with = list(types = numbers),
    max(x), "x.max()", min(x), "x.min()", range(x), c("x.min(), x.max()", torch = "xp.aminmax(x)"),
    which.max(x), "x.argmax()", which.min(x), "x.argmin()", cummax(x), c("cummax(x)", cupy = NA),
    cummin(x), c("cummin(x)", cupy = NA)
  ),
  cases_of(.with = list(types = "logical"), any(x), "x.any()", all(x), "x.all()"),
  cases_of(
    mean(x), "x.mean()", sum(x, na.rm = TRUE), "xp.nansum(x)", var(x), "x.var()", sd(x), "x.std()",
    anyNA(x), "xp.isnan(x).any()", sum(x * y), "x @ y", sum((x - y)^2), "((x - y) ** 2).sum()",
    mean(x > 0), "(x > 0).sum() / n"
  ),
  case(prod(z), "z.prod()", inputs = list(z = input(uniform(type, n, 0.99999, 1.00001), "1 + normal(n) / 1e5"))),
  case(
    cumprod(z), "xp.cumprod(z, 0)", inputs = list(z = input(uniform(type, n, 0.99999, 1.00001), "1 + normal(n) / 1e5"))
  ),
  case(max(x) + log(sum(exp(x - max(x)))), "logsumexp(x, 0)"),
  cases_of(.with = list(types = numbers, shapes = all_shapes), rowSums(M), "M.sum(0)", colSums(M), "M.sum(1)"),
  cases_of(.with = list(shapes = all_shapes), rowSums(M^2), "(M * M).sum(0)", colSums(M * O), "(M * O).sum(1)"),
  cases_of(
    rowMeans(M), "M.mean(0)", colMeans(M), "M.mean(1)", apply(M, 1, max), "xp.amax(M, 0)",
    apply(M, 2, sd), "M.std(1)", max.col(M, "first"), "M.argmax(0)"
  ),
  case(name = "softmax of rows", peer = "softmax(M, 0)", shapes = all_shapes, {
    weights <- exp(M - M[cbind(seq_len(rows), max.col(M, "first"))])
    weights / rowSums(weights)
  }),
  case(name = "softmax of rows, by apply", peer = "softmax(M, 0)", {
    weights <- exp(M - apply(M, 1, max))
    weights / rowSums(weights)
  }),
  case(sort(x), "sort(x)", numbers, holds = is_sorted(out) && near(sum(abs(out) / 2), sum(abs(x) / 2))),
  case(order(x), "argsort(x)", numbers, holds = is_sorted(x[out]) && sum(out / 1) == n * (n + 1) / 2),
  case(rank(x, ties.method = "first"), "put(copy(i), argsort(x), arange(n))", holds = near(sort(x)[out], x)),
  case(rank(x), c(NA, jax = "rankdata(x)"), holds = near(sort(x)[floor(out)], x)),
  case(median(x), c("xp.median(x)", torch = "xp.median(x)"), numbers),
  case(quantile(x), c("xp.quantile(x, scalar([0, 0.25, 0.5, 0.75, 1]))", torch = "sort(x)[:: n // 4]"))
)
