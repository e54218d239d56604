// Entry points for LU, Cholesky and triangular systems. R has checked the shapes.
#include "dense/cholesky.h"
#include "dense/lu.h"
#include "dense/rcond.h"
#include "r/handle.h"

SEXP cm_r_solve(SEXP a, SEXP b, SEXP inverts, SEXP tolerance) {
  const cm_matrix matrix = cm_matrix_operand(a);
  cm_array *x = NULL;
  return cm_solve(matrix, cm_operand(b), cm_as_flag(inverts), Rf_asReal(tolerance), &x) == CM_OK
             ? cm_wrap(x)
             : cm_failed();
}

SEXP cm_r_lu(SEXP a, SEXP with_rcond, SEXP infinity_norm) {
  const cm_matrix matrix = cm_matrix_operand(a);
  cm_lu_factors lu;
  double rcond = NA_REAL;
  if (matrix.array == NULL ||
      cm_lu(matrix, cm_floating_type(matrix.array, matrix.array), cm_as_flag(infinity_norm), &lu) !=
          CM_OK ||
      (cm_as_flag(with_rcond) && cm_lu_rcond(&lu, &rcond) != CM_OK)) {
    return cm_failed();
  }
  SEXP out = PROTECT(cm_new_list((const char *[]){"packed", "pivot", "sign", "rcond", ""}));
  const bool done =
      cm_put(out, 0, cm_wrap_matrix(lu.packed)) && cm_put(out, 1, cm_wrap(lu.row_order)) &&
      cm_put(out, 2, Rf_ScalarInteger(lu.sign)) && cm_put(out, 3, Rf_ScalarReal(rcond));
  UNPROTECT(1);
  return done ? out : NULL;
}

SEXP cm_r_triangle_rcond(SEXP a, SEXP infinity_norm) {
  double rcond = 0;
  return cm_triangle_rcond(cm_operand(a), Rf_nrows(a), cm_as_flag(infinity_norm), &rcond) == CM_OK
             ? Rf_ScalarReal(rcond)
             : cm_failed();
}

SEXP cm_r_cholesky(SEXP a) {
  cm_array *factor = NULL;
  return cm_cholesky(cm_operand(a), Rf_nrows(a), &factor) == CM_OK ? cm_wrap(factor) : cm_failed();
}

SEXP cm_r_pivoted_cholesky(SEXP a, SEXP tolerance) {
  const int n = Rf_nrows(a);
  SEXP out = PROTECT(cm_new_list((const char *[]){"factor", "pivot", "rank", ""}));
  cm_put(out, 1, Rf_allocVector(INTSXP, n));
  cm_array *factor = NULL;
  int rank = 0;
  const bool done = cm_pivoted_cholesky(cm_operand(a), n, Rf_asReal(tolerance), &factor,
                                        INTEGER(VECTOR_ELT(out, 1)), &rank) == CM_OK &&
                    cm_put(out, 0, cm_wrap(factor)) && cm_put(out, 2, Rf_ScalarInteger(rank));
  UNPROTECT(1);
  return done ? out : cm_failed();
}

SEXP cm_r_backsolve(SEXP r, SEXP x, SEXP order, SEXP upper, SEXP transposed) {
  cm_triangle triangle = {cm_matrix_operand(r), cm_as_count(order), cm_as_flag(upper), false};
  triangle.matrix.transposed = cm_as_flag(transposed);
  return cm_wrap(cm_backsolve(triangle, cm_matrix_operand(x)));
}
