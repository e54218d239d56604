#include "dense/tall_qr.h"

#include "dense/cholesky.h"
#include "dense/fallback.h"
#include "dense/product.h"
#include "dense/scaling.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"

// Rows for each column, from which Cholesky QR is worth trying.
#define TALL_FROM 2
// A basis this close to orthonormal has a condition number below 1.11, so a second pass is exact to
// rounding (Yamamoto, Nakatsukasa, Yanagisawa and Fukaya 2015).
#define FIRST_PASS_SLACK 0.1

static cm_status factor_gram(cm_array *gram, int64_t n, cm_triangle *out) {
  *out = (cm_triangle){cm_shaped(NULL, n, n), n, true, false};
  return cm_cholesky(gram, n, &out->matrix.array);
}

// The relative error of the Gram matrix's factor is about epsilon times the sum of the variance
// inflation factors. One pass will do if that is below 1e-11 (1e-5 in single precision), and no
// column is so large or small that products with it might leave the range.
static cm_status needs_second_pass(cm_array *gram, cm_triangle r, bool *out) {
  const int64_t n = r.order;
  const double epsilon = cm_epsilon(gram->type);
  cm_array *squares = cm_store(cm_slice(gram, 0, n, n + 1));
  cm_array *inverse = cm_copy(cm_identity(n, gram->type));
  CM_TRY(cm_substitute(r, inverse));
  cm_array *in_range = cm_binary(CM_OP_LESS, cm_unary(CM_OP_ABS, cm_unary(CM_OP_LOG, squares)),
                                 cm_number(-2 * log(epsilon)));
  cm_array *terms = cm_binary(CM_OP_MULTIPLY, cm_unary(CM_OP_SQUARE, inverse),
                              cm_ifelse(in_range, squares, cm_number(NAN)));
  double inflation = 0;
  CM_TRY(cm_reduce_all(terms, CM_REDUCE_SUM, false, &inflation));
  *out = !(inflation <= pow(epsilon, -0.3));
  return CM_OK;
}

// Cholesky QR, twice. Whatever the first factor's errors, substitution keeps basis times factor
// equal to the matrix, so the one thing to check is that the basis is nearly orthonormal.
static cm_status factor_by_cholesky(cm_matrix a, cm_type type, cm_qr_use use, cm_tall_qr *out) {
  const int64_t n = a.cols;
  a.array = cm_store(cm_cast(a.array, type));
  cm_triangle first;
  cm_array *gram = cm_gram(a);
  CM_TRY(factor_gram(gram, n, &first));
  bool twice = true;
  CM_TRY(use == CM_QR_TO_SOLVE ? needs_second_pass(gram, first, &twice) : CM_OK);
  if (!twice) {
    *out = (cm_tall_qr){.r = first.matrix, .basis = a, .correction = first};
    return CM_OK;
  }
  const cm_matrix basis = cm_shaped(cm_copy(a.array), a.rows, n);
  CM_TRY(cm_substitute_right(first, basis.array));
  gram = cm_gram(basis);
  double distance = 0;
  CM_TRY(cm_distance_from_identity(gram, n, &distance));
  if (!(distance <= FIRST_PASS_SLACK)) {
    return cm_fail(CM_DECLINED, "the matrix is too ill-conditioned for Cholesky QR");
  }
  CM_TRY(factor_gram(gram, n, &out->correction));
  out->r.array = cm_product(out->correction.matrix, first.matrix);
  CM_NEED(out->r.array);
  out->basis = basis;
  return CM_OK;
}

cm_status cm_factor_tall(cm_matrix a, cm_type type, cm_qr_use use, cm_tall_qr *out) {
  *out = (cm_tall_qr){.r = cm_shaped(NULL, a.cols, a.cols)};
  if (use != CM_QR_COMPLETE && a.rows >= TALL_FROM * a.cols) {
    const cm_scope scope = cm_open_scope();
    const cm_status status = factor_by_cholesky(a, type, use, out);
    if (!cm_must_fall_back(scope, status)) {
      return status;
    }
  }
  CM_TRY(cm_householder(a, type, &out->reflectors));
  out->r.array = cm_store(cm_upper_triangle(out->reflectors.packed.array, a.rows, a.cols, a.cols));
  CM_NEED(out->r.array);
  return CM_OK;
}

// The first r.rows rows of Q' y.
static cm_array *project(const cm_tall_qr *qr, cm_matrix y) {
  y.array = cm_cast(y.array, qr->r.array->type);
  if (qr->basis.array != NULL) {
    cm_triangle correction = qr->correction;
    correction.matrix.transposed = true;
    cm_array *out = cm_product(cm_flipped(qr->basis), y);
    return cm_substitute(correction, out) == CM_OK ? out : NULL;
  }
  cm_array *out = cm_copy(y.array);
  return cm_apply_q(qr->reflectors, true, out) == CM_OK
             ? cm_store(cm_corner(out, y.rows, qr->r.rows, y.cols))
             : NULL;
}

static cm_array *solve_once(const cm_tall_qr *qr, cm_matrix y) {
  const int64_t n = qr->r.rows;
  return cm_backsolve((cm_triangle){qr->r, n, true, false}, cm_shaped(project(qr, y), n, y.cols));
}

static cm_array *residuals_of(cm_matrix a, cm_array *x, cm_matrix y) {
  return cm_binary(CM_OP_SUBTRACT, y.array, cm_product(a, cm_shaped(x, a.cols, y.cols)));
}

static cm_array *unscaled(cm_array *x, cm_array *scales, int64_t rows, cm_type type) {
  return cm_store(cm_cast(cm_binary(CM_OP_DIVIDE, x, cm_by_column(scales, rows)), type));
}

// One step of refinement wins back the digits lost in Q' y, or to a single Cholesky pass (Bjorck
// 1987). Residuals that are corrected likewise are orthogonal to the columns, which those computed
// afresh from the solution are not.
cm_array *cm_tall_solve(const cm_tall_qr *qr, cm_matrix a, cm_matrix y, cm_array **residuals) {
  const cm_type type = qr->r.array->type;
  // Products of the columns with a response of unit size stay in range.
  cm_array *scales = cm_store(cm_unary(CM_OP_UNIT_SCALE, cm_column_sizes(y, false)));
  y.array =
      cm_store(cm_cast(cm_binary(CM_OP_MULTIPLY, y.array, cm_by_column(scales, y.rows)), type));
  cm_array *x = y.array != NULL ? solve_once(qr, y) : NULL;
  y.array = cm_store(residuals_of(a, x, y));
  if (y.array == NULL) {
    return NULL;
  }
  cm_array *step = solve_once(qr, y);
  if (residuals != NULL) {
    *residuals = unscaled(residuals_of(a, step, y), scales, y.rows, type);
  }
  return unscaled(cm_binary(CM_OP_ADD, x, step), scales, a.cols, type);
}

cm_array *cm_tall_expand(const cm_tall_qr *qr, cm_array *small, int64_t cols) {
  const int64_t n = qr->r.rows, used = cm_smaller(cols, n);
  small = cm_slice(small, 0, n * used, 1);
  if (qr->basis.array != NULL) {
    cm_array *corrected = cm_copy(small);
    return cm_substitute(qr->correction, corrected) == CM_OK
               ? cm_product(qr->basis, cm_shaped(corrected, n, used))
               : NULL;
  }
  const int64_t m = qr->reflectors.packed.rows;
  cm_array *out =
      cm_copy(cm_cast(cm_unary(CM_OP_NOT, cm_below_diagonal(m, cols)), qr->r.array->type));
  if (out == NULL) {
    return NULL;
  }
  cm_destination corner = cm_whole_of(out);
  corner.map = (cm_index_map){0, {{1, n, 1}, {n, 0, m}}};
  return cm_compute_into(small, &corner) == CM_OK && cm_apply_q(qr->reflectors, false, out) == CM_OK
             ? out
             : NULL;
}
