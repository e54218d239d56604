// How an element travels between memory and a register.
//
// Formulas see every element as a double, with R's NA_real_ standing for the NA of each type.
// Doubles hold all integers and floats exactly, so one formula serves the four types.
#ifndef CM_ELEMENT_H
#define CM_ELEMENT_H

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "math/types.h"

#ifdef __CUDACC__
#define CM_FORMULA static __device__ inline
// For long formulas with several callers, which would otherwise bloat the kernels.
#define CM_LONG_FORMULA static __device__ __noinline__ __attribute__((unused))
#define CM_SHARED static __host__ __device__ inline
#define CM_UNROLL _Pragma("unroll")
#else
#define CM_UNROLL
#define CM_FORMULA static inline
#define CM_LONG_FORMULA static inline
#define CM_SHARED static inline
#endif

static_assert(CM_TYPE_COUNT == 4, "the functions below spell out each type's bits");

#define CM_NA_PAYLOAD 1954U
#define CM_NA_INTEGER INT32_MIN
// Conversion to float drops the bits that mark NA, so single precision has a pattern of its own.
#define CM_NA_SINGLE_BITS (0x7FC00000U | CM_NA_PAYLOAD)

CM_SHARED double cm_na(void) {
  const uint64_t bits = 0x7FF8000000000000ULL | CM_NA_PAYLOAD;
  double out;
  memcpy(&out, &bits, sizeof out);
  return out;
}

CM_SHARED bool cm_is_na(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return isnan(x) && (uint32_t)bits == CM_NA_PAYLOAD;
}

// The value of a four-byte element.
CM_FORMULA double cm_widen(int32_t bits, cm_type type) {
  if (type != CM_SINGLE) {
    return bits == CM_NA_INTEGER ? cm_na() : (double)bits;
  }
  float value;
  memcpy(&value, &bits, sizeof value);
  return (uint32_t)bits == CM_NA_SINGLE_BITS ? cm_na() : (double)value;
}

// The nearest value that `type` can hold. Integer overflow gives NA, and integers have no -0.
CM_FORMULA double cm_narrow(double x, cm_type type) {
  switch (type) {
  case CM_LOGICAL:
    return isnan(x) ? cm_na() : (double)(x != 0);
  case CM_INTEGER:
    return fabs(x) < 2147483648.0 ? (double)(int32_t)x : cm_na();
  case CM_SINGLE:
    return isnan(x) ? x : (double)(float)x;
  default:
    return x;
  }
}

CM_FORMULA double cm_load(const void *data, cm_type type, int64_t i) {
  if (type == CM_DOUBLE) {
    return ((const double *)data)[i];
  }
  return cm_widen(((const int32_t *)data)[i], type);
}

CM_FORMULA void cm_save(void *data, cm_type type, int64_t i, double x) {
  if (type == CM_DOUBLE) {
    ((double *)data)[i] = x;
  } else if (type == CM_SINGLE) {
    const float value = (float)x;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    ((uint32_t *)data)[i] = cm_is_na(x) ? CM_NA_SINGLE_BITS : bits;
  } else {
    ((int32_t *)data)[i] = fabs(x) < 2147483648.0 ? (int32_t)x : CM_NA_INTEGER;
  }
}

#endif
