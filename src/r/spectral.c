// Entry points for singular values and eigenvalues. R has checked the shapes.
#include "dense/spectral.h"

#include "r/handle.h"

static SEXP wrap_side(cm_matrix side) {
  return side.array != NULL ? cm_wrap_matrix(side) : R_NilValue;
}

static SEXP wrap_spectrum(const cm_spectrum *spectrum) {
  SEXP out = PROTECT(cm_new_list((const char *[]){"d", "u", "v", ""}));
  const bool done = cm_put(out, 0, cm_wrap(spectrum->values)) &&
                    cm_put(out, 1, wrap_side(spectrum->left)) &&
                    cm_put(out, 2, wrap_side(spectrum->right));
  UNPROTECT(1);
  return done ? out : NULL;
}

SEXP cm_r_svd(SEXP x, SEXP left_count, SEXP right_count, SEXP slack) {
  cm_spectrum out;
  return cm_svd(cm_matrix_operand(x), cm_as_count(left_count), cm_as_count(right_count),
                Rf_asReal(slack), &out) == CM_OK
             ? wrap_spectrum(&out)
             : NULL;
}

SEXP cm_r_eigen(SEXP x, SEXP symmetric, SEXP vectors) {
  cm_spectrum out;
  return (cm_as_flag(symmetric) ? cm_symmetric_eigen : cm_general_eigen)(
             cm_matrix_operand(x), cm_as_flag(vectors), &out) == CM_OK
             ? wrap_spectrum(&out)
             : cm_failed();
}
