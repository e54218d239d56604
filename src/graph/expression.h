// Builds element-wise expressions. Nothing is computed here unless a graph outgrows one program.
#ifndef CM_EXPRESSION_H
#define CM_EXPRESSION_H

#include "graph/array.h"

// Fails unless an operator has this name and takes `count` operands.
cm_status cm_find_operator(const char *name, int count, cm_op *op);
cm_type cm_common_type(cm_array *const *arrays, int count);
// The same for values that are only moved or picked. It is double where single precision would
// change an integer, or turn a host number into zero or infinity.
cm_type cm_holding_type(cm_array *const *arrays, int count);

cm_array *cm_constant(double value, cm_type type, int64_t length);
// A host number. See `weak` in cm_array.
cm_array *cm_scalar(double value, cm_type type);
// `source` may be NULL here, for the indices themselves. The map must stay inside the source.
cm_array *cm_view(cm_array *source, cm_index_map map, int64_t length);
// 1, 2, ..., length
cm_array *cm_sequence(int64_t length);
// An empty `x` recycles to NA.
cm_array *cm_recycle(cm_array *x, int64_t length);
cm_array *cm_cast(cm_array *x, cm_type type);
// Replaces `*x` by its values in `type`, stored.
cm_status cm_store_as(cm_array **x, cm_type type);
// table[positions], with NA for a position that is missing or out of range.
cm_array *cm_lookup(cm_array *table, cm_array *positions);

// Recycles the operands to the longest. An empty operand makes the result empty.
cm_array *cm_apply(cm_op op, cm_array *const *operands);

static inline cm_array *cm_number(double value) { return cm_scalar(value, CM_DOUBLE); }

static inline cm_array *cm_unary(cm_op op, cm_array *a) {
  return cm_apply(op, (cm_array *[CM_MAX_OPERANDS]){a});
}

static inline cm_array *cm_binary(cm_op op, cm_array *a, cm_array *b) {
  return cm_apply(op, (cm_array *[CM_MAX_OPERANDS]){a, b});
}

static inline cm_array *cm_times(cm_array *a, double factor) {
  return cm_binary(CM_OP_MULTIPLY, a, cm_number(factor));
}

static inline cm_array *cm_ifelse(cm_array *test, cm_array *yes, cm_array *no) {
  return cm_apply(CM_OP_IFELSE, (cm_array *[CM_MAX_OPERANDS]){test, yes, no});
}

#endif
