// Entry points that write into an array that the user already has.
#include "dense/blas.h"
#include "graph/assign.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "r/handle.h"

// In place: y <- alpha x + y, or with no `alpha` y <- x, or with no `x` y <- alpha y.
SEXP cm_r_overwrite(SEXP y, SEXP argument, SEXP x, SEXP alpha) {
  cm_array *values = x != R_NilValue ? cm_operand(x) : NULL;
  if (x != R_NilValue && values == NULL) {
    return NULL;
  }
  const cm_target target = cm_target_of(y, cm_as_name(argument));
  if (target.array == NULL) {
    return NULL;
  }
  if (alpha != R_NilValue) {
    values = cm_binary(CM_OP_MULTIPLY, cm_number(Rf_asReal(alpha)),
                       x != R_NilValue ? values : target.array);
    values = x != R_NilValue ? cm_binary(CM_OP_ADD, values, target.array) : values;
  }
  return cm_commit(y, cm_overwrite(target.array, target.writable, values));
}

static cm_array *combination(double p, cm_array *x, double q, cm_array *y) {
  return cm_binary(CM_OP_ADD, cm_binary(CM_OP_MULTIPLY, cm_number(p), x),
                   cm_binary(CM_OP_MULTIPLY, cm_number(q), y));
}

// Rotates by c(cosine, sine), or with no `rotation` swaps. Either both change or neither does.
SEXP cm_r_exchange(SEXP x, SEXP y, SEXP rotation) {
  cm_array *old_x = cm_target_of(x, "x").array;
  cm_array *old_y = old_x != NULL ? cm_target_of(y, "y").array : NULL;
  if (old_y == NULL) {
    return NULL;
  }
  cm_array *new_x = old_y;
  cm_array *new_y = old_x;
  if (rotation != R_NilValue) {
    const double cosine = REAL_ELT(rotation, 0);
    const double sine = REAL_ELT(rotation, 1);
    new_x = combination(cosine, old_x, sine, old_y);
    new_y = combination(cosine, old_y, -sine, old_x);
  }
  new_x = cm_store(cm_cast(new_x, old_x->type));
  new_y = cm_store(cm_cast(new_y, old_y->type));
  if (new_x == NULL || new_y == NULL) {
    return NULL;
  }
  cm_commit(x, new_x);
  return cm_commit(y, new_y);
}

static cm_matrix shaped(cm_array *array, SEXP shapes, R_xlen_t k) {
  return (cm_matrix){array, (int64_t)REAL_ELT(shapes, 2 * k), (int64_t)REAL_ELT(shapes, 2 * k + 1),
                     false};
}

// See run_blas() in R/rcuda-blas.R. `operands` are A, B and the target.
SEXP cm_r_blas(SEXP name, SEXP argument, SEXP operands, SEXP shapes, SEXP flags, SEXP numbers) {
  cm_blas_routine routine = CM_GEMM;
  cm_array *a = cm_operand(VECTOR_ELT(operands, 0));
  cm_array *b = VECTOR_ELT(operands, 1) != R_NilValue ? cm_operand(VECTOR_ELT(operands, 1)) : a;
  if (a == NULL || b == NULL || cm_find_routine(cm_as_name(name), &routine) != CM_OK) {
    return NULL;
  }
  const cm_target target = cm_target_of(VECTOR_ELT(operands, 2), cm_as_name(argument));
  if (target.array == NULL) {
    return NULL;
  }
  const int *flag = LOGICAL_RO(flags);
  const double *number = REAL_RO(numbers);
  const cm_blas_call call = {.trans_a = flag[0],
                             .trans_b = flag[1],
                             .upper = flag[2],
                             .unit = flag[3],
                             .right = flag[4],
                             .m = (int64_t)number[0],
                             .n = (int64_t)number[1],
                             .k = (int64_t)number[2],
                             .ku = (int64_t)number[3],
                             .alpha = number[4],
                             .beta = number[5]};
  return cm_commit(VECTOR_ELT(operands, 2),
                   cm_blas_update(routine, call, shaped(a, shapes, 0), shaped(b, shapes, 1),
                                  shaped(target.array, shapes, 2), target.writable));
}
