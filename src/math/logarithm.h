// Logarithms and roots for inner loops. On the GPU they have no branches, unlike CUDA's own, so the
// threads of a warp stay together and a batch of elements shares its constants.
#ifndef CM_LOGARITHM_H
#define CM_LOGARITHM_H

#include "math/element.h"

#ifdef __CUDACC__

// log(x + rest), for a positive normal x and a `rest` below its last digit. With x + rest =
// 2^k (1 + f) and s = f / (2 + f), it is k log(2) + 2 atanh(s).
CM_FORMULA double cm_log_of_sum(double x, double rest) {
  const int high_word_of_sqrt_half = 0x3FE6A09E;
  const int k = (__double2hiint(x) - high_word_of_sqrt_half) >> 20;
  const double mantissa = __hiloint2double(__double2hiint(x) - k * (1 << 20), __double2loint(x));
  const double scale = __hiloint2double((1023 - min(k, 1000)) * (1 << 20), 0);
  const double f = rest == 0 ? mantissa - 1 : fma(rest, scale, mantissa - 1);

  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(2 + f));
  const double error = fma(-(2 + f), inverse, 1.0);
  const double s = f * fma(inverse, fma(error, error, error), inverse);

  double series = 2.0 / 21;
  CM_UNROLL
  for (int odd = 19; odd >= 3; odd -= 2) {
    series = fma(series, s * s, 2.0 / odd);
  }
  const double log_mantissa = fma(-s, fma(-series, s * s, f), f);
  return fma(double(k), 0.693147180559945309417232121458176568, log_mantissa);
}

CM_FORMULA double cm_log1p(double x) {
  const double sum = 1 + x;
  const double out = cm_log_of_sum(sum, x - (sum - 1));
  const double at_edge = x == -1 ? -INFINITY : (x < -1 ? NAN : x);
  return x > -1 && x <= DBL_MAX && x != 0 ? out : at_edge;
}

// These two are only for a positive normal x.
CM_FORMULA double cm_quick_log(double x) { return cm_log_of_sum(x, 0); }

CM_FORMULA double cm_quick_sqrt(double x) {
  double inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const double root = x * inverse;
  const double error = fma(-root, inverse, 1.0);
  return fma(root * error, fma(error, 0.375, 0.5), root);
}

#else

CM_FORMULA double cm_log1p(double x) { return log1p(x); }

CM_FORMULA double cm_quick_log(double x) { return log(x); }

CM_FORMULA double cm_quick_sqrt(double x) { return sqrt(x); }

#endif

#endif
