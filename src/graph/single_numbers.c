// Keeps an operation between a single-precision array and a host number in single precision.
#include "graph/expression.h"
#include "graph/record.h"

static cm_array *single_constant(float value, const cm_array *like) {
  return cm_constant(value, CM_SINGLE, like->length);
}

// Which of two operands is a number that single precision lacks but has neighbours for, beside a
// single array. Otherwise -1.
static int inexact_side(cm_array *const *inputs) {
  const int side = inputs[1]->kind == CM_CONSTANT;
  const double value = inputs[side]->value;
  const bool inexact = inputs[side]->kind == CM_CONSTANT && fabs(value) > 0x1p-100 &&
                       fabs(value) < 0x1p100 && (float)value != value;
  return inexact && inputs[!side]->type == CM_SINGLE ? side : -1;
}

static bool is_arithmetic(cm_op op) {
  return op == CM_OP_ADD || op == CM_OP_SUBTRACT || op == CM_OP_MULTIPLY || op == CM_OP_DIVIDE;
}

// Restates an operation with such a number so that it needs no double arithmetic. A comparison
// stays exact, through the neighbour on the proper side. A term is added in two parts, as the sum
// may cancel. Any other result moves by about one unit in the last place at most.
static cm_array *record_in_single(cm_op op, cm_type type, cm_array **inputs, int side) {
  const double value = inputs[side]->value;
  float near = (float)value;
  const bool is_strict = op == CM_OP_LESS || op == CM_OP_GREATER;
  if (is_strict || op == CM_OP_AT_MOST || op == CM_OP_AT_LEAST) {
    const bool is_upper_bound = (op == CM_OP_LESS || op == CM_OP_AT_MOST) == (side == 1);
    const bool upwards = is_upper_bound == is_strict;
    near = (near > value) == upwards ? near : nextafterf(near, upwards ? INFINITY : -INFINITY);
  } else if (type != CM_SINGLE || !is_arithmetic(op)) {
    return cm_record(op, type, inputs, 2);
  }
  inputs[side] = single_constant(near, inputs[side]);
  cm_array *out = cm_record_pair(op, type, inputs[0], inputs[1]);
  if (out == NULL || (op != CM_OP_ADD && op != CM_OP_SUBTRACT)) {
    return out;
  }
  return cm_record_pair(side == 1 ? op : CM_OP_ADD, type, out,
                        single_constant((float)(value - near), out));
}

cm_array *cm_record_binary(cm_op op, cm_type type, cm_array **inputs) {
  const int side = inexact_side(inputs);
  return side < 0 ? cm_record(op, type, inputs, 2) : record_in_single(op, type, inputs, side);
}
