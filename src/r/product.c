// The entry point of %*%, crossprod and tcrossprod. Shapes and dimnames are settled here and not
// in R, because for small matrices that work would cost more than the product.
#include "dense/product.h"

#include <limits.h>

#include "graph/layout.h"
#include "r/sparse.h"
#include "r/tiled.h"

typedef struct {
  cm_matrix matrix;
  bool is_vector;
  SEXP dimnames;
} factor;

static factor describe(SEXP x, bool transposed) {
  SEXP dim = cm_dim_of(x);
  factor out = {{NULL, XLENGTH(x), 1, false}, true, cm_dimnames_of(x)};
  if (Rf_length(dim) == 2) {
    out.matrix = (cm_matrix){NULL, INTEGER_ELT(dim, 0), INTEGER_ELT(dim, 1), transposed};
    out.is_vector = false;
  }
  return out;
}

// Base R makes each vector a row or a column by rules that differ among the three functions.
static void orient_vectors(factor *x, factor *y, bool trans_x, bool trans_y) {
  if (trans_y && y->is_vector) {
    y->matrix.transposed = x->is_vector || cm_rows(x->matrix) != 1;
    return;
  }
  if (x->is_vector) {
    x->matrix.transposed = trans_x || y->is_vector || x->matrix.rows == cm_rows(y->matrix);
  }
  if (y->is_vector) {
    y->matrix.transposed = y->matrix.rows != cm_cols(x->matrix);
  }
}

// Against a matrix with no inner extent, base R takes a vector that does not fit as empty.
static void empty_if_unmatched(factor *vector, const factor *other, int64_t own, int64_t inner) {
  if (vector->is_vector && !other->is_vector && inner == 0 && own != 0) {
    vector->matrix.rows = vector->matrix.cols = 0;
  }
}

static void copy_dimnames(SEXP dimnames, SEXP labels, int to, const factor *from) {
  const int side = from->matrix.transposed ? !to : to;
  if (from->dimnames != R_NilValue) {
    SET_VECTOR_ELT(dimnames, to, VECTOR_ELT(from->dimnames, side));
    SEXP own_labels = Rf_getAttrib(from->dimnames, R_NamesSymbol);
    if (own_labels != R_NilValue) {
      SET_STRING_ELT(labels, to, STRING_ELT(own_labels, side));
      Rf_setAttrib(dimnames, R_NamesSymbol, labels);
    }
  }
}

// Passes NULL on.
static SEXP with_dimnames(SEXP out, const factor *x, const factor *y) {
  if (out == NULL) {
    return NULL;
  }
  PROTECT(out);
  if (x->dimnames != R_NilValue || y->dimnames != R_NilValue) {
    SEXP dimnames = PROTECT(Rf_allocVector(VECSXP, 2));
    SEXP labels = PROTECT(Rf_allocVector(STRSXP, 2));
    copy_dimnames(dimnames, labels, 0, x);
    copy_dimnames(dimnames, labels, 1, y);
    if (VECTOR_ELT(dimnames, 0) != R_NilValue || VECTOR_ELT(dimnames, 1) != R_NilValue) {
      Rf_setAttrib(out, R_DimNamesSymbol, dimnames);
    }
    UNPROTECT(2);
  }
  UNPROTECT(1);
  return out;
}

static cm_status check_shapes(cm_matrix x, cm_matrix y) {
  if (cm_cols(x) != cm_rows(y)) {
    return cm_fail(CM_INVALID,
                   "non-conformable arguments: 'x' acts as %.0f x %.0f and 'y' as %.0f x %.0f",
                   (double)cm_rows(x), (double)cm_cols(x), (double)cm_rows(y), (double)cm_cols(y));
  }
  return cm_rows(x) <= INT_MAX && cm_cols(y) <= INT_MAX
             ? CM_OK
             : cm_fail(CM_INVALID, "the product would have more than %d rows or columns", INT_MAX);
}

static cm_status settle_shapes(factor *x, factor *y, bool trans_x, bool trans_y) {
  if ((x->is_vector && x->dimnames != R_NilValue) || (y->is_vector && y->dimnames != R_NilValue)) {
    return cm_fail(CM_DECLINED, "an operand is a labelled array of rank other than 2");
  }
  orient_vectors(x, y, trans_x, trans_y);
  empty_if_unmatched(x, y, cm_cols(x->matrix), cm_rows(y->matrix));
  if (!trans_y) {
    empty_if_unmatched(y, x, cm_rows(y->matrix), cm_cols(x->matrix));
  }
  return check_shapes(x->matrix, y->matrix);
}

static cm_array *multiply(SEXP x, SEXP y, cm_matrix left, cm_matrix right) {
  left.array = cm_is_operand(x) ? cm_operand(x) : NULL;
  right.array = x == y ? left.array : cm_is_operand(y) ? cm_operand(y) : NULL;
  if (!cm_is_operand(x)) {
    return cm_multiply_by_list(x, right);
  }
  if (!cm_is_operand(y)) {
    return cm_transpose(cm_multiply_by_list(y, cm_flipped(left)), cm_cols(right), cm_rows(left));
  }
  return cm_product(left, right);
}

// One factor may be sparse, if its rows run along the inner extent. Returns R's NULL for other
// operands.
SEXP cm_r_product(SEXP x, SEXP y, SEXP trans_x, SEXP trans_y) {
  if (cm_is_operand(x) ? !cm_is_operand(y) && !(cm_is_sparse(y) && cm_as_flag(trans_y))
                       : !cm_is_operand(y) || !cm_is_sparse(x) || cm_as_flag(trans_x)) {
    return R_NilValue;
  }
  factor left = describe(x, cm_as_flag(trans_x));
  factor right = describe(y, cm_as_flag(trans_y));
  if (settle_shapes(&left, &right, cm_as_flag(trans_x), cm_as_flag(trans_y)) != CM_OK) {
    return cm_failed();
  }
  const cm_matrix product = cm_shaped(multiply(x, y, left.matrix, right.matrix),
                                      cm_rows(left.matrix), cm_cols(right.matrix));
  return with_dimnames(cm_wrap_matrix(product), &left, &right);
}

// The same from ordinary operands to an ordinary matrix.
SEXP cm_r_host_product(SEXP x, SEXP y, SEXP trans_x, SEXP trans_y, SEXP type, SEXP progress) {
  factor left = describe(x, cm_as_flag(trans_x));
  factor right = describe(y, cm_as_flag(trans_y));
  if (settle_shapes(&left, &right, cm_as_flag(trans_x), cm_as_flag(trans_y)) != CM_OK) {
    return cm_failed();
  }
  const cm_matrix factors[] = {left.matrix, right.matrix};
  SEXP out =
      PROTECT(Rf_allocMatrix(REALSXP, (int)cm_rows(left.matrix), (int)cm_cols(right.matrix)));
  cm_host_job job = cm_job_of(x, y, out, type, progress);
  for (int role = CM_FIRST; role <= CM_SECOND; role++) {
    job.matrices[role].rows = factors[role].rows;
    job.matrices[role].cols = factors[role].cols;
  }
  const cm_status status = cm_tiled_product(&job, left.matrix.transposed, right.matrix.transposed);
  UNPROTECT(1);
  return with_dimnames(status == CM_OK ? out : NULL, &left, &right);
}
