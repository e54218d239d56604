// Entry points that write into an array that the user already has.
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

// Rotates by the `cosine` and `sine` in `rotation`, or with none swaps. Either both change or
// neither does.
SEXP cm_r_exchange(SEXP x, SEXP y, SEXP rotation) {
  cm_array *old_x = cm_target_of(x, "x").array;
  cm_array *old_y = old_x != NULL ? cm_target_of(y, "y").array : NULL;
  if (old_y == NULL) {
    return NULL;
  }
  cm_array *new_x = old_y;
  cm_array *new_y = old_x;
  if (rotation != R_NilValue) {
    const double cosine = cm_number_field(rotation, "cosine");
    const double sine = cm_number_field(rotation, "sine");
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
