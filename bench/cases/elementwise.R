c(
  cases_of(
    .with = list(each = TRUE, types = numbers),
    x + y, "x + y", x - y, "x - y", x * y, "x * y", -x, "-x", abs(x), "abs(x)", x %% k, "x % k", x %/% k, "x // k",
    x == y, "x == y", x != y, "x != y", x < y, "x < y", x <= y, "x <= y", x > 0, "x > 0", x >= y, "x >= y",
    is.na(x), "xp.isnan(x)", pmin(x, y), "xp.minimum(x, y)", pmax(x, 0L), "xp.clip(x, 0, None)",
    ifelse(x > 0, x, y), "xp.where(x > 0, x, y)"
  ),
  cases_of(.with = list(each = TRUE, types = "logical"), x & y, "x & y", x | y, "x | y", !x, "~x"),
  cases_of(
    .with = list(each = TRUE),
    x / y, "x / y", x^2, "x**2", x^3, "x**3", q^x, "q**x", 0.3 * x + y, "0.3 * x + y", exp(x) * y, "xp.exp(x) * y",
    1 / (1 + exp(-x)), "sp.expit(x)", sqrt(x^2 + y^2), "xp.hypot(x, y)", is.nan(x), "xp.isnan(x)",
    is.finite(x), "xp.isfinite(x)", is.infinite(x), "xp.isinf(x)", sign(x), "xp.sign(x)", sqrt(q), "xp.sqrt(q)",
    floor(x), "xp.floor(x)", ceiling(x), "xp.ceil(x)", trunc(x), "xp.trunc(x)", round(x), "xp.round(x)",
    round(x, 2), "xp.round(x, decimals=2)", signif(x, 3), NA, exp(x), "xp.exp(x)", expm1(x), "xp.expm1(x)",
    log(q), "xp.log(q)", log1p(q), "xp.log1p(q)", log2(q), "xp.log2(q)", log10(q), "xp.log10(q)",
    cos(x), "xp.cos(x)", sin(x), "xp.sin(x)", tan(x), "xp.tan(x)", cospi(x), "xp.cos(pi * x)",
    sinpi(x), "xp.sin(pi * x)", tanpi(p), "xp.tan(pi * p)", acos(p), "xp.arccos(p)", asin(p), "xp.arcsin(p)",
    atan(x), "xp.arctan(x)", atan2(x, y), "xp.arctan2(x, y)", cosh(x), "xp.cosh(x)", sinh(x), "xp.sinh(x)",
    tanh(x), "xp.tanh(x)", acosh(k), "xp.arccosh(k)", asinh(x), "xp.arcsinh(x)", atanh(p), "xp.arctanh(p)",
    gamma(q), c("sp.gamma(q)", torch = "xp.exp(sp.gammaln(q))"), lgamma(q), "sp.gammaln(q)",
    digamma(q), "sp.digamma(q)", trigamma(q), c("sp.polygamma(1, q)", cupy = "sp.zeta(2, q)"), beta(q, p),
    "xp.exp(betaln(q, p))",
    lbeta(q, p), "betaln(q, p)"
  ),
  cases_of(
    .with = list(shapes = all_shapes),
    M * r, "M * r", sweep(M, 2, v), "M - v[:, None]", outer(r, v, "-"), "r - v[:, None]"
  ),
  case(r %o% v, "v[:, None] * r"),
  case(kronecker(V, B[1:30, 1:20]), "xp.kron(V, copy(B[:20, :30]))"),
  case((M + O)[1, ], "M[:, 0] + O[:, 0]")
)
