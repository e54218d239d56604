#include <stdlib.h>

#include "cpu/cpu.h"

cm_status cm_cpu_widen(cm_type type, const cm_block *blocks, int count, double **wide) {
  for (int k = 0; k < count; k++) {
    const int64_t length = blocks[k].rows * blocks[k].cols;
    void *memory = blocks[k].data;
    if (type != CM_DOUBLE && memory != NULL) {
      if (cm_cpu_allocate((size_t)length * sizeof(double), &memory) != CM_OK) {
        cm_cpu_narrow(type, blocks, k, wide, k);
        return CM_OUT_OF_MEMORY;
      }
      for (int64_t i = 0; i < length; i++) {
        ((double *)memory)[i] = cm_load(blocks[k].data, type, i);
      }
    }
    wide[k] = memory;
  }
  return CM_OK;
}

void cm_cpu_narrow(cm_type type, const cm_block *blocks, int count, double **wide,
                   int first_written) {
  for (int k = 0; type != CM_DOUBLE && k < count; k++) {
    const bool written = k >= first_written && wide[k] != NULL;
    for (int64_t i = 0; written && i < blocks[k].rows * blocks[k].cols; i++) {
      cm_save(blocks[k].data, type, i, wide[k][i]);
    }
    free(wide[k]);
  }
}
