// Entry points that build expressions, or rearrange and replace elements.
#include "graph/assign.h"
#include "graph/expression.h"
#include "r/handle.h"

SEXP cm_r_bare(SEXP x) { return cm_wrap(cm_operand(x)); }

SEXP cm_r_cast(SEXP x, SEXP type) { return cm_wrap(cm_cast(cm_operand(x), cm_type_named(type))); }

SEXP cm_r_apply(SEXP name, SEXP operands, SEXP attributes) {
  cm_op op = CM_OP_COPY;
  cm_array **arrays = cm_find_operator(cm_as_name(name), Rf_length(operands), &op) == CM_OK
                          ? cm_operands(operands)
                          : NULL;
  return arrays != NULL ? cm_r_set_attributes(cm_wrap(cm_apply(op, arrays)), attributes) : NULL;
}

// As base R's functions of several numbers, a result takes the attributes of the first operand that
// is as long as it is. If it is empty, only the first operand counts.
static SEXP like_longest(SEXP out, SEXP operands) {
  for (R_xlen_t k = 0; out != NULL && k < (XLENGTH(out) > 0 ? XLENGTH(operands) : 1); k++) {
    if (XLENGTH(VECTOR_ELT(operands, k)) == XLENGTH(out)) {
      SHALLOW_DUPLICATE_ATTRIB(PROTECT(out), VECTOR_ELT(operands, k));
      UNPROTECT(1);
      return cm_classify(out);
    }
  }
  return out;
}

SEXP cm_r_map_recycled(SEXP name, SEXP operands) {
  return like_longest(cm_r_apply(name, operands, R_NilValue), operands);
}

// Returns R's NULL unless the two options are TRUE or FALSE. math/tails.h explains their code.
SEXP cm_r_distribution(SEXP name, SEXP operands, SEXP log, SEXP lower_tail) {
  bool on_log_scale = false, is_lower = false;
  if (cm_take_flag(log, "log", &on_log_scale) != CM_OK ||
      cm_take_flag(lower_tail, "lower.tail", &is_lower) != CM_OK) {
    return R_NilValue;
  }
  const int count = Rf_length(operands);
  cm_op op = CM_OP_DNORM;
  cm_array **given =
      cm_find_operator(cm_as_name(name), count + 1, &op) == CM_OK ? cm_operands(operands) : NULL;
  if (given == NULL) {
    return NULL;
  }
  cm_array *arrays[CM_MAX_OPERANDS] = {NULL};
  memcpy((void *)arrays, (const void *)given, (size_t)count * sizeof(cm_array *));
  arrays[count] = cm_scalar(on_log_scale + 2 * !is_lower, CM_INTEGER);
  return like_longest(cm_wrap(cm_apply(op, arrays)), operands);
}

// Reads what layout() in R/engine-layouts.R makes.
static cm_status take_layout(SEXP spec, cm_layout *out) {
  SEXP counts = cm_field(spec, "counts");
  SEXP steps = cm_field(spec, "steps");
  SEXP positions = cm_field(spec, "positions");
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
  *out = (cm_layout){cm_count_field(spec, "offset"), cm_count_field(spec, "length"), rank, axes};
  return CM_OK;
}

SEXP cm_r_select(SEXP x, SEXP spec) {
  cm_layout layout;
  if (take_layout(spec, &layout) != CM_OK) {
    return NULL;
  }
  return cm_wrap(cm_select(cm_operand(x), &layout));
}

SEXP cm_r_slice(SEXP x, SEXP from, SEXP count, SEXP step) {
  return cm_wrap(
      cm_slice(cm_operand(x), cm_as_count(from) - 1, cm_as_count(count), cm_as_count(step)));
}

SEXP cm_r_recycle(SEXP x, SEXP length) {
  return cm_wrap(cm_recycle(cm_operand(x), cm_as_count(length)));
}

SEXP cm_r_by_column(SEXP values, SEXP rows) {
  return cm_wrap(cm_by_column(cm_operand(values), cm_as_count(rows)));
}

SEXP cm_r_corner(SEXP x, SEXP rows, SEXP cols) {
  const cm_matrix a = cm_matrix_operand(x);
  const int64_t height = cm_as_count(rows), width = cm_as_count(cols);
  return cm_wrap_matrix(cm_shaped(cm_corner(a.array, a.rows, height, width), height, width));
}

SEXP cm_r_below_diagonal(SEXP rows, SEXP cols) {
  return cm_wrap(cm_below_diagonal(cm_as_count(rows), cm_as_count(cols)));
}

SEXP cm_r_upper_triangle(SEXP x) {
  const cm_matrix a = cm_matrix_operand(x);
  return cm_wrap(cm_upper_triangle(a.array, a.rows, a.rows, a.cols));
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
