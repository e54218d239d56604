#include "graph/filter.h"

#include "graph/evaluate.h"
#include "graph/expression.h"

static cm_status provide(cm_filter_call *call) {
  cm_array *out = cm_new_stored(call->type, call->count);
  CM_NEED(out);
  call->context = out;
  call->out = out->data;
  return CM_OK;
}

static cm_array *run(cm_filter_call *call, cm_array *mask) {
  if (cm_store_as(&mask, CM_LOGICAL) != CM_OK) {
    return NULL;
  }
  call->length = mask->length;
  call->mask = mask->data;
  call->provide = provide;
  const cm_status status = mask->length > 0 ? cm_backend_to_wait()->filter(call) : provide(call);
  return status == CM_OK ? call->context : NULL;
}

cm_array *cm_filter(cm_array *x, cm_array *mask) {
  if (mask == NULL || cm_store(x) == NULL) {
    return NULL;
  }
  if (x->length != mask->length) {
    cm_fail(CM_INVALID, "the mask's length is not the array's");
    return NULL;
  }
  return run(&(cm_filter_call){.type = x->type, .values = x->data, .keeps_missing = true}, mask);
}

cm_array *cm_which(cm_array *mask, bool *has_missing) {
  if (mask == NULL) {
    return NULL;
  }
  cm_filter_call call = {.type = cm_position_type(mask->length),
                         .keeps_missing = has_missing != NULL};
  cm_array *out = run(&call, mask);
  if (has_missing != NULL) {
    *has_missing = call.has_missing;
  }
  return out;
}
