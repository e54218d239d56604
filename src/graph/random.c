#include "graph/random.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "runtime/names.h"

#define SAMPLER_NAME(id, name) name,
static const char *const sampler_names[] = {CM_SAMPLERS(SAMPLER_NAME)};

static cm_status take_parameter(cm_array *x, cm_parameter *out) {
  x = cm_cast(x, CM_DOUBLE);
  CM_NEED(x);
  if (x->kind == CM_CONSTANT) {
    out->value = x->value;
    return CM_OK;
  }
  CM_NEED(cm_store(x));
  *out = (cm_parameter){x->data, x->length, 0};
  return CM_OK;
}

cm_array *cm_sample(const char *sampler, cm_sampling sampling, cm_array *const *parameters,
                    int count) {
  const int found = cm_find_name(sampler, sampler_names, CM_SAMPLER_COUNT);
  if (found < 0) {
    return NULL;
  }
  sampling.sampler = (cm_sampler)found;
  for (int k = 0; k < count; k++) {
    if (take_parameter(parameters[k], &sampling.parameters[k]) != CM_OK) {
      return NULL;
    }
  }
  cm_array *out = cm_new_stored(sampling.type, sampling.length);
  if (out == NULL || out->length == 0) {
    return out;
  }
  sampling.out = out->data;
  return cm_backend_in_order()->sample(&sampling) == CM_OK ? out : NULL;
}
