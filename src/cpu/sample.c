#include "cpu/cpu.h"
#include "math/samplers.h"

cm_status cm_cpu_sample(const cm_sampling *sampling) {
  const int count = cm_variates_per_index(sampling->sampler);
  cm_draw(sampling, sampling->sampler, 0, (sampling->length + count - 1) / count, 1);
  return CM_OK;
}
