// The incomplete gamma and beta ratios, and the densities under them.
//
// Sources: Loader (2000), "Fast and accurate computation of binomial probabilities"; DLMF 8.9 and
// 8.12; DiDonato and Morris (1992), "Significant digit computation of the incomplete beta function
// ratios", equation 40; Lugannani and Rice (1980).
#ifndef CM_INCOMPLETE_H
#define CM_INCOMPLETE_H

#include "math/tails.h"

// Far more than any fraction below needs; it only makes sure that a kernel ends.
#define CM_MOST_TERMS 1000000

// x log(x / mean) + mean - x, without the cancellation near the mean.
CM_LONG_FORMULA double cm_deviance(double x, double mean) {
  const double ratio = (x - mean) / (0.5 * x + 0.5 * mean) / 2;
  if (!(fabs(ratio) < 0.25)) {
    const double quotient = x / mean;
    const bool in_range = quotient >= DBL_MIN && quotient <= DBL_MAX;
    return x * (in_range ? log(quotient) : log(x) - log(mean)) + mean - x;
  }
  double series = 0;
  for (int odd = 27; odd >= 3; odd -= 2) {
    series = (series + 1.0 / odd) * ratio * ratio;
  }
  return (x - mean) * ratio + x * (2 * ratio * series);
}

// log(mean^x exp(-mean) / gamma(x + 1)), for x >= 0 and a finite mean > 0.
CM_LONG_FORMULA double cm_log_poisson_term(double x, double mean) {
  if (x < CM_ASYMPTOTIC_FROM) {
    return x * log(mean) - mean - cm_lgamma(x + 1);
  }
  return -cm_stirling_error(x) - cm_deviance(x, mean) - 0.5 * log(x) - CM_LOG_SQRT_2PI;
}

// log(x^a y^b / beta(a, b)), for y = 1 - x.
CM_LONG_FORMULA double cm_log_beta_term(double x, double y, double a, double b) {
  const double n = a + b;
  if (fmin(a, b) < CM_ASYMPTOTIC_FROM) {
    const double powers = x < y ? a * log(x) + b * log1p(-x) : a * log1p(-y) + b * log(y);
    return powers - cm_lbeta(a, b);
  }
  return 0.5 * log(a / n * b) - CM_LOG_SQRT_2PI + cm_stirling_error(n) - cm_stirling_error(a) -
         cm_stirling_error(b) - cm_deviance(a, n * x) - cm_deviance(b, n * y);
}

// lgamma(x + step) - lgamma(x), to a small relative error however small the step is.
CM_LONG_FORMULA double cm_lgamma_increase(double x, double step) {
  double out = 0;
  while (x < CM_ASYMPTOTIC_FROM) {
    out -= log1p(step / x);
    x += 1;
  }
  if (step < 1e-5) {
    return out + step * cm_digamma(x + step / 2);
  }
  return out + (x - 0.5) * log1p(step / x) + step * (log(x + step) - 1) +
         (cm_stirling_error(x + step) - cm_stirling_error(x));
}

// The tail beyond w of a nearly normal distribution: Q(|w|) + density(w) * correction.
CM_FORMULA cm_tail cm_near_normal_tail(double w, double correction) {
  const cm_normal_tail normal = cm_normal_beyond(fabs(w));
  return cm_make_tail(normal.logarithm + log1p(normal.hazard * (w < 0 ? -correction : correction)),
                      w >= 0);
}

// Temme's expansion, for a large shape and x within a tenth of it.
CM_FORMULA cm_tail cm_gamma_tail_uniform(double x, double a) {
  const double w = copysign(sqrt(2 * cm_deviance(a, x)), x - a);
  const double e = w / sqrt(a);
  const double c0_rest =
      1.0 / 2835 + e * (-139.0 / 777600 + e * (1.0 / 25515 - e * 571 / 261273600));
  const double c0 = -1.0 / 3 + e * (1.0 / 12 + e * (-2.0 / 135 + e * (1.0 / 864 + e * c0_rest)));
  const double c1 = -1.0 / 540 + e * (-1.0 / 288 + e * (1.0 / 378 - e * 77 / 77760));
  return cm_near_normal_tail(w, (c0 + (c1 + 25.0 / 6048 / a) / a) / sqrt(a));
}

// Lentz's method: the state of b0 + a1 / (b1 + a2 / (b2 + ...)).
typedef struct {
  double value, numerators, denominators;
} cm_fraction;

CM_FORMULA cm_fraction cm_start_fraction(double b0) {
  const double first = b0 == 0 ? DBL_MIN : b0;
  const cm_fraction out = {first, first, 0};
  return out;
}

// Returns whether the value is still changing.
CM_FORMULA bool cm_extend_fraction(cm_fraction *f, double a, double b) {
  f->denominators = 1 / (b + a * f->denominators);
  f->numerators = b + a / f->numerators;
  const double change = f->numerators * f->denominators;
  f->value *= change;
  return fabs(change - 1) > DBL_EPSILON;
}

// Of the gamma distribution with shape a and scale 1, both a and x being positive and finite.
CM_LONG_FORMULA cm_tail cm_gamma_tail(double x, double a) {
  if (a > 2e4 && fabs(x - a) < 0.1 * a) {
    return cm_gamma_tail_uniform(x, a);
  }
  double term = 1;
  double sum = 0;
  if (x < 1 && a < 1) {
    // Every part is of the order of a, so the upper tail keeps its digits as a goes to 0.
    for (int n = 1; n <= 20; n++) {
      term *= -x / n;
      sum += term / (a + n);
    }
    return cm_make_tail(a * log(x) - cm_lgamma_increase(1, a) + log1p(a * sum), false);
  }
  if (x < a) {
    for (int n = 1; term > sum * (DBL_EPSILON / 256) && n < CM_MOST_TERMS; n++) {
      term *= x / (a + n);
      sum += term;
    }
    return cm_make_tail(cm_log_poisson_term(a, x) + log1p(sum), false);
  }
  cm_fraction fraction = cm_start_fraction(x - a + 1);
  int n = 1;
  while (n < CM_MOST_TERMS && cm_extend_fraction(&fraction, n * (a - n), x - a + 2 * n + 1)) {
    n++;
  }
  return cm_make_tail(cm_log_poisson_term(a, x) + log(a) - log(fraction.value), true);
}

// `excess` is (a + b) x - a, the distance from the mean, in both of these.
CM_FORMULA cm_tail cm_beta_tail_saddlepoint(double x, double y, double a, double b, double excess) {
  const double n = a + b;
  const double spread = sqrt(a / n * b);
  const double w = copysign(sqrt(2 * (cm_deviance(a, n * x) + cm_deviance(b, n * y))), excess);
  const double u = (a < b ? n * x - a : b - n * y) / spread;
  return cm_near_normal_tail(w, fabs(w) < 40 ? (a - b) / n / (3 * spread) : 1 / u - 1 / w);
}

CM_LONG_FORMULA double cm_log_beta_lower(double x, double y, double a, double b, double excess) {
  if (a < 1) {
    double term = 1;
    double sum = 0;
    for (int n = 1; fabs(term) > DBL_EPSILON / 256 && n < CM_MOST_TERMS; n++) {
      term *= (n - b) * x / n;
      sum += term / (a + n);
    }
    return a * log(x) + cm_lgamma_increase(b, a) - cm_lgamma_increase(1, a) + log1p(a * sum);
  }
  cm_fraction fraction = cm_start_fraction(a / (a + 1) * (1 - excess));
  bool changing = true;
  for (int n = 1; changing && n < CM_MOST_TERMS; n++) {
    const double below = a + 2 * n - 1;
    const double share = n * ((b - n) * x);
    changing =
        cm_extend_fraction(&fraction, (a + n - 1) / below * ((a + b + n - 1) * x / below) * share,
                           n + share / below + (a + n) / (below + 2) * (1 - excess + n * (1 + y)));
  }
  return cm_log_beta_term(x, y, a, b) - log(fraction.value);
}

// Of the beta distribution, for y = 1 - x and all four positive and finite.
CM_LONG_FORMULA cm_tail cm_beta_tail(double x, double y, double a, double b) {
  const double excess = x < y ? fma(a + b, x, -a) : fma(-(a + b), y, b);
  if (fmin(a, b) > 1e11) {
    return cm_beta_tail_saddlepoint(x, y, a, b, excess);
  }
  // Each tail converges quickly on its own side of x = (a + 1) / (a + b + 2).
  return excess < y - x ? cm_make_tail(cm_log_beta_lower(x, y, a, b, excess), false)
                        : cm_make_tail(cm_log_beta_lower(y, x, b, a, -excess), true);
}

#endif
