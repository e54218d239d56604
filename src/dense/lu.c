#include "dense/lu.h"

#include "dense/fallback.h"
#include "dense/rcond.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "graph/transfer.h"

// Turns LAPACK's sequence of row exchanges into the order that they leave.
static cm_status follow_pivots(const int64_t *pivots, int64_t count, cm_lu_factors *lu) {
  const int64_t rows = lu->packed.rows;
  double *order = cm_scratch((size_t)rows, sizeof *order);
  CM_NEED(order);
  for (int64_t i = 0; i < rows; i++) {
    order[i] = (double)(i + 1);
  }
  for (int64_t i = 0; i < count; i++) {
    // Overflow on the way can leave nonsense here.
    CM_TRY(cm_decline_unless(pivots[i] >= 1 && pivots[i] <= rows));
    const double displaced = order[i];
    order[i] = order[pivots[i] - 1];
    order[pivots[i] - 1] = displaced;
    lu->sign *= pivots[i] == i + 1 ? 1 : -1;
  }
  lu->row_order = cm_upload(order, CM_DOUBLE, rows, CM_DOUBLE);
  CM_NEED(lu->row_order);
  return CM_OK;
}

cm_status cm_lu(cm_matrix a, cm_type type, bool infinity_norm, cm_lu_factors *out) {
  const int64_t count = cm_smaller(a.rows, a.cols);
  *out = (cm_lu_factors){.packed = cm_shaped(cm_copy(cm_cast(a.array, type)), a.rows, a.cols),
                         .sign = 1,
                         .infinity_norm = infinity_norm};
  CM_TRY(cm_largest_line_sum(out->packed.array, a.rows, a.cols, infinity_norm, &out->norm));
  CM_TRY(cm_decline_unless(isfinite(out->norm)));
  int64_t *pivots = cm_scratch((size_t)count, sizeof *pivots);
  CM_NEED(pivots);
  CM_TRY(cm_backend_to_wait()->lu(type, cm_block_of(out->packed), pivots, &out->first_zero));
  return follow_pivots(pivots, count, out);
}

static cm_triangle triangle_of(const cm_lu_factors *lu, bool upper) {
  return (cm_triangle){lu->packed, lu->packed.rows, upper, !upper};
}

cm_status cm_lu_rcond(const cm_lu_factors *lu, double *rcond) {
  const cm_triangle factors[] = {triangle_of(lu, false), triangle_of(lu, true)};
  *rcond = 0;
  return lu->first_zero > 0 ? CM_OK
                            : cm_estimate_rcond(factors, 2, lu->infinity_norm, lu->norm, rcond);
}

cm_status cm_solve(cm_matrix a, cm_array *b, double tolerance, cm_array **x) {
  CM_NEED(a.array);
  CM_NEED(b);
  const cm_type type = cm_floating_type(a.array, b);
  cm_lu_factors lu;
  CM_TRY(cm_lu(a, type, false, &lu));
  if (lu.first_zero > 0) {
    return cm_fail(CM_INVALID, "Lapack routine dgesv: system is exactly singular: U[%d,%d] = 0",
                   lu.first_zero, lu.first_zero);
  }
  if (tolerance > 0) {
    double rcond = 0;
    CM_TRY(cm_lu_rcond(&lu, &rcond));
    if (rcond < tolerance) {
      return cm_fail(CM_INVALID,
                     "system is computationally singular: reciprocal condition number = %g", rcond);
    }
  }
  const cm_axis axes[] = {{a.rows, 1, lu.row_order}, {b->length / a.rows, a.rows, NULL}};
  *x = cm_copy(cm_cast(cm_select(b, &(cm_layout){0, b->length, 2, axes}), type));
  CM_TRY(cm_substitute(triangle_of(&lu, false), *x));
  return cm_substitute(triangle_of(&lu, true), *x);
}
