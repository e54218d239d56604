#include "dense/distance.h"

#include "graph/evaluate.h"
#include "graph/expression.h"

cm_array *cm_distances(cm_metric metric, cm_matrix x, cm_matrix y, bool packed) {
  if (x.array == NULL || y.array == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(x.array, y.array);
  x.array = cm_store(cm_cast(x.array, type));
  y.array = packed ? x.array : cm_store(cm_cast(y.array, type));
  cm_array *out =
      x.array != NULL && y.array != NULL
          ? cm_new_stored(CM_DOUBLE, packed ? x.rows * (x.rows - 1) / 2 : x.rows * y.rows)
          : NULL;
  if (out == NULL) {
    return NULL;
  }
  const cm_distance_call call = {metric, type,          packed,        x.rows,   y.rows,
                                 x.cols, x.array->data, y.array->data, out->data};
  return cm_backend_in_order()->distances(&call) == CM_OK ? out : NULL;
}
