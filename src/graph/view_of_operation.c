// Takes a view through an expression to its operands.
#include "graph/compile.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/record.h"

bool cm_takes_views(cm_array *x) {
  cm_array *operations[CM_MAX_SLOTS];
  bool all = x->kind == CM_OPERATION;
  for (int n = all ? cm_list_operations(x, operations) : 0; n > 0; n--) {
    const cm_array *operation = operations[n - 1];
    all = all && operation->passes == 0 && operation->op != CM_OP_LOOKUP;
    for (int k = 0; k < CM_MAX_OPERANDS && operation->inputs[k] != NULL; k++) {
      all = all && operation->inputs[k]->kind != CM_VIEW;
    }
  }
  return all;
}

cm_array *cm_view_of_operation(cm_array *x, cm_index_map map, int64_t length) {
  cm_array *operations[CM_MAX_SLOTS], *viewed[CM_MAX_SLOTS] = {NULL};
  const int count = cm_list_operations(x, operations);
  for (int n = count - 1; n >= 0; n--) {
    cm_array *inputs[CM_MAX_OPERANDS] = {NULL};
    int arity = 0;
    for (; arity < CM_MAX_OPERANDS && operations[n]->inputs[arity] != NULL; arity++) {
      cm_array *input = operations[n]->inputs[arity];
      int done = n + 1;
      while (done < count && operations[done] != input) {
        done++;
      }
      inputs[arity] = done < count ? viewed[done] : cm_view(input, map, length);
      if (inputs[arity] == NULL) {
        return NULL;
      }
    }
    viewed[n] = cm_record(operations[n]->op, operations[n]->type, inputs, arity);
  }
  cm_mark_computed(x);
  return viewed[0];
}
