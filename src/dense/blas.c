#include "dense/blas.h"

#include "dense/product.h"
#include "graph/assign.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "runtime/names.h"

#define ROUTINE_NAME(id, name) name,
static const char *const routine_names[] = {CM_BLAS_ROUTINES(ROUTINE_NAME)};

cm_status cm_find_routine(const char *name, cm_blas_routine *routine) {
  const int found = cm_find_name(name, routine_names, CM_BLAS_ROUTINE_COUNT);
  *routine = (cm_blas_routine)found;
  return found < 0 ? CM_INVALID : CM_OK;
}

static cm_status run(cm_blas_routine routine, cm_blas_call call, cm_matrix a, cm_matrix b,
                     cm_matrix c) {
  CM_NEED(c.array);
  call.type = c.array->type;
  if (routine == CM_GEMM || (routine == CM_GBMV && b.array->length == 0)) {
    a.transposed = call.trans_a;
    b.transposed = call.trans_b;
    return cm_multiply_into(routine == CM_GEMM ? call.alpha : 0, a, b, call.beta, c.array);
  }
  a.array = cm_store(cm_cast(a.array, call.type));
  b.array = cm_store(cm_cast(b.array, call.type));
  CM_NEED(a.array);
  CM_NEED(b.array);
  if (routine == CM_TRMM) {
    // BLAS multiplies its second operand in place.
    CM_TRY(cm_compute_over(c.array, b.array));
  }
  call.a = cm_block_of(a);
  call.b = cm_block_of(b);
  call.c = cm_block_of(c);
  return c.array->length > 0 ? cm_backend_in_order()->blas(routine, &call) : CM_OK;
}

cm_array *cm_blas_update(cm_blas_routine routine, cm_blas_call call, cm_matrix a, cm_matrix b,
                         cm_matrix c, bool writable) {
  cm_array *target = c.array;
  const cm_type type = cm_common_type((cm_array *[]){a.array, b.array, target}, 3);
  if (!writable || type != target->type) {
    c.array = cm_copy(cm_cast(target, type));
  }
  if (run(routine, call, a, b, c) != CM_OK) {
    return NULL;
  }
  return type == target->type ? c.array : cm_overwrite(target, writable, c.array);
}
