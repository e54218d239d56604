// Reductions and scans, fused with the expression that feeds them.
//
// These leave cm_mark_computed() to the caller, who knows when one use of an expression is over.
#ifndef CM_REDUCE_H
#define CM_REDUCE_H

#include "graph/array.h"

cm_status cm_find_reducer(const char *name, cm_reducer *reducer);

// A stored array with the results of the groups.
cm_array *cm_reduce(cm_array *x, const cm_reduction *how, cm_type type);
// A range yields two numbers.
cm_status cm_reduce_all(cm_array *x, cm_reducer reducer, bool skip_missing, double *out);
// The same for a few arrays, with one wait.
cm_status cm_reduce_each(cm_array *const *arrays, int count, cm_tally_rule rule, double *out);

// The largest element, or NA if one is missing or below `least`.
cm_status cm_largest_from(cm_array *x, int least, double *out);
// The Euclidean norm, free of overflow and underflow.
cm_status cm_norm2(cm_array *x, double *out);
// The largest sum of absolute values in a row or a column.
cm_status cm_largest_line_sum(cm_array *x, int64_t rows, int64_t cols, bool by_row, double *out);

// As cumsum, cumprod, cummax and cummin, with their result types.
cm_array *cm_scan(cm_array *x, cm_reducer reducer);

#endif
