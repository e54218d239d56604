// An index map as compiled kernels take it. It divides by a multiplication and a shift (Granlund
// and Montgomery 1994), which holds for element numbers below 2^31.
#ifndef CM_CUDA_QUICK_MAP_H
#define CM_CUDA_QUICK_MAP_H

#include "math/index_map.h"

#define CM_COMPILED_THREADS 256 // of a block that stores

typedef struct {
  uint32_t multiplier, shift;
} cm_divisor;

typedef struct {
  cm_divisor divisor, wrap;
  int64_t modulus, stride;
} cm_quick_term;

typedef struct {
  int64_t offset, start; // `start` is added to the element number
  cm_quick_term terms[CM_MAP_TERMS];
} cm_quick_map;

// The steps that a term needs. Those of a map are fixed when its kernel is compiled.
enum { CM_TERM_ADDS = 1, CM_TERM_DIVIDES = 2, CM_TERM_WRAPS = 4, CM_TERM_BITS = 3 };

#ifdef __CUDACC__

CM_FORMULA uint32_t cm_quotient(uint32_t n, cm_divisor by) {
  return (__umulhi(n, by.multiplier) + n) >> by.shift;
}

CM_FORMULA int64_t cm_quick_index(const cm_quick_map *map, int steps, uint32_t i) {
  int64_t index = map->offset;
  CM_UNROLL
  for (int k = 0; k < CM_MAP_TERMS; k++, steps >>= CM_TERM_BITS) {
    const cm_quick_term *term = &map->terms[k];
    uint32_t coordinate = i + (uint32_t)map->start;
    if (steps & CM_TERM_DIVIDES) {
      coordinate = cm_quotient(coordinate, term->divisor);
    }
    if (steps & CM_TERM_WRAPS) {
      coordinate -= cm_quotient(coordinate, term->wrap) * (uint32_t)term->modulus;
    }
    index += steps & CM_TERM_ADDS ? coordinate * term->stride : 0;
  }
  return index;
}

#endif

#endif
