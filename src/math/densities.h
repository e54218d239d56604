// Log densities whose parameters are the same for every element, so that the host has worked out
// the `constant` term. graph/densities.c picks the parameters for which these formulas lose no
// digits. An unusual `x` goes to the general formula.
#ifndef CM_DENSITIES_H
#define CM_DENSITIES_H

#include "math/gamma_beta.h"
#include "math/logarithm.h"

CM_SHARED bool cm_is_moderate(double x) { return x > 1e-100 && x < 1e100; }

CM_FORMULA double cm_gamma_kernel(double x, double shape, double scale, double constant) {
  const double y = x / scale;
  return cm_is_moderate(y) ? (shape - 1) * cm_quick_log(y) - y + constant
                           : cm_log_dgamma(x, shape, scale);
}

CM_FORMULA double cm_beta_kernel(double x, double a, double b, double constant) {
  return cm_is_moderate(x) && x < 1 ? (a - 1) * cm_quick_log(x) + (b - 1) * cm_log1p(-x) + constant
                                    : cm_log_dbeta(x, a, b);
}

CM_FORMULA double cm_t_kernel(double x, double df, double constant) {
  const double ratio = x * x * (1 / df);
  return ratio < 1e100 ? -0.5 * (df + 1) * cm_log1p(ratio) + constant : cm_log_dt(x, df);
}

CM_FORMULA double cm_f_kernel(double x, double m, double n, double constant) {
  return cm_is_moderate(x)
             ? (m / 2 - 1) * cm_quick_log(x) - (m + n) / 2 * cm_log1p(m / n * x) + constant
             : cm_log_df(x, m, n);
}

#endif
