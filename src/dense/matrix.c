#include "dense/matrix.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"

cm_array *cm_elements(cm_matrix x) {
  return x.transposed ? cm_transpose(x.array, x.rows, x.cols) : x.array;
}

cm_type cm_floating_type(cm_array *a, cm_array *b) {
  return cm_real_type(cm_common_type((cm_array *[]){a, b}, 2));
}

cm_status cm_store_matrix(cm_matrix *x, cm_type type) {
  CM_NEED(x->array);
  cm_array *source = cm_transposed_source(x->array, x->rows, x->cols);
  if (source != NULL) {
    *x = (cm_matrix){cm_hold(source), x->cols, x->rows, !x->transposed};
  }
  return cm_store_as(&x->array, type);
}
