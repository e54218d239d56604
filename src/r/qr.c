// Entry points for QR factorizations. R has checked the shapes.
#include "dense/rank.h"
#include "dense/tall_qr.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "r/handle.h"

SEXP cm_r_householder(SEXP x) {
  const cm_matrix a = cm_matrix_operand(x);
  cm_reflectors q;
  if (a.array == NULL || cm_householder(a, cm_floating_type(a.array, a.array), &q) != CM_OK) {
    return NULL;
  }
  SEXP out = PROTECT(cm_new_list((const char *[]){"packed", "heads", ""}));
  const bool done = cm_put(out, 0, cm_wrap_matrix(q.packed)) && cm_put(out, 1, cm_wrap(q.heads));
  UNPROTECT(1);
  return done ? out : NULL;
}

SEXP cm_r_apply_q(SEXP packed, SEXP heads, SEXP y, SEXP transposed) {
  cm_reflectors q = {cm_matrix_operand(packed), cm_operand(heads)};
  cm_array *out = cm_operand(y);
  if (q.packed.array == NULL || out == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(q.packed.array, out);
  q.packed.array = cm_cast(q.packed.array, type);
  q.heads = cm_cast(q.heads, type);
  out = cm_copy(cm_cast(out, type));
  return cm_apply_q(q, cm_as_flag(transposed), out) == CM_OK ? cm_wrap(out) : NULL;
}

// Fills the first two elements of `out` with the pivot and the rank.
static bool put_rank(SEXP out, cm_matrix r, SEXP tolerance, int *rank) {
  cm_put(out, 0, Rf_allocVector(INTSXP, r.cols));
  return r.array != NULL &&
         cm_rank_columns(r, Rf_asReal(tolerance), INTEGER(VECTOR_ELT(out, 0)), rank) == CM_OK &&
         cm_put(out, 1, Rf_ScalarInteger(*rank));
}

SEXP cm_r_rank_columns(SEXP r, SEXP tolerance) {
  SEXP out = PROTECT(cm_new_list((const char *[]){"pivot", "rank", ""}));
  int rank = 0;
  const bool done = put_rank(out, cm_matrix_operand(r), tolerance, &rank);
  UNPROTECT(1);
  return done ? out : NULL;
}

static bool put_solution(SEXP out, const cm_tall_qr *qr, cm_matrix a, cm_matrix b,
                         bool with_residuals) {
  cm_array *residuals = NULL;
  return cm_put(out, 3, cm_wrap(cm_tall_solve(qr, a, b, with_residuals ? &residuals : NULL))) &&
         (!with_residuals || cm_put(out, 4, cm_wrap(residuals)));
}

// For a tall `x`. There are coefficients and residuals only if the rank is full.
SEXP cm_r_least_squares(SEXP x, SEXP y, SEXP tolerance, SEXP with_residuals) {
  const cm_matrix a = cm_matrix_operand(x), b = cm_matrix_operand(y);
  cm_tall_qr qr;
  if (a.array == NULL || b.array == NULL ||
      cm_factor_tall(a, cm_floating_type(a.array, b.array), CM_QR_TO_SOLVE, &qr) != CM_OK) {
    return NULL;
  }
  SEXP out =
      PROTECT(cm_new_list((const char *[]){"pivot", "rank", "r", "coefficients", "residuals", ""}));
  int rank = 0;
  const bool done = put_rank(out, qr.r, tolerance, &rank) && cm_put(out, 2, cm_wrap_matrix(qr.r)) &&
                    (rank < a.cols || put_solution(out, &qr, a, b, cm_as_flag(with_residuals)));
  UNPROTECT(1);
  return done ? out : NULL;
}

// The R of a tall `x`, with no pivoting.
SEXP cm_r_triangular_factor(SEXP x) {
  const cm_matrix a = cm_matrix_operand(x);
  cm_tall_qr qr;
  return a.array != NULL &&
                 cm_factor_tall(a, cm_floating_type(a.array, a.array), CM_QR_THIN, &qr) == CM_OK
             ? cm_wrap_matrix(qr.r)
             : NULL;
}
