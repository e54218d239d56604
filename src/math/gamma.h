// The gamma function and its relatives. Series: Abramowitz and Stegun 6.1.40, 6.3.18 and 6.4.12.
#ifndef CM_GAMMA_H
#define CM_GAMMA_H

#include "math/arithmetic.h"

#define CM_LOG_SQRT_2PI 0.918938533204672741780329736405617640

// From here on, the series below reach full precision.
#define CM_ASYMPTOTIC_FROM 15

CM_LONG_FORMULA double cm_gamma(double x) {
  if (x <= 0 && cm_is_whole(x)) {
    return NAN;
  }
  // These factorials are exact in double precision.
  if (x <= 23 && cm_is_whole(x)) {
    double out = 1;
    for (int k = 2; k < (int)x; k++) {
      out *= k;
    }
    return out;
  }
  return tgamma(x);
}

CM_LONG_FORMULA double cm_lgamma(double x) { return lgamma(x); }

// log(gamma(x)) - (x - 1/2) log(x) + x - log(sqrt(2 pi))
CM_LONG_FORMULA double cm_stirling_error(double x) {
  if (x < CM_ASYMPTOTIC_FROM) {
    return cm_lgamma(x) - (x - 0.5) * log(x) + x - CM_LOG_SQRT_2PI;
  }
  const double r = 1 / (x * x);
  const double tail = 1.0 / 1680 - r * (1.0 / 1188 - r * (691.0 / 360360 - r / 156));
  return (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * tail))) / x;
}

// Raises a positive x by ones, and returns the sum of 1 / x or of 1 / x^2 over the values passed.
// That is kept as one fraction, since a division costs ten multiplications.
CM_FORMULA double cm_step_to_asymptotic(double *x, bool squared) {
  double numerator = 0;
  double denominator = 1;
  for (; *x < CM_ASYMPTOTIC_FROM; *x += 1) {
    const double term = squared ? *x * *x : *x;
    numerator = fma(numerator, term, denominator);
    denominator *= term;
  }
  return numerator / denominator;
}

CM_LONG_FORMULA double cm_digamma(double x) {
  double out = 0;
  if (x <= 0) {
    if (cm_is_whole(x)) {
      return NAN;
    }
    out = -CM_PI * cm_cospi(x) / cm_sinpi(x);
    x = 1 - x;
  }
  out -= cm_step_to_asymptotic(&x, false);
  const double r = 1 / (x * x);
  const double tail = 1.0 / 240 - r * (1.0 / 132 - r * (691.0 / 32760 - r / 12));
  return out + log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * tail)));
}

CM_FORMULA double cm_trigamma(double x) {
  if (x <= 0 && cm_is_whole(x)) {
    return INFINITY;
  }
  double y = x < 0 ? 1 - x : x;
  double out = cm_step_to_asymptotic(&y, true);
  const double r = 1 / (y * y);
  const double tail = 1.0 / 30 - r * (5.0 / 66 - r * (691.0 / 2730 - r * 7 / 6));
  out += r / 2 + (1 + r * (1.0 / 6 - r * (1.0 / 30 - r * (1.0 / 42 - r * tail)))) / y;
  if (x > 0) {
    return out;
  }
  const double reflection = CM_PI / cm_sinpi(x);
  return reflection * reflection - out;
}

// Stirling's formula stands in for each large argument, so that the big terms cancel on paper.
CM_LONG_FORMULA double cm_lbeta(double a, double b) {
  if (isnan(a) || isnan(b)) {
    return cm_missing_of(a, b);
  }
  const double small = fmin(a, b);
  const double large = fmax(a, b);
  if (small <= 0) {
    return small < 0 ? NAN : INFINITY;
  }
  if (isinf(large)) {
    return -INFINITY;
  }
  if (large < CM_ASYMPTOTIC_FROM) {
    return cm_lgamma(small) + (cm_lgamma(large) - cm_lgamma(small + large));
  }
  const double common = cm_stirling_error(large) - cm_stirling_error(small + large) -
                        (large - 0.5) * log1p(small / large);
  if (small < CM_ASYMPTOTIC_FROM) {
    return common + cm_lgamma(small) + small * (1 - log(small + large));
  }
  return common + cm_stirling_error(small) + CM_LOG_SQRT_2PI - 0.5 * log(small) -
         small * log1p(large / small);
}

CM_FORMULA double cm_beta(double a, double b) {
  if (a > 0 && b > 0 && a + b < 171) {
    return cm_gamma(a) / cm_gamma(a + b) * cm_gamma(b);
  }
  const double logarithm = cm_lbeta(a, b);
  return isnan(logarithm) ? logarithm : exp(logarithm);
}

#endif
