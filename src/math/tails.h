// What the distribution functions share: their `log` and `lower.tail` options, and the normal tail.
#ifndef CM_TAILS_H
#define CM_TAILS_H

#include "math/gamma.h"

#define CM_LOG_2 0.693147180559945309417232121458176568
#define CM_SQRT_HALF 0.707106781186547524400844362104849039

// The options arrive as the last operand: 1 for the log scale, plus 2 for the upper tail.
CM_FORMULA bool cm_on_log_scale(double options) { return ((int)options & 1) != 0; }

CM_FORMULA bool cm_wants_upper(double options) { return options >= 2; }

CM_FORMULA double cm_density(double logarithm, double options) {
  return cm_on_log_scale(options) ? logarithm : exp(logarithm);
}

// log(1 - exp(x)), for x <= 0.
CM_LONG_FORMULA double cm_log_complement(double x) {
  return x > -CM_LOG_2 ? log(-expm1(x)) : log1p(-exp(x));
}

// One tail of a distribution, as a logarithm that is accurate enough to give the other tail too.
typedef struct {
  double logarithm;
  bool upper;
} cm_tail;

CM_FORMULA cm_tail cm_make_tail(double logarithm, bool upper) {
  const cm_tail tail = {logarithm > 0 ? 0 : logarithm, upper};
  return tail;
}

// For a point with the whole distribution on one side of it.
CM_FORMULA cm_tail cm_beyond(bool above_all) { return cm_make_tail(-INFINITY, above_all); }

CM_FORMULA cm_tail cm_mirrored(cm_tail tail) { return cm_make_tail(tail.logarithm, !tail.upper); }

CM_LONG_FORMULA double cm_probability(cm_tail tail, double options) {
  if (tail.upper == cm_wants_upper(options)) {
    return cm_density(tail.logarithm, options);
  }
  return cm_on_log_scale(options) ? cm_log_complement(tail.logarithm) : -expm1(tail.logarithm);
}

CM_FORMULA bool cm_is_probability(double p, double options) {
  return cm_on_log_scale(options) ? p <= 0 : p >= 0 && p <= 1;
}

// The logarithm of the upper or the lower tail, from a quantile function's argument.
CM_LONG_FORMULA double cm_log_tail_of(double p, double options, bool upper) {
  if (upper == cm_wants_upper(options)) {
    return cm_on_log_scale(options) ? p : log(p);
  }
  return cm_on_log_scale(options) ? cm_log_complement(p) : log1p(-p);
}

// For the standard normal beyond z >= 0: the log of the probability, and density over probability.
typedef struct {
  double logarithm, hazard;
} cm_normal_tail;

CM_LONG_FORMULA cm_normal_tail cm_normal_beyond(double z) {
  const double log_density = -0.5 * z * z - CM_LOG_SQRT_2PI;
  cm_normal_tail out;
  if (z < 30) {
    out.logarithm = log(0.5 * erfc(z * CM_SQRT_HALF));
    out.hazard = exp(log_density - out.logarithm);
    return out;
  }
  // Abramowitz and Stegun 26.2.12.
  double series = 1;
  for (int odd = 15; odd >= 1; odd -= 2) {
    series = 1 - odd * series / (z * z);
  }
  out.hazard = z / series;
  out.logarithm = log_density - log(out.hazard);
  return out;
}

#endif
