// Entry points that build expressions, or rearrange and replace elements.
#include "graph/assign.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/transfer.h"
#include "r/handle.h"
#include "r/payload.h"

// With no type, another handle on the same values.
SEXP cm_r_cast(SEXP x, SEXP type) {
  cm_array *array = cm_operand(x);
  return cm_wrap(type == R_NilValue ? array : cm_cast(array, cm_type_named(type)));
}

static cm_status take_operands(SEXP list, cm_array **out) {
  CM_NEED(out);
  for (R_xlen_t k = 0; k < XLENGTH(list); k++) {
    out[k] = cm_operand(VECTOR_ELT(list, k));
    CM_NEED(out[k]);
  }
  return CM_OK;
}

SEXP cm_r_apply(SEXP name, SEXP operands, SEXP attributes) {
  cm_op op = CM_OP_COPY;
  cm_array *arrays[CM_MAX_OPERANDS] = {NULL};
  if (cm_find_operator(cm_as_name(name), Rf_length(operands), &op) != CM_OK ||
      take_operands(operands, arrays) != CM_OK) {
    return NULL;
  }
  return cm_r_set_attributes(cm_wrap(cm_apply(op, arrays)), attributes);
}

// Reads what layout() in R/engine-arrays.R makes.
static cm_status take_layout(SEXP spec, cm_layout *out) {
  SEXP counts = VECTOR_ELT(spec, 2);
  SEXP steps = VECTOR_ELT(spec, 3);
  SEXP positions = VECTOR_ELT(spec, 4);
  const int rank = Rf_length(counts);
  cm_axis *axes = cm_scratch((size_t)rank, sizeof *axes);
  CM_NEED(axes);
  for (int k = 0; k < rank; k++) {
    axes[k].count = (int64_t)REAL_ELT(counts, k);
    axes[k].step = (int64_t)REAL_ELT(steps, k);
    if (k < Rf_length(positions) && VECTOR_ELT(positions, k) != R_NilValue) {
      axes[k].positions = cm_operand(VECTOR_ELT(positions, k));
      CM_NEED(axes[k].positions);
    }
  }
  *out =
      (cm_layout){cm_as_count(VECTOR_ELT(spec, 0)), cm_as_count(VECTOR_ELT(spec, 1)), rank, axes};
  return CM_OK;
}

SEXP cm_r_select(SEXP x, SEXP spec, SEXP store) {
  cm_layout layout;
  if (take_layout(spec, &layout) != CM_OK) {
    return NULL;
  }
  cm_array *out = cm_select(cm_operand(x), &layout);
  return cm_wrap(cm_as_flag(store) ? cm_store(out) : out);
}

// An ordinary scalar. A handle would make a later assignment to `x` copy it.
SEXP cm_r_element(SEXP x, SEXP spec) {
  cm_layout layout;
  if (take_layout(spec, &layout) != CM_OK) {
    return NULL;
  }
  layout.length = 1;
  SEXP out = Rf_allocVector(TYPEOF(x), 1);
  PROTECT(out);
  const cm_status status = cm_download(cm_select(cm_operand(x), &layout), cm_writable_data(out));
  UNPROTECT(1);
  return status == CM_OK ? out : NULL;
}

SEXP cm_r_transpose(SEXP x, SEXP rows) {
  const int64_t count = cm_as_count(rows);
  return cm_wrap(cm_transpose(cm_operand(x), count, count > 0 ? XLENGTH(x) / count : 0));
}

SEXP cm_r_assign(SEXP x, SEXP spec, SEXP values) {
  cm_layout layout;
  if (take_layout(spec, &layout) != CM_OK) {
    return NULL;
  }
  return cm_wrap(cm_assign(cm_operand(x), &layout, cm_operand(values)));
}

SEXP cm_r_bind(SEXP parts, SEXP widths, SEXP extent, SEXP as_rows) {
  const int count = Rf_length(parts);
  cm_array **arrays = cm_scratch((size_t)count, sizeof(cm_array *));
  int64_t *counts = cm_scratch((size_t)count, sizeof *counts);
  if (counts == NULL || take_operands(parts, arrays) != CM_OK) {
    return NULL;
  }
  for (int k = 0; k < count; k++) {
    counts[k] = (int64_t)REAL_ELT(widths, k);
  }
  return cm_wrap(cm_bind(arrays, counts, count, cm_as_count(extent), cm_as_flag(as_rows)));
}
