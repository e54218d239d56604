#include "graph/expression.h"

#include "graph/compile.h"
#include "graph/evaluate.h"
#include "graph/record.h"

#define OPERATOR_FACTS(id, name, arity, rule, formula) {name, arity, CM_RULE_##rule},
static const struct {
  const char *name;
  int arity;
  cm_result_rule rule;
} operators[] = {CM_OPERATORS(OPERATOR_FACTS)};

cm_status cm_find_operator(const char *name, int count, cm_op *op) {
  for (int k = 0; k < CM_OP_LOOKUP; k++) {
    if (operators[k].arity == count && strcmp(operators[k].name, name) == 0) {
      *op = (cm_op)k;
      return CM_OK;
    }
  }
  return cm_fail(CM_INVALID, "'%s' cannot take %d operands", name, count);
}

cm_type cm_common_type(cm_array *const *arrays, int count) {
  cm_type strong = CM_LOGICAL;
  cm_type all = CM_LOGICAL;
  for (int k = 0; k < count; k++) {
    const cm_type type = arrays[k]->type;
    all = type > all ? type : all;
    strong = type > strong && !arrays[k]->weak ? type : strong;
  }
  return strong == CM_SINGLE ? CM_SINGLE : all;
}

// Whether single precision would change an integer, or take a host number out of range. A whole
// number beyond 2^53 is rounded even as a double, so it does not count as an integer.
static bool is_spoilt_by_single(const cm_array *x) {
  if (x->kind != CM_CONSTANT || !x->weak) {
    return x->type == CM_INTEGER;
  }
  const double size = fabs(x->value);
  const bool counts = size == trunc(size) && size <= 0x1p53;
  const bool in_range = size >= FLT_MIN && size <= FLT_MAX;
  return isfinite(size) && cm_narrow(size, CM_SINGLE) != size && (counts || !in_range);
}

cm_type cm_holding_type(cm_array *const *arrays, int count) {
  const cm_type common = cm_common_type(arrays, count);
  for (int k = 0; common == CM_SINGLE && k < count; k++) {
    if (is_spoilt_by_single(arrays[k])) {
      return CM_DOUBLE;
    }
  }
  return common;
}

static cm_type result_type(cm_op op, cm_array *const *operands) {
  const int arity = operators[op].arity;
  const cm_type common = cm_common_type(operands, arity);
  switch (operators[op].rule) {
  case CM_RULE_LOGICAL:
    return CM_LOGICAL;
  case CM_RULE_NUMBER:
    return common == CM_LOGICAL ? CM_INTEGER : common;
  case CM_RULE_REAL:
    return cm_real_type(common);
  case CM_RULE_EXTREME:
    return common == CM_LOGICAL ? CM_INTEGER : cm_holding_type(operands, arity);
  default:
    return cm_holding_type(operands + 1, arity - 1);
  }
}

cm_array *cm_constant(double value, cm_type type, int64_t length) {
  cm_array *out = cm_new_recipe(CM_CONSTANT, type, length);
  if (out != NULL) {
    out->value = cm_narrow(value, type);
  }
  return out;
}

cm_array *cm_scalar(double value, cm_type type) {
  cm_array *out = cm_constant(value, type, 1);
  if (out != NULL) {
    out->weak = true;
  }
  return out;
}

cm_array *cm_view(cm_array *source, cm_index_map map, int64_t length) {
  cm_array *out = NULL;
  if (source == NULL) {
    out = cm_new_recipe(CM_VIEW, CM_DOUBLE, length);
  } else if (length == source->length && map.offset == 0 && cm_map_is_contiguous(&map)) {
    return source;
  } else if (source->kind == CM_CONSTANT || length == 0) {
    out = cm_constant(source->value, source->type, length);
    if (out != NULL) {
      out->weak = source->weak;
    }
    return out;
  } else if (length < source->length / 2 && cm_takes_views(source)) {
    return cm_view_of_operation(source, map, length);
  } else if (cm_store(source) != NULL) {
    out = cm_new_recipe(CM_VIEW, source->type, length);
  }
  if (out != NULL) {
    out->map = map;
    cm_set_input(out, 0, source);
  }
  return out;
}

cm_array *cm_sequence(int64_t length) {
  cm_index_map map = cm_identity_map();
  map.offset = 1;
  return cm_view(NULL, map, length);
}

cm_array *cm_recycle(cm_array *x, int64_t length) {
  if (x == NULL || x->length == length) {
    return x;
  }
  if (x->length == 0) {
    return cm_constant(cm_na(), x->type, length);
  }
  cm_index_map map = cm_identity_map();
  map.terms[0].modulus = length > x->length ? x->length : 0;
  map.terms[0].stride = x->length > 1;
  return cm_view(x, map, length);
}

// A superseded or deferred operand is stored now, so that running the program later needs no
// memory. A constant is copied: if the original were stored later, it would take a slot for which
// the program has no room.
static cm_array *as_input(cm_array *x) {
  if (x->kind == CM_CONSTANT) {
    return cm_constant(x->value, x->type, x->length);
  }
  return cm_is_readable(x) ? x : cm_store(x);
}

cm_array *cm_record(cm_op op, cm_type type, cm_array *const *operands, int count) {
  cm_array *out =
      operands[0] != NULL ? cm_new_recipe(CM_OPERATION, type, operands[0]->length) : NULL;
  if (out == NULL) {
    return NULL;
  }
  out->op = op;
  for (int k = 0; k < count; k++) {
    cm_array *input = as_input(operands[k]);
    if (input == NULL) {
      return NULL;
    }
    cm_set_input(out, k, input);
  }
  for (int k = 0; k < count && !cm_fits_one_program(out); k++) {
    if (operands[k]->kind == CM_OPERATION && cm_store(operands[k]) == NULL) {
      return NULL;
    }
  }
  return out;
}

cm_array *cm_cast(cm_array *x, cm_type type) {
  if (x == NULL || (x->type == type && !x->weak)) {
    return x;
  }
  return x->kind == CM_CONSTANT ? cm_constant(x->value, type, x->length)
                                : cm_record(CM_OP_COPY, type, &x, 1);
}

cm_status cm_store_as(cm_array **x, cm_type type) {
  *x = cm_store(cm_cast(*x, type));
  CM_NEED(*x);
  return CM_OK;
}

cm_array *cm_lookup(cm_array *table, cm_array *positions) {
  if (positions == NULL || cm_store(table) == NULL) {
    return NULL;
  }
  return cm_record(CM_OP_LOOKUP, table->type, (cm_array *[]){positions, table}, 2);
}

static bool is_constant(const cm_array *x, double value) {
  return x->kind == CM_CONSTANT && x->value == value;
}

// The reciprocal of a power of two is exact, so multiplying by it gives the same bits as dividing.
static bool has_exact_reciprocal(const cm_array *x) {
  int exponent = 0;
  return x->kind == CM_CONSTANT && fabs(frexp(x->value, &exponent)) == 0.5 && exponent > -1000 &&
         exponent < 1000;
}

// Such an operand may as well have the result's type from the start.
static bool is_only_picked(cm_op op, int k) {
  return operators[op].rule == CM_RULE_EXTREME || (operators[op].rule == CM_RULE_CHOICE && k > 0);
}

cm_array *cm_apply(cm_op op, cm_array *const *operands) {
  const int arity = operators[op].arity;
  int64_t length = 1;
  for (int k = 0; k < arity; k++) {
    if (operands[k] == NULL) {
      return NULL;
    }
    const int64_t n = operands[k]->length;
    length = n == 0 || (length > 0 && n > length) ? n : length;
  }
  for (int k = 0; arity == 2 && k < 2; k++) {
    cm_array *absorbed = NULL;
    if (operands[k]->kind == CM_DEFERRED &&
        operands[k]->deferred->absorb(op, operands, k, &absorbed)) {
      return absorbed;
    }
  }
  const cm_type type = result_type(op, operands);
  cm_array *inputs[CM_MAX_OPERANDS] = {NULL};
  for (int k = 0; k < arity; k++) {
    inputs[k] = cm_recycle(operands[k], length);
    if (inputs[k] != NULL && inputs[k]->kind == CM_CONSTANT && is_only_picked(op, k)) {
      inputs[k] = cm_cast(inputs[k], type);
    }
    if (inputs[k] == NULL) {
      return NULL;
    }
  }
  if (op == CM_OP_POWER && is_constant(operands[1], 2)) {
    return cm_record(CM_OP_SQUARE, type, inputs, 1);
  }
  if (op == CM_OP_DIVIDE && has_exact_reciprocal(operands[1])) {
    return cm_record_pair(CM_OP_MULTIPLY, type, inputs[0],
                          cm_constant(1 / operands[1]->value, CM_DOUBLE, length));
  }
  if (op >= CM_OP_DNORM) {
    return cm_record_distribution(op, type, inputs, arity);
  }
  return arity == 2 ? cm_record_binary(op, type, inputs) : cm_record(op, type, inputs, arity);
}
