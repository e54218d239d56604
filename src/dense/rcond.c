// Hager's estimator of the 1-norm of an inverse, with the refinements of Higham (1988).
#include "dense/rcond.h"

#include "dense/fallback.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "graph/transfer.h"

#define MAX_CLIMBS 4

typedef struct {
  const cm_triangle *factors;
  int count;
  bool transposed;
  int64_t order;
  double scale; // keeps the inverse of a matrix of tiny numbers from overflowing
  double *x, *signs;
} estimator;

// x <- scale A^-1 x, or the same with the transpose. Yields the 1-norm of the result.
static cm_status apply_inverse(estimator *e, bool transposed, double *norm) {
  const int64_t n = e->order;
  for (int64_t i = 0; i < n; i++) {
    e->x[i] *= e->scale;
  }
  const bool backwards = transposed != e->transposed;
  cm_array *x = cm_upload(e->x, CM_DOUBLE, n, e->factors->matrix.array->type);
  for (int k = 0; k < e->count; k++) {
    cm_triangle factor = e->factors[backwards ? e->count - 1 - k : k];
    factor.matrix.transposed = backwards;
    CM_TRY(cm_substitute(factor, x));
  }
  CM_TRY(cm_download(x, e->x));
  *norm = 0;
  for (int64_t i = 0; i < n; i++) {
    *norm += fabs(e->x[i]);
  }
  *norm = isnan(*norm) ? INFINITY : *norm;
  return CM_OK;
}

// Replaces x by its signs, and returns whether they differ from the last ones.
static bool take_signs(estimator *e) {
  bool changed = false;
  for (int64_t i = 0; i < e->order; i++) {
    const double sign = e->x[i] >= 0 ? 1 : -1;
    changed |= sign != e->signs[i];
    e->x[i] = e->signs[i] = sign;
  }
  return changed;
}

static int64_t largest_at(const estimator *e) {
  int64_t best = 0;
  for (int64_t i = 1; i < e->order; i++) {
    best = fabs(e->x[i]) > fabs(e->x[best]) ? i : best;
  }
  return best;
}

// Moves from column to column of the inverse along the gradient of the norm.
static cm_status climb(estimator *e, double *estimate) {
  const int64_t n = e->order;
  for (int64_t i = 0; i < n; i++) {
    e->x[i] = 1 / (double)n;
  }
  CM_TRY(apply_inverse(e, false, estimate));
  int64_t column = -1;
  for (int round = 0; round < MAX_CLIMBS && take_signs(e); round++) {
    double norm = 0;
    CM_TRY(apply_inverse(e, true, &norm));
    const int64_t steepest = largest_at(e);
    if (column >= 0 && e->x[column] == fabs(e->x[steepest])) {
      break;
    }
    column = steepest;
    memset(e->x, 0, (size_t)n * sizeof *e->x);
    e->x[column] = 1;
    CM_TRY(apply_inverse(e, false, &norm));
    if (norm <= *estimate) {
      break;
    }
    *estimate = norm;
  }
  return CM_OK;
}

cm_status cm_estimate_rcond(const cm_triangle *factors, int count, bool transposed, double norm,
                            double *rcond) {
  const int64_t n = factors->order;
  estimator e = {factors,
                 count,
                 transposed,
                 n,
                 fmin(norm, 1),
                 cm_scratch((size_t)n, sizeof(double)),
                 cm_scratch((size_t)n, sizeof(double))};
  CM_NEED(e.x);
  CM_NEED(e.signs);
  double estimate = 0;
  CM_TRY(climb(&e, &estimate));
  if (n > 1) {
    // An alternating ramp catches the matrices that mislead the climb.
    for (int64_t i = 0; i < n; i++) {
      e.x[i] = (i % 2 == 0 ? 1 : -1) * (1 + (double)i / (double)(n - 1));
    }
    double ramp = 0;
    CM_TRY(apply_inverse(&e, false, &ramp));
    estimate = fmax(estimate, 2 * ramp / (3 * (double)n));
  }
  *rcond = norm > 0 ? e.scale / norm / estimate : 0;
  return CM_OK;
}

cm_status cm_triangle_rcond(cm_array *a, int64_t n, bool infinity_norm, double *rcond) {
  CM_NEED(a);
  cm_array *upper = cm_store(cm_cast(cm_upper_triangle(a, n, n, n), cm_floating_type(a, a)));
  double norm = 0;
  CM_TRY(cm_largest_line_sum(upper, n, n, infinity_norm, &norm));
  CM_TRY(cm_decline_unless(isfinite(norm)));
  const cm_triangle triangle = {cm_shaped(upper, n, n), n, true, false};
  return cm_estimate_rcond(&triangle, 1, infinity_norm, norm, rcond);
}
