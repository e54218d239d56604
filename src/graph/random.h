// Arrays of random variates.
#ifndef CM_RANDOM_H
#define CM_RANDOM_H

#include "graph/array.h"
#include "math/samplers.h"

// `sampling` gives the key, the origin, the type and the length. The caller has checked that the
// parameters, up to two, are in the sampler's domain: a rejection loop might otherwise never end.
cm_array *cm_sample(const char *sampler, cm_sampling sampling, cm_array *const *parameters,
                    int count);

#endif
