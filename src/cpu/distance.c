#include "cpu/cpu.h"

cm_status cm_cpu_distances(const cm_distance_call *call) {
  for (int64_t j = 0; j < call->y_rows; j++) {
    for (int64_t i = call->packed ? j + 1 : 0; i < call->x_rows; i++) {
      cm_distance d = {0, 0};
      for (int64_t k = 0; k < call->cols; k++) {
        cm_add_coordinate(&d, call->metric, cm_load(call->x, call->type, k * call->x_rows + i),
                          cm_load(call->y, call->type, k * call->y_rows + j));
      }
      cm_save_distance(call, i, j, d);
    }
  }
  return CM_OK;
}
