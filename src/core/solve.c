#include "core/solve.h"

#include "core/condition.h"
#include "core/evaluate.h"
#include "core/expression.h"
#include "core/layout.h"
#include "core/reduce.h"
#include "core/transfer.h"
#include "core/triangular.h"

static cm_status check_finite(cm_array *x) {
  double finite = 0;
  CM_TRY(cm_reduce_all(cm_unary(CM_OP_IS_FINITE, x), CM_REDUCE_ALL, false, &finite));
  return finite != 0 ? CM_OK : cm_fail(CM_NOT_FINITE, "the matrix has missing or infinite values");
}

// Factors in place, and yields the order in which the pivoting left the rows.
static cm_status factor_lu(cm_matrix lu, cm_array **row_order) {
  const int64_t n = lu.rows;
  int64_t *pivots = cm_scratch((size_t)n, sizeof *pivots);
  double *order = cm_scratch((size_t)n, sizeof *order);
  CM_NEED(pivots);
  CM_NEED(order);
  int info = 0;
  CM_TRY(cm_device.backend->lu(lu.array->type, cm_block_of(lu), pivots, &info));
  if (info > 0) {
    return cm_fail(CM_INVALID, "Lapack routine dgesv: system is exactly singular: U[%d,%d] = 0",
                   info, info);
  }
  for (int64_t i = 0; i < n; i++) {
    order[i] = (double)(i + 1);
  }
  for (int64_t i = 0; i < n; i++) {
    if (pivots[i] < 1 || pivots[i] > n) {
      return cm_fail(CM_NOT_FINITE, "the factorization overflowed");
    }
    const double displaced = order[i];
    order[i] = order[pivots[i] - 1];
    order[pivots[i] - 1] = displaced;
  }
  *row_order = cm_upload(order, CM_DOUBLE, n, CM_DOUBLE);
  CM_NEED(*row_order);
  return CM_OK;
}

static cm_status solve_into(cm_array *a, int64_t n, cm_array *b, double tolerance, cm_array **x) {
  const cm_type type = cm_floating_type(a, b);
  const cm_matrix lu = {cm_copy(cm_cast(a, type)), n, n, false};
  double norm = 0;
  CM_TRY(cm_largest_line_sum(lu.array, n, n, false, &norm));
  if (!isfinite(norm)) {
    return cm_fail(CM_NOT_FINITE, "the matrix has missing or infinite values");
  }
  cm_array *row_order = NULL;
  CM_TRY(factor_lu(lu, &row_order));
  if (tolerance > 0) {
    double rcond = 0;
    CM_TRY(cm_lu_rcond(lu, norm, &rcond));
    if (rcond < tolerance) {
      return cm_fail(CM_INVALID,
                     "system is computationally singular: reciprocal condition number = %g", rcond);
    }
  }
  const cm_axis axes[] = {{n, 1, row_order}, {b->length / n, n, NULL}};
  *x = cm_copy(cm_cast(cm_select(b, &(cm_layout){0, b->length, 2, axes}), type));
  return cm_lu_substitute(lu, *x);
}

cm_array *cm_solve(cm_array *a, int64_t n, cm_array *b, double tolerance) {
  cm_array *x = NULL;
  return a != NULL && b != NULL && solve_into(a, n, b, tolerance, &x) == CM_OK ? x : NULL;
}

// cuSOLVER factors the lower triangle much faster than the upper, so the work is transposed.
static cm_status factor_cholesky(cm_array *a, cm_matrix work) {
  CM_NEED(work.array);
  const int64_t n = work.rows;
  int info = 0;
  CM_TRY(cm_device.backend->cholesky(work.array->type, cm_block_of(work), &info));
  if (info > 0) {
    CM_TRY(check_finite(a));
    return cm_fail(CM_INVALID, "the leading minor of order %d is not positive definite", info);
  }
  CM_TRY(cm_device.backend->reflect(work.array->type, cm_block_of(work), true));
  // A missing or infinite value anywhere in the triangle ends up on the diagonal.
  return check_finite(cm_slice(work.array, 0, n, n + 1));
}

cm_array *cm_cholesky(cm_array *a, int64_t n) {
  if (a == NULL) {
    return NULL;
  }
  cm_array *work = cm_copy(cm_cast(cm_transpose(a, n, n), cm_floating_type(a, a)));
  return factor_cholesky(a, (cm_matrix){work, n, n, false}) == CM_OK ? work : NULL;
}
