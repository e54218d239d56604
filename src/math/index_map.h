// Index rules: where element i of a view lies in its source. Two terms cover recycling,
// transposition, sub-matrices, diagonals and outer products.
#ifndef CM_INDEX_MAP_H
#define CM_INDEX_MAP_H

#include "math/element.h"

#define CM_MAP_TERMS 2

// Adds (i / divisor % modulus) * stride. A modulus of 0 never wraps.
typedef struct {
  int64_t divisor, modulus, stride;
} cm_map_term;

typedef struct {
  int64_t offset;
  cm_map_term terms[CM_MAP_TERMS];
} cm_index_map;

CM_SHARED cm_index_map cm_identity_map(void) {
  const cm_index_map map = {0, {{1, 0, 1}, {1, 0, 0}}};
  return map;
}

CM_SHARED bool cm_map_is_contiguous(const cm_index_map *map) {
  const cm_map_term *first = &map->terms[0];
  return first->divisor == 1 && first->modulus == 0 && first->stride == 1 &&
         map->terms[1].stride == 0;
}

CM_FORMULA int64_t cm_map_index(const cm_index_map *map, int64_t i) {
  int64_t index = map->offset;
  for (int k = 0; k < CM_MAP_TERMS && map->terms[k].stride != 0; k++) {
    const cm_map_term term = map->terms[k];
    uint64_t coordinate = (uint64_t)i;
    if (term.divisor > 1) {
      coordinate /= (uint64_t)term.divisor;
    }
    if (term.modulus > 0) {
      coordinate %= (uint64_t)term.modulus;
    }
    index += (int64_t)coordinate * term.stride;
  }
  return index;
}

#endif
