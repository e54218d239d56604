// The distance between two rows, built up one coordinate at a time. As in R, a missing difference
// is left out, and a sum is scaled up to make good the loss.
#ifndef CM_MATH_DISTANCE_H
#define CM_MATH_DISTANCE_H

#include "math/element.h"

typedef enum { CM_EUCLIDEAN, CM_MAXIMUM, CM_MANHATTAN, CM_SQUARED_EUCLIDEAN } cm_metric;

// Between the rows of x and those of y. `out` is x_rows x y_rows, or if `packed`, just the part
// below its diagonal.
typedef struct {
  cm_metric metric;
  cm_type type;
  bool packed;
  int64_t x_rows, y_rows, cols;
  const void *x, *y;
  double *out;
} cm_distance_call;

typedef struct {
  double total;
  int skipped;
} cm_distance;

CM_FORMULA void cm_add_coordinate(cm_distance *d, cm_metric metric, double x, double y) {
  const double gap = fabs(x - y);
  if (isnan(gap)) {
    d->skipped++;
  } else if (metric == CM_MAXIMUM) {
    d->total = gap > d->total ? gap : d->total;
  } else {
    d->total += metric == CM_MANHATTAN ? gap : gap * gap;
  }
}

CM_FORMULA void cm_save_distance(const cm_distance_call *call, int64_t i, int64_t j,
                                 cm_distance d) {
  const double share = (double)(call->cols - d.skipped) / (double)call->cols;
  const double total = call->metric == CM_MAXIMUM || d.skipped == 0 ? d.total : d.total / share;
  const int64_t unused = call->packed ? (j + 1) * (j + 2) / 2 : 0;
  call->out[j * call->x_rows + i - unused] = d.skipped == call->cols        ? cm_na()
                                             : call->metric == CM_EUCLIDEAN ? sqrt(total)
                                                                            : total;
}

#endif
