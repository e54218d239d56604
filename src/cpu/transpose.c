// Moves the elements of a matrix.
#include "cpu/cpu.h"

cm_status cm_cpu_transpose(cm_type type, cm_block from, void *to) {
  for (int64_t j = 0; j < from.cols; j++) {
    for (int64_t i = 0; i < from.rows; i++) {
      cm_save(to, type, j + i * from.cols, cm_load(from.data, type, i + j * from.rows));
    }
  }
  return CM_OK;
}

cm_status cm_cpu_symmetrize(cm_type type, cm_block a, bool clear_lower) {
  for (int64_t j = 0; j < a.cols; j++) {
    for (int64_t i = j + 1; i < a.rows; i++) {
      cm_save(a.data, type, j + i * a.rows, cm_load(a.data, type, i + j * a.rows));
      if (clear_lower) {
        cm_save(a.data, type, i + j * a.rows, 0);
      }
    }
  }
  return CM_OK;
}
