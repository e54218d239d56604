#include "dense/lu.h"

#include "dense/fallback.h"
#include "dense/rcond.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/random.h"
#include "graph/reduce.h"
#include "graph/transfer.h"

#define PROBE_MARGIN 0x1p24
// Any fixed key will do that is not a likely seed of the user's own matrix.
#define PROBE_KEY 0x9E3779B9U
// Allows for the rounding errors in a computed inverse.
#define INVERSE_MARGIN 4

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

// x <- A^-1 x, for an `x` whose rows are in the order of the factors'.
static cm_status substitute_both(const cm_lu_factors *lu, cm_array *x) {
  CM_TRY(cm_substitute(triangle_of(lu, false), x));
  return cm_substitute(triangle_of(lu, true), x);
}

// An upper bound on the 1-norm of the inverse, from one solution. For normal variates z, the length
// of A^-1 z is at least the 2-norm of the inverse times that of one more variate (Dixon 1983). So
// the bound fails only with a chance of about 1 / PROBE_MARGIN.
static cm_status bound_inverse(const cm_lu_factors *lu, double *bound) {
  const int64_t n = lu->packed.rows;
  const cm_sampling probe = {.key = {PROBE_KEY}, .type = lu->packed.array->type, .length = n};
  cm_array *z = cm_sample("normal", probe, NULL, 0);
  CM_TRY(substitute_both(lu, z));
  CM_TRY(cm_norm2(z, bound));
  *bound *= sqrt((double)n) * PROBE_MARGIN;
  return CM_OK;
}

// The estimate takes half a dozen solutions and waits, so a matrix that is far from singular is
// spared it.
static cm_status check_condition(const cm_lu_factors *lu, cm_array *inverse, double tolerance) {
  const int64_t n = lu->packed.rows;
  double bound = INFINITY;
  if (inverse != NULL) {
    CM_TRY(cm_largest_line_sum(inverse, n, n, false, &bound));
    bound *= INVERSE_MARGIN;
  } else if (tolerance * PROBE_MARGIN < 1) {
    CM_TRY(bound_inverse(lu, &bound));
  }
  double rcond = 1 / (lu->norm * bound);
  CM_TRY(rcond >= tolerance ? CM_OK : cm_lu_rcond(lu, &rcond));
  return rcond < tolerance
             ? cm_fail(CM_INVALID,
                       "system is computationally singular: reciprocal condition number = %g",
                       rcond)
             : CM_OK;
}

cm_status cm_solve(cm_matrix a, cm_array *b, bool inverts, double tolerance, cm_array **x) {
  CM_NEED(a.array);
  CM_NEED(b);
  const cm_type type = cm_floating_type(a.array, b);
  cm_lu_factors lu;
  CM_TRY(cm_lu(a, type, false, &lu));
  if (lu.first_zero > 0) {
    return cm_fail(CM_INVALID, "Lapack routine dgesv: system is exactly singular: U[%d,%d] = 0",
                   lu.first_zero, lu.first_zero);
  }
  const cm_axis axes[] = {{a.rows, 1, lu.row_order}, {b->length / a.rows, a.rows, NULL}};
  *x = cm_copy(cm_cast(cm_select(b, &(cm_layout){0, b->length, 2, axes}), type));
  CM_TRY(substitute_both(&lu, *x));
  return tolerance > 0 ? check_condition(&lu, inverts ? *x : NULL, tolerance) : CM_OK;
}
