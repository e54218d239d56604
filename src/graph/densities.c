// Works out a density's normalising constant once, where its parameters are host numbers.
#include "graph/expression.h"
#include "graph/record.h"

// An operator of math/densities.h, and its operands after the first.
typedef struct {
  cm_op op;
  int count;
  double numbers[CM_MAX_OPERANDS - 1];
} kernel;

// With larger shapes the terms of a kernel would cancel.
static bool is_small_shape(double shape) { return shape > 1e-3 && shape < CM_ASYMPTOTIC_FROM; }

static bool find_gamma_kernel(double shape, double scale, kernel *out) {
  *out = (kernel){CM_OP_GAMMA_KERNEL, 3, {shape, scale, -cm_lgamma(shape) - log(scale)}};
  return is_small_shape(shape) && cm_is_moderate(scale);
}

static bool find_kernel(cm_op op, double b, double c, kernel *out) {
  switch (op) {
  case CM_OP_DGAMMA:
    return find_gamma_kernel(b, c, out);
  case CM_OP_DCHISQ:
    return find_gamma_kernel(b / 2, 2, out);
  case CM_OP_DBETA:
    *out = (kernel){CM_OP_BETA_KERNEL, 3, {b, c, -cm_lbeta(b, c)}};
    return is_small_shape(fmin(b, c)) && cm_is_moderate(b + c);
  case CM_OP_DT:
    *out = (kernel){CM_OP_T_KERNEL, 2, {b, -cm_lbeta(b / 2, 0.5) - 0.5 * log(b)}};
    return cm_is_moderate(b);
  case CM_OP_DF:
    *out = (kernel){CM_OP_F_KERNEL, 3, {b, c, b / 2 * log(b / c) - cm_lbeta(b / 2, c / 2)}};
    return is_small_shape(b / 2) && is_small_shape(c / 2);
  default:
    return false;
  }
}

cm_array *cm_record_distribution(cm_op op, cm_type type, cm_array **inputs, int count) {
  bool fixed = true;
  for (int k = 1; k < count; k++) {
    fixed = fixed && inputs[k]->kind == CM_CONSTANT && inputs[k]->weak;
  }
  kernel found;
  if (!fixed || !find_kernel(op, inputs[1]->value, inputs[2]->value, &found)) {
    return cm_record(op, type, inputs, count);
  }
  const bool on_log_scale = cm_on_log_scale(inputs[count - 1]->value);
  for (int k = 0; k < found.count; k++) {
    inputs[k + 1] = cm_constant(found.numbers[k], CM_DOUBLE, inputs[0]->length);
    if (inputs[k + 1] == NULL) {
      return NULL;
    }
  }
  cm_array *logarithm = cm_record(found.op, CM_DOUBLE, inputs, found.count + 1);
  return cm_cast(on_log_scale ? logarithm : cm_unary(CM_OP_EXP, logarithm), type);
}
