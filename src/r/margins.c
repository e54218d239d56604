// The entry points of rowSums and its kin, and of sweep and outer.
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "r/handle.h"
#include "r/shape.h"

// Of the dimensions from `first` up to, but not including, `end`.
static int64_t size_of(SEXP dim, int first, int end) {
  int64_t size = 1;
  for (int k = first; k < end; k++) {
    size *= INTEGER_ELT(dim, k);
  }
  return size;
}

// A number from 1 to `most`, or else 0.
static int dimension_number(SEXP x, int most) {
  const double value = cm_holds_numbers(x) && XLENGTH(x) == 1 ? Rf_asReal(x) : 0;
  return value >= 1 && value <= most ? (int)value : 0;
}

static SEXP wrap_margin(cm_array *array, SEXP x, int first, int end) {
  int *kept = array != NULL ? cm_scratch((size_t)(end - first), sizeof *kept) : NULL;
  SEXP out = kept != NULL ? cm_new_handle(array) : NULL;
  if (out == NULL) {
    return NULL;
  }
  PROTECT(out);
  for (int k = first; k < end; k++) {
    kept[k - first] = k;
  }
  cm_set_picked_shape(out, Rf_getAttrib(x, R_DimSymbol), Rf_getAttrib(x, R_DimNamesSymbol), kept,
                      end - first);
  UNPROTECT(1);
  return cm_classify(out);
}

SEXP cm_r_reduce_margin(SEXP name, SEXP x, SEXP na_rm, SEXP dims) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  const int rank = Rf_length(dim), leading = dimension_number(dims, rank - 1);
  if (leading == 0) {
    cm_fail(CM_INVALID,
            rank < 2 ? "'x' must be an array of at least two dimensions, not of %s"
                     : "invalid 'dims' for an array of %s",
            cm_shape_text(x).text);
    return NULL;
  }
  const bool by_row = strstr(cm_as_name(name), "row") != NULL;
  const int64_t rows = size_of(dim, 0, leading), cols = size_of(dim, leading, rank);
  cm_reduction how = {
      {strstr(cm_as_name(name), "Sums") != NULL ? CM_REDUCE_SUM : CM_REDUCE_MEAN, false},
      by_row ? rows : cols,
      by_row ? cols : rows,
      by_row};
  cm_array *array =
      cm_take_flag(na_rm, "na.rm", &how.rule.skip_missing) == CM_OK ? cm_operand(x) : NULL;
  cm_array *out = array != NULL ? cm_reduce(array, &how, cm_real_type(array->type)) : NULL;
  if (out != NULL) {
    cm_mark_computed(array);
  }
  return wrap_margin(out, x, by_row ? 0 : leading, by_row ? leading : rank);
}

// Whether `function` is one of the four arithmetic operators, or its name.
static bool find_arithmetic(SEXP function, cm_op *op) {
  static const char *const names[] = {"-", "/", "*", "+"};
  static SEXP functions[sizeof names / sizeof *names];
  const bool is_name = TYPEOF(function) == STRSXP && XLENGTH(function) == 1;
  for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
    functions[k] =
        functions[k] != NULL ? functions[k] : Rf_findFun(Rf_install(names[k]), R_BaseEnv);
    if (is_name ? strcmp(cm_as_name(function), names[k]) == 0 : function == functions[k]) {
      return cm_find_operator(names[k], 2, op) == CM_OK;
    }
  }
  return false;
}

// Takes arithmetic with one number for each element of one margin, and otherwise returns R's NULL.
SEXP cm_r_sweep(SEXP x, SEXP margin, SEXP stats, SEXP function) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  const int number = dimension_number(margin, Rf_length(dim));
  cm_op op = CM_OP_SUBTRACT;
  if (number == 0 || XLENGTH(x) == 0 || XLENGTH(stats) != INTEGER_ELT(dim, number - 1) ||
      Rf_length(Rf_getAttrib(stats, R_DimSymbol)) > 1 || !find_arithmetic(function, &op)) {
    return R_NilValue;
  }
  const cm_axis axes[] = {{size_of(dim, 0, number - 1), 0, NULL}, {XLENGTH(stats), 1, NULL}};
  cm_array *spread = cm_select(cm_operand(stats), &(cm_layout){0, XLENGTH(x), 2, axes});
  return cm_wrap_like(cm_binary(op, cm_operand(x), spread), x);
}

// Likewise for two vectors. Base R computes the default, "*", as a matrix product, so that one is
// never integer.
SEXP cm_r_outer(SEXP x, SEXP y, SEXP function) {
  cm_op op = CM_OP_MULTIPLY;
  if (!cm_is_unshaped(x) || !cm_is_unshaped(y) || !find_arithmetic(function, &op)) {
    return R_NilValue;
  }
  const int64_t rows = XLENGTH(x), cols = XLENGTH(y);
  if (rows > INT32_MAX || cols > INT32_MAX) {
    return R_NilValue;
  }
  cm_array *down = cm_operand(x);
  if (TYPEOF(function) == STRSXP && TYPEOF(x) != REALSXP && TYPEOF(y) != REALSXP) {
    down = cm_cast(down, CM_DOUBLE);
  }
  const cm_axis axes[] = {{rows, 1, NULL}, {cols, 0, NULL}};
  down = cm_select(down, &(cm_layout){0, rows * cols, 2, axes});
  return cm_wrap_matrix(
      cm_shaped(cm_binary(op, down, cm_by_column(cm_operand(y), rows)), rows, cols));
}
