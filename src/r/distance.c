// The entry point for distances between rows.
#include "dense/distance.h"

#include "r/handle.h"
#include "runtime/names.h"

static const char *const metric_names[] = {[CM_EUCLIDEAN] = "euclidean",
                                           [CM_MAXIMUM] = "maximum",
                                           [CM_MANHATTAN] = "manhattan",
                                           [CM_SQUARED_EUCLIDEAN] = "squared"};

SEXP cm_r_distances(SEXP name, SEXP x, SEXP y) {
  const int metric =
      cm_find_name(cm_as_name(name), metric_names, sizeof metric_names / sizeof *metric_names);
  if (metric < 0) {
    return NULL;
  }
  const cm_matrix a = cm_matrix_operand(x);
  const bool packed = y == R_NilValue;
  return cm_wrap(cm_distances((cm_metric)metric, a, packed ? a : cm_matrix_operand(y), packed));
}
