#include "dense/scaling.h"

#include "graph/expression.h"
#include "graph/reduce.h"

cm_array *cm_column_sizes(cm_matrix x, bool skip_missing) {
  const cm_reduction how = {{CM_REDUCE_MAX, skip_missing}, x.cols, x.rows, false};
  return cm_reduce(cm_unary(CM_OP_ABS, x.array), &how, CM_DOUBLE);
}

cm_status cm_find_scale(cm_array *x, double *scale) {
  double size = 0;
  CM_TRY(cm_reduce_all(cm_unary(CM_OP_ABS, x), CM_REDUCE_MAX, false, &size));
  *scale = cm_unit_scale(size);
  return isfinite(size) ? CM_OK : cm_fail(CM_INVALID, "infinite or missing values in 'x'");
}
