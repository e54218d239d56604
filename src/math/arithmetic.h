// R's arithmetic and logic, where they differ from C's.
#ifndef CM_ARITHMETIC_H
#define CM_ARITHMETIC_H

#include "math/element.h"

#define CM_PI 3.141592653589793238462643383279502884

CM_FORMULA double cm_compared(double a, double b, bool outcome) {
  return isnan(a) || isnan(b) ? cm_na() : (double)outcome;
}

CM_FORMULA double cm_and(double a, double b) {
  return a == 0 || b == 0 ? 0 : cm_compared(a, b, true);
}

CM_FORMULA double cm_or(double a, double b) {
  return fabs(a) > 0 || fabs(b) > 0 ? 1 : cm_compared(a, b, false);
}

CM_FORMULA double cm_choose(double test, double yes, double no) {
  if (isnan(test)) {
    return cm_na();
  }
  return test != 0 ? yes : no;
}

// Of two values, at least one of them missing: NA wins over NaN.
CM_FORMULA double cm_missing_of(double a, double b) { return cm_is_na(a) || !isnan(b) ? a : b; }

CM_FORMULA bool cm_is_whole(double x) { return x == floor(x); }

CM_FORMULA bool cm_is_odd(double whole) { return !cm_is_whole(whole / 2); }

CM_FORMULA double cm_power(double x, double y) {
  if (x == 1 || y == 0) {
    return 1;
  }
  if (isnan(x) || isnan(y)) {
    return cm_missing_of(x, y);
  }
  if (y == 2) {
    return x * x;
  }
  if (x == 0) {
    return y > 0 ? 0 : INFINITY;
  }
  if (x < 0 && (isinf(y) || !cm_is_whole(y))) {
    return NAN;
  }
  if (isinf(x) && y < 0) {
    return 0;
  }
  if (y == 3 || y == 0.5 || y == -1) {
    return y == 3 ? x * x * x : y == 0.5 ? sqrt(x) : 1 / x;
  }
  const double out = pow(x, y);
  // CUDA's pow may be off in the last place, which shows when the power is a whole number.
  return y > 0 && cm_is_whole(x) && cm_is_whole(y) ? rint(out) : out;
}

// The remainder takes the sign of the divisor.
CM_FORMULA double cm_modulo(double x, double y) {
  if (y == 0) {
    return NAN;
  }
  if (isnan(x) || isnan(y)) {
    return cm_missing_of(x, y);
  }
  const double remainder = fmod(x, y);
  if (remainder == 0) {
    return 0;
  }
  return (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

CM_FORMULA double cm_floor_divide(double x, double y) {
  if (isnan(x) || isnan(y)) {
    return cm_missing_of(x, y);
  }
  const double quotient = x / y;
  if (!(fabs(quotient) <= 1 / DBL_EPSILON)) {
    return quotient;
  }
  if (fabs(quotient) < 1) {
    return x != 0 && (x < 0) != (y < 0) ? -1 : 0;
  }
  // The division may have rounded up to a whole number; the exact remainder tells.
  const double whole = floor(quotient);
  const double remainder = fma(-whole, y, x);
  return remainder != 0 && (remainder < 0) != (y < 0) ? whole - 1 : whole;
}

CM_FORMULA double cm_log_base(double x, double base) {
  if (isnan(x) || isnan(base)) {
    return cm_missing_of(x, base);
  }
  if (base == 10) {
    return log10(x);
  }
  return base == 2 ? log2(x) : log(x) / log(base);
}

// sin(pi x) and its kin reduce x exactly before multiplying by pi.
CM_LONG_FORMULA double cm_sinpi(double x) {
  const double whole = rint(x);
  const double out = sin(CM_PI * (x - whole));
  return (cm_is_odd(whole) ? -out : out) + 0.0;
}

CM_FORMULA double cm_cospi(double x) { return cm_sinpi(0.5 - fabs(x - 2 * rint(x / 2))); }

CM_FORMULA double cm_tanpi(double x) {
  const double reduced = x - rint(x);
  if (fabs(reduced) == 0.5) {
    return NAN;
  }
  return fabs(reduced) == 0.25 ? 4 * reduced : cm_sinpi(reduced) / cm_cospi(reduced);
}

// The power of two that brings a finite `size` close to 1. Scaling by it is exact, and keeps sums
// of squares in range.
CM_SHARED double cm_unit_scale(double size) {
  int exponent = 0;
  frexp(isfinite(size) ? size : 0.0, &exponent);
  return ldexp(1.0, exponent < -1022 ? 1022 : exponent > 1022 ? -1022 : -exponent);
}

#endif
