// What the files behind graph/expression.h share. Operands here already have the result's length.
#ifndef CM_RECORD_H
#define CM_RECORD_H

#include "graph/array.h"

// A new operation. It stores operands, first to last, until its graph fits one program.
cm_array *cm_record(cm_op op, cm_type type, cm_array *const *operands, int count);

static inline cm_array *cm_record_pair(cm_op op, cm_type type, cm_array *a, cm_array *b) {
  return a != NULL && b != NULL ? cm_record(op, type, (cm_array *[]){a, b}, 2) : NULL;
}

// The same for two inputs, restated where that spares double arithmetic.
cm_array *cm_record_binary(cm_op op, cm_type type, cm_array **inputs);
// The same for a distribution function, restated where that spares a constant for each element.
cm_array *cm_record_distribution(cm_op op, cm_type type, cm_array **inputs, int count);

// Whether `x` is an expression at its first use, over arrays that are read in their own order.
bool cm_takes_views(cm_array *x);
// That expression of views, which computes only the elements that are picked. This counts as a use
// of `x`, so a loop over its rows stores it.
cm_array *cm_view_of_operation(cm_array *x, cm_index_map map, int64_t length);

#endif
