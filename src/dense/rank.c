#include "dense/rank.h"

#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "graph/transfer.h"

// Proves on the device that no column is dependent, which is the usual case. If a NaN or an
// overflow gets in the way it yields false, and the host decides.
static cm_status keeps_every_column(cm_matrix r, int64_t order, double tolerance, bool *out) {
  cm_array *diagonal = cm_cast(cm_slice(r.array, 0, order, r.rows + 1), CM_DOUBLE);
  cm_array *relative = cm_binary(CM_OP_DIVIDE, cm_upper_triangle(r.array, r.rows, order, order),
                                 cm_by_column(diagonal, order));
  double worst = 0;
  CM_TRY(cm_largest_line_sum(cm_unary(CM_OP_SQUARE, relative), order, order, false, &worst));
  *out = sqrt(worst) * tolerance <= 1;
  return CM_OK;
}

static double dot(const double *x, const double *y, int64_t from, int64_t to) {
  double sum = 0;
  for (int64_t i = from; i < to; i++) {
    sum += x[i] * y[i];
  }
  return sum;
}

// Returns the new length of the column, taking that of a zero column as 1.
static double normalise(double *column, int64_t height) {
  double size = 0;
  for (int64_t i = 0; i < height; i++) {
    size = fmax(size, fabs(column[i]));
  }
  const double scale = cm_unit_scale(size);
  for (int64_t i = 0; i < height; i++) {
    column[i] *= scale;
  }
  return size > 0 ? sqrt(dot(column, column, 0, height)) : 1;
}

// A QR that skips the negligible columns. Kept column k, which was column j, turns into a reflector
// of rows k to j only, so the cost grows with the number of columns dropped so far.
static void sift(double *r, int64_t order, int64_t cols, double tolerance, int *pivot, int *rank) {
  int dropped = 0;
  int64_t j = 0;
  for (*rank = 0; j < cols && *rank < order; j++) {
    double *column = r + j * order;
    const int64_t height = cm_smaller(j + 1, order);
    const double length = normalise(column, height);
    for (int k = 0; k < *rank; k++) {
      const double *u = r + (pivot[k] - 1) * order;
      const int64_t end = cm_smaller(pivot[k], order);
      const double weight = u[k] != 0 ? dot(u, column, k, end) / u[k] : 0;
      for (int64_t i = k; i < end; i++) {
        column[i] -= weight * u[i];
      }
    }
    const double left = copysign(sqrt(dot(column, column, *rank, height)), column[*rank]);
    if (fabs(left) < tolerance * length) {
      pivot[cols - ++dropped] = (int)j + 1;
      continue;
    }
    for (int64_t i = *rank; i < height; i++) {
      column[i] = left != 0 ? column[i] / left + (i == *rank) : 0;
    }
    pivot[(*rank)++] = (int)j + 1;
  }
  for (int64_t k = *rank; j < cols; j++) {
    pivot[k++] = (int)j + 1;
  }
  for (int64_t low = cols - dropped, high = cols - 1; low < high; low++, high--) {
    const int displaced = pivot[low];
    pivot[low] = pivot[high];
    pivot[high] = displaced;
  }
}

cm_status cm_rank_columns(cm_matrix r, double tolerance, int *pivot, int *rank) {
  const int64_t order = cm_smaller(r.rows, r.cols);
  bool all_kept = false;
  CM_TRY(keeps_every_column(r, order, tolerance, &all_kept));
  if (all_kept) {
    for (int64_t j = 0; j < r.cols; j++) {
      pivot[j] = (int)j + 1;
    }
    *rank = (int)order;
    return CM_OK;
  }
  double *triangle = cm_host_copy(cm_upper_triangle(r.array, r.rows, order, r.cols));
  CM_NEED(triangle);
  sift(triangle, order, r.cols, tolerance, pivot, rank);
  return CM_OK;
}
