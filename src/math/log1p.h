// log(1 + x), the costliest step of many likelihoods.
#ifndef CM_LOG1P_H
#define CM_LOG1P_H

#include "math/element.h"

#ifdef __CUDACC__

// CUDA's log1p has one path for small x and one for large, and a warp usually pays for both. This
// has a single path: with 1 + x = 2^k (1 + f) and s = f / (2 + f), it is k log(2) + 2 atanh(s).
CM_FORMULA double cm_log1p(double x) {
  const double sum = 1 + x;
  const int high_word_of_sqrt_half = 0x3FE6A09E;
  const int k = (__double2hiint(sum) - high_word_of_sqrt_half) >> 20;
  const double mantissa =
      __hiloint2double(__double2hiint(sum) - k * (1 << 20), __double2loint(sum));
  const double scale = __hiloint2double((1023 - min(k, 1000)) * (1 << 20), 0);
  const double f = fma(x - (sum - 1), scale, mantissa - 1);

  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(2 + f));
  const double error = fma(-(2 + f), inverse, 1.0);
  const double s = f * fma(inverse, fma(error, error, error), inverse);

  double series = 2.0 / 21;
  _Pragma("unroll") for (int odd = 19; odd >= 3; odd -= 2) {
    series = fma(series, s * s, 2.0 / odd);
  }
  const double log_mantissa = fma(-s, fma(-series, s * s, f), f);
  const double out = fma(double(k), 0.693147180559945309417232121458176568, log_mantissa);
  const double at_edge = x == -1 ? -INFINITY : (x < -1 ? NAN : x);
  return x > -1 && x <= DBL_MAX && x != 0 ? out : at_edge;
}

#else

CM_FORMULA double cm_log1p(double x) { return log1p(x); }

#endif

#endif
