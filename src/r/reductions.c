// Entry points for reductions.
#include "dense/scaling.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/reduce.h"
#include "r/handle.h"

// An expression that is used again may be stored. One R function may make several passes over it,
// and only its `last` counts as a use.
static SEXP reduce_whole(cm_array *array, cm_reducer reducer, bool skip_missing, bool last) {
  double values[2] = {0, 0};
  if (cm_reduce_all(array, reducer, skip_missing, values) != CM_OK) {
    return NULL;
  }
  if (last) {
    cm_mark_computed(array);
  }
  SEXP out = Rf_allocVector(REALSXP, cm_results_of_group(reducer));
  memcpy(REAL(out), values, (size_t)XLENGTH(out) * sizeof *values);
  return out;
}

SEXP cm_r_reduce(SEXP x, SEXP name, SEXP skip_missing, SEXP last) {
  cm_reducer reducer = CM_REDUCE_SUM;
  return cm_find_reducer(cm_as_name(name), &reducer) == CM_OK
             ? reduce_whole(cm_operand(x), reducer, cm_as_flag(skip_missing), cm_as_flag(last))
             : NULL;
}

// Whole numbers stay integers if they fit.
static SEXP as_integers_if_possible(SEXP values) {
  for (R_xlen_t k = 0; k < XLENGTH(values); k++) {
    if (fabs(REAL(values)[k]) > INT32_MAX) {
      return values;
    }
  }
  SEXP out = Rf_coerceVector(PROTECT(values), INTSXP);
  UNPROTECT(1);
  return out;
}

// Returns R's NULL if there is nothing to compare.
static SEXP bound(cm_array *array, cm_reducer reducer, bool skip_missing) {
  SEXP range = reduce_whole(array, CM_REDUCE_RANGE, skip_missing, true);
  if (range == NULL || REAL(range)[0] > REAL(range)[1]) {
    return range == NULL ? NULL : R_NilValue;
  }
  return reducer == CM_REDUCE_RANGE ? range : Rf_ScalarReal(REAL(range)[reducer == CM_REDUCE_MAX]);
}

// A function of the group Summary, or R's NULL unless `x` is plain and `na_rm` is TRUE or FALSE.
// An extreme of nothing is also left to R, which warns.
SEXP cm_r_summary(SEXP name, SEXP x, SEXP na_rm) {
  bool skip_missing = false;
  cm_reducer reducer = CM_REDUCE_SUM;
  if (!cm_is_operand(x) || cm_take_flag(na_rm, "na.rm", &skip_missing) != CM_OK ||
      cm_find_reducer(cm_as_name(name), &reducer) != CM_OK) {
    return R_NilValue;
  }
  cm_array *array = cm_operand(x);
  if (reducer == CM_REDUCE_ANY || reducer == CM_REDUCE_ALL) {
    SEXP out = reduce_whole(cm_cast(array, CM_LOGICAL), reducer, skip_missing, true);
    return out != NULL ? Rf_ScalarLogical(Rf_asLogical(out)) : NULL;
  }
  SEXP out = cm_kind_of(reducer) == CM_TALLY_BOUNDS
                 ? bound(array, reducer, skip_missing)
                 : reduce_whole(array, reducer, skip_missing, true);
  const bool is_whole = TYPEOF(x) != REALSXP && reducer != CM_REDUCE_PRODUCT;
  return out != NULL && out != R_NilValue && is_whole ? as_integers_if_possible(out) : out;
}

SEXP cm_r_reduce_lines(SEXP x, SEXP name, SEXP skip_missing, SEXP shape, SEXP by_row, SEXP type) {
  const bool rows = cm_as_flag(by_row);
  cm_reduction how = {{CM_REDUCE_SUM, cm_as_flag(skip_missing)},
                      (int64_t)REAL_ELT(shape, !rows),
                      (int64_t)REAL_ELT(shape, rows),
                      rows};
  if (cm_find_reducer(cm_as_name(name), &how.rule.reducer) != CM_OK) {
    return NULL;
  }
  cm_array *array = cm_operand(x);
  cm_array *out = cm_reduce(array, &how, cm_type_named(type));
  if (out != NULL) {
    cm_mark_computed(array);
  }
  return cm_wrap(out);
}

SEXP cm_r_column_sizes(SEXP x) { return cm_wrap(cm_column_sizes(cm_matrix_operand(x), true)); }

SEXP cm_r_norm2(SEXP x) {
  cm_array *array = cm_operand(x);
  double out = 0;
  if (cm_norm2(array, &out) != CM_OK) {
    return NULL;
  }
  cm_mark_computed(array);
  return Rf_ScalarReal(out);
}

SEXP cm_r_largest_line_sum(SEXP x, SEXP by_row) {
  const cm_matrix a = cm_matrix_operand(x);
  double out = 0;
  if (cm_largest_line_sum(a.array, a.rows, a.cols, cm_as_flag(by_row), &out) != CM_OK) {
    return NULL;
  }
  cm_mark_computed(a.array);
  return Rf_ScalarReal(out);
}

SEXP cm_r_dot(SEXP x, SEXP y) {
  cm_array *terms = cm_binary(CM_OP_MULTIPLY, cm_cast(cm_operand(x), CM_DOUBLE), cm_operand(y));
  double out = 0;
  if (cm_reduce_all(terms, CM_REDUCE_SUM, false, &out) != CM_OK) {
    return NULL;
  }
  cm_mark_computed(terms);
  return Rf_ScalarReal(out);
}
