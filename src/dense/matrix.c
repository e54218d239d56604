#include "dense/matrix.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"

cm_array *cm_elements(cm_matrix x) {
  return x.transposed ? cm_transpose(x.array, x.rows, x.cols) : x.array;
}

cm_array *cm_column_sizes(cm_matrix x) {
  const cm_reduction how = {{CM_REDUCE_MAX, false}, x.cols, x.rows, false};
  return cm_reduce(cm_unary(CM_OP_ABS, x.array), &how, CM_DOUBLE);
}

cm_status cm_find_scale(cm_array *x, double *scale) {
  double size = 0;
  CM_TRY(cm_reduce_all(cm_unary(CM_OP_ABS, x), CM_REDUCE_MAX, false, &size));
  *scale = cm_unit_scale(size);
  return isfinite(size) ? CM_OK : cm_fail(CM_INVALID, "infinite or missing values in 'x'");
}

bool cm_must_fall_back(cm_scope scope, cm_status status) {
  if (status != CM_INVALID && status != CM_DECLINED) {
    return false;
  }
  cm_close_scope(scope);
  cm_device.counters.fallbacks += 1;
  return true;
}

cm_type cm_floating_type(cm_array *a, cm_array *b) {
  return cm_common_type((cm_array *[]){a, b}, 2) == CM_SINGLE ? CM_SINGLE : CM_DOUBLE;
}

cm_status cm_store_matrix(cm_matrix *x, cm_type type) {
  CM_NEED(x->array);
  cm_array *source = cm_transposed_source(x->array, x->rows, x->cols);
  if (source != NULL) {
    *x = (cm_matrix){cm_hold(source), x->cols, x->rows, !x->transposed};
  }
  x->array = cm_store(cm_cast(x->array, type));
  CM_NEED(x->array);
  return CM_OK;
}
