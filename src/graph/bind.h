// Joins arrays.
#ifndef CM_BIND_H
#define CM_BIND_H

#include "graph/array.h"

// Joins arrays as the columns of a matrix with `extent` rows, or as the rows of one with `extent`
// columns. Part k is recycled to fill widths[k] of them.
cm_array *cm_bind(cm_array *const *parts, const int64_t *widths, int count, int64_t extent,
                  bool as_rows);

#endif
