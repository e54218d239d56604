// Rounding to decimal places and to significant digits.
#ifndef CM_ROUNDING_H
#define CM_ROUNDING_H

#include "math/arithmetic.h"

// 10^n. The rounding error of each product is carried along, so every back end gets the same,
// correctly rounded, power.
CM_LONG_FORMULA double cm_power_of_ten(int n) {
  double high = 1;
  double low = 0;
  for (int left = n < 0 ? -n : n; left > 0; left--) {
    const double product = high * 10;
    low = fma(low, 10.0, fma(high, 10.0, -product));
    high = product;
  }
  if (n >= 0) {
    return high + low;
  }
  const double inverse = 1 / high;
  return inverse + inverse * (fma(-inverse, high, 1.0) - inverse * low);
}

// As ?round describes: of the two candidates with that many places, the one nearer to x as
// doubles, or else the even one.
CM_FORMULA double cm_round(double x, double digits) {
  if (isnan(x) || isnan(digits)) {
    return cm_missing_of(x, digits);
  }
  if (isinf(x) || x == 0 || digits > DBL_MAX_10_EXP + DBL_DIG) {
    return x;
  }
  if (digits < -DBL_MAX_10_EXP) {
    return 0;
  }
  const int places = (int)floor(digits + 0.5);
  if (places == 0) {
    return rint(x);
  }
  const double size = fabs(x);
  const double log10_of_2 = 0.301029995663981195213738894724493027;
  if (places + (logb(size) + 0.5) * log10_of_2 > DBL_DIG) {
    return x;
  }
  const int excess = places > DBL_MAX_10_EXP ? places - DBL_MAX_10_EXP : 0;
  const double scale = cm_power_of_ten(places - excess);
  const double rest = excess > 0 ? cm_power_of_ten(excess) : 1;
  const double scaled = size * scale * rest;
  double below = floor(scaled) / scale;
  double above = ceil(scaled) / scale;
  if (excess > 0) {
    below /= rest;
    above /= rest;
  }
  const bool up =
      above - size < size - below || (above - size == size - below && cm_is_odd(floor(scaled)));
  return copysign(up ? above : below, x);
}

CM_FORMULA double cm_signif(double x, double digits) {
  if (isnan(x) || isnan(digits)) {
    return cm_missing_of(x, digits);
  }
  if (isinf(x) || x == 0 || digits >= 22.5) {
    return x;
  }
  const int places = (int)fmax(round(digits), 1.0) - 1 - (int)floor(log10(fabs(x)));
  if (places <= 0) {
    const double unit = cm_power_of_ten(-places);
    const double out = rint(x / unit) * unit;
    return isinf(out) ? trunc(x / unit) * unit : out;
  }
  const int excess = places > DBL_MAX_10_EXP ? places - DBL_MAX_10_EXP : 0;
  const double scale = cm_power_of_ten(places - excess);
  const double rest = cm_power_of_ten(excess);
  return rint(x * scale * rest) / scale / rest;
}

#endif
