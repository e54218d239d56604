#include "dense/spectral.h"

#include "dense/fallback.h"
#include "dense/gram_svd.h"
#include "dense/product.h"
#include "dense/scaling.h"
#include "dense/tall_qr.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "graph/transfer.h"

// The order from which the fast SVD, with its check, beats the robust one. The check needs vectors,
// so for values alone it pays later, and in the end takes too much memory.
#define FAST_SVD_FROM 32
#define FAST_VALUES_FROM 256
#define FAST_VALUES_TO 8192
// The order from which the way through the Gram matrix is tried before both.
#define GRAM_SVD_FROM 128

typedef enum { SVD_FAST, SVD_ROBUST, EIGEN_SYMMETRIC, EIGEN_GENERAL } method;

static cm_status provide(bool wanted, cm_type type, int64_t n, cm_matrix *out, void **data) {
  *out = cm_shaped(wanted ? cm_new_stored(type, n * n) : NULL, n, n);
  if (wanted) {
    CM_NEED(out->array);
    *data = out->array->data;
  }
  return CM_OK;
}

// Decomposes a copy of the n x n matrix `a`. Fails with CM_INVALID if the iteration does.
static cm_status decompose(method how, cm_array *a, int64_t n, bool vectors, cm_spectrum *out) {
  const cm_matrix work = cm_shaped(cm_copy(a), n, n);
  CM_NEED(work.array);
  const cm_type type = a->type;
  out->values = cm_new_stored(type, how == EIGEN_GENERAL ? 2 * n : n);
  CM_NEED(out->values);
  cm_spectral_call call = {.type = type,
                           .a = cm_block_of(work),
                           .values = out->values->data,
                           .vectors = vectors,
                           .fast = how == SVD_FAST};
  CM_TRY(provide(vectors && how <= SVD_ROBUST, type, n, &out->left, &call.left));
  CM_TRY(provide(vectors && how != EIGEN_SYMMETRIC, type, n, &out->right, &call.right));
  if (how == EIGEN_SYMMETRIC) {
    CM_TRY(cm_backend_to_wait()->symmetric_eigen(&call));
    out->right.array = vectors ? work.array : NULL;
  } else {
    CM_TRY((how == EIGEN_GENERAL ? cm_backend_to_wait()->general_eigen
                                 : cm_backend_to_wait()->svd)(&call));
  }
  out->right.transposed = call.right_transposed;
  return call.info == 0
             ? CM_OK
             : cm_fail(CM_INVALID, "the iteration for the %s did not converge (error code %d)",
                       how <= SVD_ROBUST ? "singular values" : "eigenvalues", call.info);
}

// Replaces `a` by its elements in floating point and near unit size.
static cm_status normalise(cm_matrix *a, double *scale) {
  CM_TRY(cm_find_scale(a->array, scale));
  a->array = cm_times(cm_cast(a->array, cm_floating_type(a->array, a->array)), *scale);
  CM_NEED(a->array);
  return CM_OK;
}

static cm_status restore_scale(cm_spectrum *out, double scale) {
  out->values = cm_store(cm_binary(CM_OP_DIVIDE, out->values, cm_number(scale)));
  CM_NEED(out->values);
  return CM_OK;
}

// Fails with CM_INVALID unless both sides are orthonormal and A V = U D, to rounding.
static cm_status verify(cm_matrix a, const cm_spectrum *svd, double slack) {
  const int64_t n = a.rows;
  cm_array *stretched = cm_binary(CM_OP_MULTIPLY, svd->left.array, cm_by_column(svd->values, n));
  cm_array *identity = cm_identity(n, CM_DOUBLE);
  enum { SIZE, RESIDUAL, LEFT, RIGHT, COUNT };
  cm_array *terms[COUNT] = {a.array,
                            cm_binary(CM_OP_SUBTRACT, cm_product(a, svd->right), stretched),
                            cm_binary(CM_OP_SUBTRACT, cm_gram(svd->left), identity),
                            cm_binary(CM_OP_SUBTRACT, cm_gram(svd->right), identity)};
  for (int k = 0; k < COUNT; k++) {
    terms[k] = cm_unary(CM_OP_SQUARE, cm_cast(terms[k], CM_DOUBLE));
  }
  // The matrix is near unit size, so its squares stay in range.
  double squares[COUNT];
  CM_TRY(cm_reduce_each(terms, COUNT, (cm_tally_rule){CM_REDUCE_SUM, false}, squares));
  const double allowed = pow(slack * cm_epsilon(a.array->type), 2) * (double)n;
  return squares[RESIDUAL] <= allowed * squares[SIZE] && squares[LEFT] <= allowed * (double)n &&
                 squares[RIGHT] <= allowed * (double)n
             ? CM_OK
             : cm_fail(CM_INVALID, "the fast SVD is inaccurate");
}

// Values far below the largest have few right digits after the fast method. LAPACK's method, which
// is cheap without vectors, finds more of them in a graded matrix.
static cm_status polish_small_values(cm_matrix a, cm_spectrum *svd) {
  const double *d = cm_host_copy(svd->values);
  CM_NEED(d);
  if (d[a.rows - 1] >= d[0] * sqrt(cm_epsilon(a.array->type)) / 4) {
    return CM_OK;
  }
  cm_spectrum robust;
  CM_TRY(decompose(SVD_ROBUST, a.array, a.rows, false, &robust));
  svd->values = robust.values;
  return CM_OK;
}

static cm_status gram_svd(cm_matrix a, double slack, cm_spectrum *out) {
  CM_TRY(cm_gram_svd(a, out));
  return verify(a, out, slack);
}

static cm_status fast_svd(cm_matrix a, double slack, cm_spectrum *out) {
  if (a.rows >= GRAM_SVD_FROM && a.array->type == CM_DOUBLE) {
    const cm_scope scope = cm_open_scope();
    const cm_status status = gram_svd(a, slack, out);
    if (!cm_must_fall_back(scope, status)) {
      return status;
    }
  }
  CM_TRY(decompose(SVD_FAST, a.array, a.rows, true, out));
  CM_TRY(verify(a, out, slack));
  return polish_small_values(a, out);
}

static cm_status square_svd(cm_matrix a, bool vectors, double slack, cm_spectrum *out) {
  double scale = 1;
  CM_TRY(normalise(&a, &scale));
  if (vectors ? a.rows >= FAST_SVD_FROM : a.rows >= FAST_VALUES_FROM && a.rows <= FAST_VALUES_TO) {
    const cm_scope scope = cm_open_scope();
    const cm_status status = fast_svd(a, slack, out);
    if (!cm_must_fall_back(scope, status)) {
      return status == CM_OK ? restore_scale(out, scale) : status;
    }
  }
  CM_TRY(decompose(SVD_ROBUST, a.array, a.rows, vectors, out));
  return restore_scale(out, scale);
}

static cm_status keep_columns(cm_matrix *x, int64_t count) {
  const int64_t rows = cm_rows(*x);
  *x = cm_shaped(count > 0 ? cm_store(cm_slice(cm_elements(*x), 0, rows * count, 1)) : NULL, rows,
                 count);
  return count > 0 && x->array == NULL ? cm_last_failure()->status : CM_OK;
}

static cm_status upright_svd(cm_matrix a, int64_t left_count, int64_t right_count, double slack,
                             cm_spectrum *out) {
  const bool vectors = left_count > 0 || right_count > 0, tall = a.rows > a.cols;
  cm_tall_qr qr = {.r = a};
  if (tall) {
    const cm_qr_use use = left_count > a.cols ? CM_QR_COMPLETE : CM_QR_THIN;
    CM_TRY(cm_factor_tall(a, cm_floating_type(a.array, a.array), use, &qr));
  }
  CM_TRY(square_svd(qr.r, vectors, slack, out));
  if (tall && left_count > 0) {
    out->left = cm_shaped(cm_tall_expand(&qr, out->left.array, left_count), a.rows, left_count);
  }
  CM_TRY(keep_columns(&out->left, left_count));
  return keep_columns(&out->right, right_count);
}

cm_status cm_svd(cm_matrix a, int64_t left_count, int64_t right_count, double slack,
                 cm_spectrum *out) {
  const bool wide = a.rows < a.cols;
  a = wide ? cm_shaped(cm_elements(cm_flipped(a)), a.cols, a.rows) : a;
  CM_NEED(a.array);
  CM_TRY(
      upright_svd(a, wide ? right_count : left_count, wide ? left_count : right_count, slack, out));
  *out = wide ? (cm_spectrum){out->values, out->right, out->left} : *out;
  return CM_OK;
}

cm_status cm_symmetric_eigen(cm_matrix a, bool vectors, cm_spectrum *out) {
  const int64_t n = a.rows;
  double scale = 1;
  CM_TRY(normalise(&a, &scale));
  CM_TRY(decompose(EIGEN_SYMMETRIC, a.array, n, vectors, out));
  out->values = cm_slice(out->values, n - 1, n, -1);
  if (vectors) {
    const cm_axis axes[] = {{n, 1, NULL}, {n, -n, NULL}};
    const cm_layout reversed = {(n - 1) * n, n * n, 2, axes};
    out->right.array = cm_store(cm_select(out->right.array, &reversed));
    CM_NEED(out->right.array);
  }
  return restore_scale(out, scale);
}

cm_status cm_general_eigen(cm_matrix a, bool vectors, cm_spectrum *out) {
  double scale = 1;
  CM_TRY(normalise(&a, &scale));
  CM_TRY(decompose(EIGEN_GENERAL, a.array, a.rows, vectors, out));
  return restore_scale(out, scale);
}
