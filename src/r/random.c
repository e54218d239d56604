// The entry point of the samplers.
#include "graph/random.h"

#include "r/handle.h"

static void take_words(SEXP numbers, uint32_t *words, int count) {
  for (int k = 0; k < count; k++) {
    words[k] = (uint32_t)REAL_ELT(numbers, k);
  }
}

// `source` holds the two words of the `key`, and the four of the first `counter`.
SEXP cm_r_sample(SEXP sampler, SEXP length, SEXP parameters, SEXP source, SEXP type) {
  cm_sampling sampling = {.type = cm_type_named(type), .length = cm_as_count(length)};
  take_words(cm_field(source, "key"), sampling.key, 2);
  take_words(cm_field(source, "counter"), sampling.origin.word, 4);
  cm_array *arrays[2] = {NULL};
  const int count = Rf_length(parameters) < 2 ? Rf_length(parameters) : 2;
  for (int k = 0; k < count; k++) {
    arrays[k] = cm_operand(VECTOR_ELT(parameters, k));
  }
  return cm_wrap(cm_sample(cm_as_name(sampler), sampling, arrays, count));
}
