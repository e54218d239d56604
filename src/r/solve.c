// Entry points for linear systems. R has checked the shapes.
#include "core/solve.h"

#include "core/triangular.h"
#include "r/handle.h"

// R's NULL stands for input that is not finite, which is left to base R.
static SEXP wrap_if_finite(cm_array *result) {
  return result == NULL && cm_last_failure()->status == CM_NOT_FINITE ? R_NilValue
                                                                      : cm_wrap(result);
}

static cm_matrix matrix_operand(SEXP x, bool transposed) {
  const bool is_matrix = Rf_isMatrix(x);
  return (cm_matrix){cm_operand(x), is_matrix ? Rf_nrows(x) : XLENGTH(x),
                     is_matrix ? Rf_ncols(x) : 1, transposed};
}

SEXP cm_r_solve(SEXP a, SEXP b, SEXP tolerance) {
  const cm_matrix matrix = matrix_operand(a, false);
  return wrap_if_finite(cm_solve(matrix.array, matrix.rows, cm_operand(b), Rf_asReal(tolerance)));
}

SEXP cm_r_cholesky(SEXP a) {
  const cm_matrix matrix = matrix_operand(a, false);
  return wrap_if_finite(cm_cholesky(matrix.array, matrix.rows));
}

SEXP cm_r_backsolve(SEXP r, SEXP x, SEXP order, SEXP upper, SEXP transposed) {
  const cm_triangle triangle = {matrix_operand(r, cm_as_flag(transposed)), cm_as_count(order),
                                cm_as_flag(upper), false};
  return cm_wrap(cm_backsolve(triangle, matrix_operand(x, false)));
}
