// Hager's estimator of the 1-norm of an inverse, with the refinements of Higham (1988).
#include "core/condition.h"

#include "core/transfer.h"
#include "core/triangular.h"

#define MAX_CLIMBS 4

typedef struct {
  cm_matrix lu;
  double scale; // keeps the inverse of a matrix of tiny numbers from overflowing
  double *x, *signs;
} estimator;

// x <- scale A^-1 x, or the same with the transpose. Yields the 1-norm of the result.
static cm_status apply_inverse(estimator *e, bool transposed, double *norm) {
  const int64_t n = e->lu.rows;
  for (int64_t i = 0; i < n; i++) {
    e->x[i] *= e->scale;
  }
  e->lu.transposed = transposed;
  cm_array *x = cm_upload(e->x, CM_DOUBLE, n, e->lu.array->type);
  CM_TRY(cm_lu_substitute(e->lu, x));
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
  for (int64_t i = 0; i < e->lu.rows; i++) {
    const double sign = e->x[i] > 0 ? 1 : -1;
    changed |= sign != e->signs[i];
    e->x[i] = e->signs[i] = sign;
  }
  return changed;
}

static int64_t largest_at(const estimator *e) {
  int64_t best = 0;
  for (int64_t i = 1; i < e->lu.rows; i++) {
    best = fabs(e->x[i]) > fabs(e->x[best]) ? i : best;
  }
  return best;
}

// Moves from column to column of the inverse along the gradient of the norm.
static cm_status climb(estimator *e, double *estimate) {
  const int64_t n = e->lu.rows;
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

cm_status cm_lu_rcond(cm_matrix lu, double norm, double *rcond) {
  const int64_t n = lu.rows;
  estimator e = {lu, fmin(norm, 1), cm_scratch((size_t)n, sizeof(double)),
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
  *rcond = e.scale / norm / estimate;
  return CM_OK;
}
