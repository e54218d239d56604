// The entry points of operators, with the rules of ?Arithmetic and ?Comparison for the
// result's attributes. These run for every operator of an expression, so they are in C.
#include "graph/expression.h"
#include "graph/reduce.h"
#include "r/handle.h"
#include "r/shape.h"

typedef struct {
  SEXP object, dim;
  R_xlen_t length;
} side;

static bool same_dim(SEXP a, SEXP b) {
  return XLENGTH(a) == XLENGTH(b) &&
         memcmp(INTEGER_RO(a), INTEGER_RO(b), (size_t)XLENGTH(a) * sizeof(int)) == 0;
}

// Yields the `dim` of a result of `length` elements.
static cm_status result_dim(side x, side y, R_xlen_t length, bool arithmetic, SEXP *dim) {
  const side shaped = x.dim != R_NilValue ? x : y;
  *dim = shaped.dim;
  if (x.dim != R_NilValue && y.dim != R_NilValue) {
    return same_dim(x.dim, y.dim)
               ? CM_OK
               : cm_fail(CM_INVALID, "non-conformable arrays: %s and %s",
                         cm_shape_text(x.object).text, cm_shape_text(y.object).text);
  }
  if (*dim == R_NilValue || shaped.length == length) {
    return CM_OK;
  }
  *dim = R_NilValue;
  return length == 0 || (arithmetic && shaped.length == 1)
             ? CM_OK
             : cm_fail(CM_INVALID, "dims [product %.0f] do not match the length of object [%.0f]",
                       (double)shaped.length, (double)length);
}

// The first operand goes last, so that its attributes win.
static void inherit(SEXP out, side from, SEXP labels, bool arithmetic) {
  if (from.length != XLENGTH(out)) {
    return;
  }
  if (arithmetic) {
    Rf_copyMostAttrib(from.object, out);
  }
  SEXP value = labels != R_NilValue ? Rf_getAttrib(from.object, labels) : R_NilValue;
  if (value != R_NilValue) {
    Rf_setAttrib(out, labels, value);
  }
}

// Returns R's NULL for operands that are left to base R.
SEXP cm_r_operator(SEXP name, SEXP first, SEXP second) {
  if (!cm_is_operand(first) || !cm_is_operand(second)) {
    return R_NilValue;
  }
  const side x = {first, Rf_getAttrib(first, R_DimSymbol), XLENGTH(first)};
  const side y = {second, Rf_getAttrib(second, R_DimSymbol), XLENGTH(second)};
  const R_xlen_t longer = x.length > y.length ? x.length : y.length;
  const R_xlen_t length = x.length > 0 && y.length > 0 ? longer : 0;
  const bool arithmetic = strchr("+-*/^%", cm_as_name(name)[0]) != NULL;
  cm_op op = CM_OP_ADD;
  SEXP dim = R_NilValue;
  if (cm_find_operator(cm_as_name(name), 2, &op) != CM_OK ||
      result_dim(x, y, length, arithmetic, &dim) != CM_OK) {
    return NULL;
  }
  SEXP out = cm_new_handle(cm_binary(op, cm_operand(first), cm_operand(second)));
  if (out == NULL) {
    return NULL;
  }
  PROTECT(out);
  SEXP labels = x.dim == R_NilValue && y.dim == R_NilValue ? R_NamesSymbol : R_NilValue;
  if (dim != R_NilValue) {
    Rf_setAttrib(out, R_DimSymbol, dim);
    labels = R_DimNamesSymbol;
  }
  inherit(out, y, labels, arithmetic);
  inherit(out, x, labels, arithmetic);
  cm_classify(out);
  if (length > 0 && (length % x.length != 0 || length % y.length != 0)) {
    Rf_warningcall(R_NilValue, "longer object length is not a multiple of shorter object length");
  }
  UNPROTECT(1);
  return out;
}

// With the shape of `x` and no other attribute. Passes NULL on.
static SEXP wrap_in_shape(cm_array *array, SEXP x) {
  SEXP out = cm_new_handle(array);
  if (out == NULL) {
    return NULL;
  }
  const side from = {x, Rf_getAttrib(x, R_DimSymbol), XLENGTH(x)};
  Rf_setAttrib(PROTECT(out), R_DimSymbol, from.dim);
  inherit(out, from, R_DimNamesSymbol, false);
  inherit(out, from, Rf_length(from.dim) != 1 ? R_NamesSymbol : R_NilValue, false);
  UNPROTECT(1);
  return cm_classify(out);
}

// This and the next return R's NULL for an operand that is left to base R.
SEXP cm_r_unary_operator(SEXP name, SEXP x) {
  const char *symbol = cm_as_name(name);
  if (!cm_is_operand(x)) {
    return R_NilValue;
  }
  if (strchr("+-!", symbol[0]) == NULL || symbol[1] != '\0') {
    cm_fail(CM_INVALID, "operator %s needs two arguments", symbol);
    return NULL;
  }
  const cm_op op = symbol[0] == '!' ? CM_OP_NOT : symbol[0] == '-' ? CM_OP_NEGATE : CM_OP_COPY;
  const bool keeps_type = (TYPEOF(x) == LGLSXP) == (op == CM_OP_NOT);
  return (keeps_type ? cm_wrap_like : wrap_in_shape)(cm_unary(op, cm_operand(x)), x);
}

// As is.na() and its kin.
SEXP cm_r_test_elements(SEXP name, SEXP x) {
  cm_op op = CM_OP_IS_NA;
  if (!cm_is_operand(x) || cm_find_operator(cm_as_name(name), 1, &op) != CM_OK) {
    return R_NilValue;
  }
  return wrap_in_shape(cm_unary(op, cm_operand(x)), x);
}

static SEXP accumulate(SEXP x, const char *name) {
  cm_reducer reducer = CM_REDUCE_SUM;
  SEXP out =
      cm_find_reducer(name, &reducer) == CM_OK ? cm_wrap(cm_scan(cm_operand(x), reducer)) : NULL;
  if (out != NULL) {
    Rf_setAttrib(PROTECT(out), R_NamesSymbol, Rf_getAttrib(x, R_NamesSymbol));
    UNPROTECT(1);
  }
  return out;
}

// A function of the group Math with one argument, or else R's NULL. But for scans, whole numbers
// are left to R, whose versions differ in the type of the result.
SEXP cm_r_math(SEXP name, SEXP x) {
  const char *function = cm_as_name(name);
  if (!cm_is_operand(x)) {
    return R_NilValue;
  }
  if (strncmp(function, "cum", 3) == 0) {
    return accumulate(x, function + 3);
  }
  const bool rounds = strcmp(function, "round") == 0;
  cm_op op = CM_OP_COPY;
  if (TYPEOF(x) != REALSXP || cm_find_operator(function, 1 + rounds, &op) != CM_OK) {
    return R_NilValue;
  }
  return cm_wrap_like(cm_binary(op, cm_operand(x), rounds ? cm_number(0) : NULL), x);
}
