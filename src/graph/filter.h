// Picks elements by a mask. Each of these waits once, for the length of its result.
#ifndef CM_FILTER_H
#define CM_FILTER_H

#include "graph/array.h"

// The type that R gives to positions up to `extent`.
static inline cm_type cm_position_type(int64_t extent) {
  return extent > INT32_MAX ? CM_DOUBLE : CM_INTEGER;
}

// As x[mask], for a mask of the same length.
cm_array *cm_filter(cm_array *x, cm_array *mask);
// The positions of the true elements. With `has_missing`, also NA for each NA, and whether there is
// one.
cm_array *cm_which(cm_array *mask, bool *has_missing);

#endif
