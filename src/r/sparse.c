// Entry points for sparse and banded matrices. R has checked the shapes.
#include "r/sparse.h"

bool cm_is_sparse(SEXP x) {
  SEXP dim = TYPEOF(x) == VECSXP && Rf_inherits(x, "gpusparse") ? cm_field(x, "dim") : R_NilValue;
  return TYPEOF(dim) == INTSXP && XLENGTH(dim) == 2;
}

SEXP cm_dim_of(SEXP x) {
  return TYPEOF(x) == VECSXP ? cm_field(x, "dim") : Rf_getAttrib(x, R_DimSymbol);
}

SEXP cm_dimnames_of(SEXP x) {
  return TYPEOF(x) == VECSXP ? cm_field(x, "dimnames") : Rf_getAttrib(x, R_DimNamesSymbol);
}

static cm_status damaged(void) {
  cm_fail(CM_INVALID, "the parts of a sparse or banded matrix have been changed");
  return CM_INVALID;
}

static cm_status take_dim(SEXP x, int64_t *rows, int64_t *cols) {
  if (!cm_is_sparse(x)) {
    return damaged();
  }
  *rows = INTEGER_ELT(cm_dim_of(x), 0);
  *cols = INTEGER_ELT(cm_dim_of(x), 1);
  return CM_OK;
}

static cm_status take_array(SEXP x, const char *name, cm_array **out) {
  SEXP part = cm_field(x, name);
  CM_TRY(cm_holds_numbers(part) ? CM_OK : damaged());
  *out = cm_operand(part);
  CM_NEED(*out);
  return CM_OK;
}

cm_status cm_take_sparse(SEXP x, cm_sparse *out) {
  *out = (cm_sparse){0};
  CM_TRY(take_dim(x, &out->rows, &out->cols));
  CM_TRY(take_array(x, "starts", &out->starts));
  CM_TRY(take_array(x, "columns", &out->columns));
  CM_TRY(take_array(x, "values", &out->values));
  out->longest_row = Rf_asInteger(cm_field(x, "longest_row"));
  return out->starts->length == out->rows + 1 && out->columns->length == out->values->length
             ? CM_OK
             : damaged();
}

cm_status cm_take_banded(SEXP x, cm_banded *out) {
  *out = (cm_banded){0};
  CM_TRY(take_dim(x, &out->rows, &out->cols));
  CM_TRY(take_array(x, "offsets", &out->offsets));
  CM_TRY(take_array(x, "diagonals", &out->diagonals));
  return out->diagonals->length == out->rows * out->offsets->length ? CM_OK : damaged();
}

cm_array *cm_multiply_by_list(SEXP a, cm_matrix x) {
  if (Rf_inherits(a, "gpubanded")) {
    cm_banded banded;
    return cm_take_banded(a, &banded) == CM_OK ? cm_banded_multiply(banded, x) : NULL;
  }
  cm_sparse sparse;
  return cm_take_sparse(a, &sparse) == CM_OK ? cm_sparse_multiply(sparse, x) : NULL;
}

SEXP cm_r_sparse_product(SEXP a, SEXP b) {
  cm_sparse left, right, product;
  if (cm_take_sparse(a, &left) != CM_OK || cm_take_sparse(b, &right) != CM_OK ||
      cm_sparse_product(left, right, &product) != CM_OK) {
    return cm_failed();
  }
  SEXP out = PROTECT(cm_new_list((const char *[]){"starts", "columns", "values", ""}));
  const bool done = cm_put(out, 0, cm_wrap(product.starts)) &&
                    cm_put(out, 1, cm_wrap(product.columns)) &&
                    cm_put(out, 2, cm_wrap(product.values));
  UNPROTECT(1);
  return done ? out : NULL;
}

SEXP cm_r_incomplete_lu(SEXP a) {
  cm_sparse matrix;
  return cm_take_sparse(a, &matrix) == CM_OK ? cm_wrap(cm_incomplete_lu(matrix)) : NULL;
}

SEXP cm_r_sparse_substitute(SEXP a, SEXP upper, SEXP b) {
  cm_sparse matrix;
  return cm_take_sparse(a, &matrix) == CM_OK
             ? cm_wrap(cm_sparse_substitute(matrix, cm_as_flag(upper), cm_matrix_operand(b)))
             : NULL;
}

SEXP cm_r_tridiagonal(SEXP diagonals, SEXP b) {
  return cm_wrap(cm_solve_tridiagonal(cm_operand(diagonals), cm_matrix_operand(b)));
}
