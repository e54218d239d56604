#include "dense/triangular.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"

static cm_status substitute(cm_triangle t, cm_array *b, bool right) {
  CM_NEED(b);
  if (b->length == 0) {
    return CM_OK;
  }
  const int64_t count = b->length / t.order;
  const cm_block c = {b->data, right ? count : t.order, right ? t.order : count};
  const cm_blas_call call = {.type = b->type,
                             .trans_a = t.matrix.transposed,
                             .upper = t.upper,
                             .unit = t.unit,
                             .right = right,
                             .m = c.rows,
                             .n = c.cols,
                             .alpha = 1,
                             .a = cm_block_of(t.matrix),
                             .c = c};
  return cm_backend_in_order()->blas(count == 1 && !right ? CM_TRSV : CM_TRSM, &call);
}

cm_status cm_substitute(cm_triangle t, cm_array *b) { return substitute(t, b, false); }

cm_status cm_substitute_right(cm_triangle t, cm_array *b) { return substitute(t, b, true); }

static cm_status check_diagonal(cm_triangle t) {
  cm_array *diagonal = cm_slice(t.matrix.array, 0, t.order, t.matrix.rows + 1);
  cm_array *zeros =
      cm_ifelse(cm_unary(CM_OP_NOT, diagonal), cm_sequence(t.order), cm_number(INFINITY));
  double first = 0;
  CM_TRY(cm_reduce_all(zeros, CM_REDUCE_MIN, true, &first));
  return isinf(first)
             ? CM_OK
             : cm_fail(CM_INVALID, "singular matrix in 'backsolve'. First zero in diagonal [%.0f]",
                       first);
}

cm_array *cm_backsolve(cm_triangle t, cm_matrix b) {
  if (t.matrix.array == NULL || b.array == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(t.matrix.array, b.array);
  const bool transposed = t.matrix.transposed;
  if (cm_store_matrix(&t.matrix, type) != CM_OK || check_diagonal(t) != CM_OK) {
    return NULL;
  }
  t.upper = t.upper == (t.matrix.transposed == transposed);
  cm_array *out = cm_copy(cm_cast(cm_corner(b.array, b.rows, t.order, b.cols), type));
  return cm_substitute(t, out) == CM_OK ? out : NULL;
}
