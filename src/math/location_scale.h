// The normal, log-normal, logistic, exponential and uniform distributions, as in package stats.
// No argument is NA or NaN.
#ifndef CM_LOCATION_SCALE_H
#define CM_LOCATION_SCALE_H

#include "math/tails.h"

CM_FORMULA double cm_dnorm(double x, double mean, double sd, double options) {
  if (sd < 0 || (isinf(x) && x == mean && !isinf(sd))) {
    return NAN;
  }
  if (sd == 0 || isinf(sd)) {
    return cm_density(sd == 0 && x == mean ? INFINITY : -INFINITY, options);
  }
  const double z = (x - mean) / sd;
  const double standard = -0.5 * z * z - CM_LOG_SQRT_2PI;
  return cm_on_log_scale(options) ? standard - log(sd) : exp(standard) / sd;
}

CM_FORMULA double cm_pnorm(double x, double mean, double sd, double options) {
  if (sd < 0 || (isinf(x) && x == mean)) {
    return NAN;
  }
  const double z = (x - mean) / sd;
  if (!isfinite(z)) {
    return cm_probability(cm_beyond(x >= mean), options);
  }
  if (!cm_on_log_scale(options)) {
    return 0.5 * erfc((cm_wants_upper(options) ? z : -z) * CM_SQRT_HALF);
  }
  return cm_probability(cm_make_tail(cm_normal_beyond(fabs(z)).logarithm, z > 0), options);
}

// The z with this probability between 0 and z, below 1/4, by Halley's method from a series.
CM_FORMULA double cm_normal_central_quantile(double probability) {
  const double sqrt_2pi = 2.506628274631000502415765284811045253;
  const double s = sqrt_2pi * probability;
  double z = s * (1 + s * s * (1.0 / 6 + s * s * 7 / 120));
  for (int step = 0; step < 2; step++) {
    const double newton = (probability - 0.5 * erf(z * CM_SQRT_HALF)) * sqrt_2pi * exp(0.5 * z * z);
    z += newton / (1 - 0.5 * z * newton);
  }
  return z;
}

// The z with this log probability beyond it, likewise from Abramowitz and Stegun 26.2.23.
CM_FORMULA double cm_normal_tail_quantile(double logarithm) {
  const double t = sqrt(-logarithm) / CM_SQRT_HALF;
  if (t > 1e9) {
    return t;
  }
  double z = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                     (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  for (int step = 0; step < 2; step++) {
    const cm_normal_tail tail = cm_normal_beyond(z);
    const double newton = (tail.logarithm - logarithm) / tail.hazard;
    z += newton / (1 + 0.5 * newton * (tail.hazard - z));
  }
  return z;
}

// The quantile of a location-scale family, from that of its standard member.
CM_FORMULA double cm_shifted(double standard, double location, double scale) {
  if (!isfinite(standard)) {
    return standard;
  }
  if (scale <= 0) {
    return scale < 0 ? NAN : location;
  }
  return location + scale * standard;
}

CM_LONG_FORMULA double cm_normal_quantile_by_steps(double p, double options) {
  const double over_half = cm_on_log_scale(options) ? 0.5 * expm1(p + CM_LOG_2) : p - 0.5;
  const bool positive = (over_half > 0) != cm_wants_upper(options);
  const double z = fabs(over_half) < 0.25
                       ? cm_normal_central_quantile(fabs(over_half))
                       : cm_normal_tail_quantile(cm_log_tail_of(p, options, positive));
  return positive ? z : -z;
}

CM_FORMULA double cm_qnorm(double p, double mean, double sd, double options) {
  if (!cm_is_probability(p, options)) {
    return NAN;
  }
#ifdef __CUDACC__
  // CUDA has a direct approximation, and C has none.
  if (!cm_on_log_scale(options) && p >= DBL_MIN) {
    const double z = normcdfinv(p);
    return cm_shifted(cm_wants_upper(options) ? -z : z, mean, sd);
  }
#endif
  return cm_shifted(cm_normal_quantile_by_steps(p, options), mean, sd);
}

CM_FORMULA double cm_dlnorm(double x, double meanlog, double sdlog, double options) {
  if (sdlog < 0 || (isinf(x) && log(x) == meanlog)) {
    return NAN;
  }
  if (sdlog == 0 || x <= 0) {
    return cm_density(sdlog == 0 && log(x) == meanlog ? INFINITY : -INFINITY, options);
  }
  const double z = (log(x) - meanlog) / sdlog;
  return cm_density(-0.5 * z * z - CM_LOG_SQRT_2PI - log(x) - log(sdlog), options);
}

CM_FORMULA double cm_plnorm(double x, double meanlog, double sdlog, double options) {
  if (x <= 0 && sdlog >= 0) {
    return cm_probability(cm_beyond(false), options);
  }
  return cm_pnorm(log(x), meanlog, sdlog, options);
}

CM_FORMULA double cm_dlogis(double x, double location, double scale, double options) {
  if (scale <= 0) {
    return NAN;
  }
  const double size = fabs((x - location) / scale);
  const double odds = exp(-size);
  return cm_on_log_scale(options) ? -size - 2 * log1p(odds) - log(scale)
                                  : odds / (scale * (1 + odds) * (1 + odds));
}

CM_FORMULA double cm_plogis(double x, double location, double scale, double options) {
  if (scale <= 0) {
    return NAN;
  }
  const double z = (cm_wants_upper(options) ? location - x : x - location) / scale;
  return cm_on_log_scale(options) ? (z > 0 ? 0 : z) - log1p(exp(-fabs(z))) : 1 / (1 + exp(-z));
}

CM_FORMULA double cm_qlogis(double p, double location, double scale, double options) {
  if (!cm_is_probability(p, options)) {
    return NAN;
  }
  const double log_odds = cm_on_log_scale(options) ? p - cm_log_complement(p) : log(p / (1 - p));
  return cm_shifted(cm_wants_upper(options) ? -log_odds : log_odds, location, scale);
}

// Like package stats, the exponential functions work with 1 / rate.
CM_FORMULA double cm_dexp(double x, double scale, double options) {
  if (scale <= 0) {
    return NAN;
  }
  if (x < 0) {
    return cm_density(-INFINITY, options);
  }
  return cm_on_log_scale(options) ? -x / scale - log(scale) : exp(-x / scale) / scale;
}

CM_FORMULA double cm_pexp(double x, double scale, double options) {
  return signbit(scale) ? NAN
                        : cm_probability(cm_make_tail(x <= 0 ? 0 : -x / scale, true), options);
}

CM_FORMULA double cm_qexp(double p, double scale, double options) {
  if (scale < 0 || !cm_is_probability(p, options)) {
    return NAN;
  }
  const double log_upper = cm_log_tail_of(p, options, true);
  return log_upper == 0 ? 0 : -scale * log_upper;
}

CM_FORMULA double cm_dunif(double x, double low, double high, double options) {
  if (high <= low) {
    return NAN;
  }
  if (x < low || x > high) {
    return cm_density(-INFINITY, options);
  }
  return cm_on_log_scale(options) ? -log(high - low) : 1 / (high - low);
}

CM_FORMULA double cm_punif(double x, double low, double high, double options) {
  if (high < low || isinf(low) || isinf(high)) {
    return NAN;
  }
  if (x >= high || x <= low) {
    return cm_probability(cm_beyond(x >= high), options);
  }
  const double share = (cm_wants_upper(options) ? high - x : x - low) / (high - low);
  return cm_on_log_scale(options) ? log(share) : share;
}

CM_FORMULA double cm_qunif(double p, double low, double high, double options) {
  if (high < low || !cm_is_probability(p, options)) {
    return NAN;
  }
  const double given = cm_on_log_scale(options) ? exp(p) : p;
  const double other = cm_on_log_scale(options) ? -expm1(p) : 1 - p;
  return high == low ? low : low + (cm_wants_upper(options) ? other : given) * (high - low);
}

#endif
