// The distributions that rest on the incomplete gamma and beta ratios, as in package stats:
// gamma, Poisson, beta, binomial, t and F. No argument is NA or NaN.
//
// Densities are logarithms and probabilities are tails; the operator table applies the options.
#ifndef CM_GAMMA_BETA_H
#define CM_GAMMA_BETA_H

#include "math/incomplete.h"

CM_FORMULA cm_tail cm_undefined_tail(void) { return cm_make_tail(NAN, false); }

CM_FORMULA double cm_point_mass(bool at_the_point) { return at_the_point ? INFINITY : -INFINITY; }

// At 0, for a density that behaves like x^(shape - 1) there.
CM_FORMULA double cm_log_density_at_edge(double shape, double log_if_flat) {
  return shape == 1 ? log_if_flat : cm_point_mass(shape < 1);
}

// As stats allows for rounding in counts.
CM_FORMULA bool cm_is_count(double x) { return x >= 0 && fabs(x - rint(x)) <= 1e-7 * fmax(1.0, x); }

CM_FORMULA double cm_count_below(double x) { return floor(x + 1e-7); }

CM_LONG_FORMULA double cm_log_dgamma(double x, double shape, double scale) {
  if (shape < 0 || scale <= 0) {
    return NAN;
  }
  if (x < 0 || shape == 0) {
    return cm_point_mass(x == 0);
  }
  if (x == 0) {
    return cm_log_density_at_edge(shape, -log(scale));
  }
  const double y = x / scale;
  if (!isfinite(y) || isinf(shape) || (y == 0 && shape != 1)) {
    return -INFINITY;
  }
  if (shape < 1) {
    return cm_log_poisson_term(shape, y) + log(shape) - log(x);
  }
  return (shape == 1 ? -y : cm_log_poisson_term(shape - 1, y)) - log(scale);
}

CM_LONG_FORMULA cm_tail cm_pgamma(double x, double shape, double scale) {
  const double y = x / scale;
  if (shape < 0 || scale <= 0 || isnan(y)) {
    return cm_undefined_tail();
  }
  if (y <= 0 || isinf(y) || shape == 0) {
    return cm_beyond(y > 0);
  }
  return isinf(shape) ? cm_beyond(false) : cm_gamma_tail(y, shape);
}

CM_FORMULA double cm_log_dpois(double x, double mean) {
  if (mean < 0) {
    return NAN;
  }
  if (!cm_is_count(x) || isinf(mean)) {
    return -INFINITY;
  }
  if (mean == 0) {
    return rint(x) == 0 ? 0 : -INFINITY;
  }
  return cm_log_poisson_term(rint(x), mean);
}

CM_FORMULA cm_tail cm_ppois(double x, double mean) {
  if (mean < 0) {
    return cm_undefined_tail();
  }
  if (x < 0 || isinf(x) || mean == 0) {
    return cm_beyond(x >= 0);
  }
  return cm_mirrored(cm_pgamma(mean, cm_count_below(x) + 1, 1));
}

// With a shape of 0 or Inf the beta distribution sits on one point, bar a = b = 0.
CM_FORMULA bool cm_beta_is_degenerate(double a, double b) {
  return a == 0 || b == 0 || isinf(a) || isinf(b);
}

CM_FORMULA double cm_beta_limit(double a, double b) { return a == b ? 0.5 : (double)(a > b); }

CM_LONG_FORMULA double cm_log_dbeta(double x, double a, double b) {
  if (a < 0 || b < 0) {
    return NAN;
  }
  if (x < 0 || x > 1) {
    return -INFINITY;
  }
  if (cm_beta_is_degenerate(a, b)) {
    return cm_point_mass(a == 0 && b == 0 ? x == 0 || x == 1 : x == cm_beta_limit(a, b));
  }
  if (x == 0 || x == 1) {
    return x == 0 ? cm_log_density_at_edge(a, log(b)) : cm_log_density_at_edge(b, log(a));
  }
  if (fmin(a, b) < CM_ASYMPTOTIC_FROM) {
    return (a - 1) * log(x) + (b - 1) * log1p(-x) - cm_lbeta(a, b);
  }
  return cm_log_beta_term(x, 1 - x, a, b) - log(x) - log1p(-x);
}

CM_LONG_FORMULA cm_tail cm_pbeta(double x, double y, double a, double b) {
  if (a < 0 || b < 0) {
    return cm_undefined_tail();
  }
  if (x < 0 || y <= 0) {
    return cm_beyond(x > 0);
  }
  if (cm_beta_is_degenerate(a, b)) {
    return a == 0 && b == 0 ? cm_make_tail(-CM_LOG_2, false) : cm_beyond(x >= cm_beta_limit(a, b));
  }
  if (x == 0) {
    return cm_beyond(false);
  }
  return cm_beta_tail(x, y, a, b);
}

// For whole 0 <= k <= n and 0 < p < 1.
CM_LONG_FORMULA double cm_log_binomial_term(double k, double n, double p) {
  if (k == 0 || k == n) {
    return k == 0 ? n * log1p(-p) : n * log(p);
  }
  return cm_log_beta_term(p, 1 - p, k, n - k) - log(k / n * (n - k));
}

CM_FORMULA double cm_log_dbinom(double x, double size, double p) {
  if (p < 0 || p > 1 || !(cm_is_count(size) || size == INFINITY)) {
    return NAN;
  }
  const double k = rint(x);
  const double n = rint(size);
  if (!cm_is_count(x) || k > n) {
    return -INFINITY;
  }
  if (p == 0 || p == 1 || isinf(n)) {
    return k == (p == 0 ? 0 : n) ? 0 : -INFINITY;
  }
  return cm_log_binomial_term(k, n, p);
}

CM_FORMULA cm_tail cm_pbinom(double x, double size, double p) {
  if (p < 0 || p > 1 || !cm_is_count(size)) {
    return cm_undefined_tail();
  }
  const double k = cm_count_below(x);
  if (x < 0 || k >= rint(size)) {
    return cm_beyond(x >= 0);
  }
  return cm_mirrored(cm_pbeta(p, 1 - p, k + 1, rint(size) - k));
}

// log(1 + x^2 / df), also where x^2 overflows.
CM_FORMULA double cm_log_t_kernel(double x, double df) {
  const double ratio = x / df * x;
  return ratio > 1e100 ? 2 * log(fabs(x)) - log(df) : log1p(ratio);
}

CM_LONG_FORMULA double cm_log_dt(double x, double df) {
  if (df <= 0) {
    return NAN;
  }
  if (isinf(df)) {
    return -0.5 * x * x - CM_LOG_SQRT_2PI;
  }
  return -0.5 * (df + 1) * cm_log_t_kernel(x, df) - cm_lbeta(df / 2, 0.5) - 0.5 * log(df);
}

CM_FORMULA cm_tail cm_pt(double x, double df) {
  if (df <= 0) {
    return cm_undefined_tail();
  }
  if (isinf(df)) {
    return cm_make_tail(cm_normal_beyond(fabs(x)).logarithm, x > 0);
  }
  const double ratio = x / df * x;
  // Far out, the first term of the series is the whole tail.
  const double both_sides =
      ratio > 1e100
          ? -0.5 * df * cm_log_t_kernel(x, df) - cm_lbeta(df / 2, 0.5) - log(df / 2)
          : cm_probability(cm_pbeta(1 / (1 + ratio), ratio / (1 + ratio), df / 2, 0.5), 1);
  return cm_make_tail(both_sides - CM_LOG_2, x > 0);
}

CM_LONG_FORMULA double cm_log_df(double x, double m, double n) {
  if (m <= 0 || n <= 0) {
    return NAN;
  }
  if (x <= 0 || isinf(x)) {
    return x == 0 ? cm_log_density_at_edge(m / 2, 0) : -INFINITY;
  }
  if (isinf(n)) {
    return isinf(m) ? cm_point_mass(x == 1) : cm_log_dgamma(x, m / 2, 2 / m);
  }
  if (isinf(m)) {
    return cm_log_dgamma(1 / x, n / 2, 2 / n) - 2 * log(x);
  }
  const double odds = m / n * x;
  return cm_log_beta_term(1 / (1 + 1 / odds), 1 / (1 + odds), m / 2, n / 2) - log(x);
}

CM_FORMULA cm_tail cm_pf(double x, double m, double n) {
  if (m <= 0 || n <= 0) {
    return cm_undefined_tail();
  }
  if (x <= 0 || isinf(x)) {
    return cm_beyond(x > 0);
  }
  if (isinf(m) && isinf(n)) {
    return x == 1 ? cm_make_tail(-CM_LOG_2, false) : cm_beyond(x > 1);
  }
  if (isinf(m) || isinf(n)) {
    return isinf(n) ? cm_pgamma(x * m, m / 2, 2) : cm_mirrored(cm_pgamma(n / x, n / 2, 2));
  }
  const double odds = m / n * x;
  return cm_pbeta(1 / (1 + 1 / odds), 1 / (1 + odds), m / 2, n / 2);
}

#endif
