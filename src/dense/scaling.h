// Exact scaling by powers of two, which keeps sums of squares in range.
#ifndef CM_SCALING_H
#define CM_SCALING_H

#include "dense/matrix.h"

// The largest magnitude in each column.
cm_array *cm_column_sizes(cm_matrix x, bool skip_missing);
// cm_unit_scale() for the largest element. Fails with base R's message if one is not finite.
cm_status cm_find_scale(cm_array *x, double *scale);

#endif
