#include "core/device.h"

cm_device_state cm_device;

cm_status cm_open_device(const cm_backend *backend, int index) {
  if (cm_device.backend != NULL) {
    cm_device.backend->close();
    cm_device.backend = NULL;
  }
  CM_TRY(backend->open(index, &cm_device.capacity, &cm_device.staging));
  cm_device.backend = backend;
  cm_device.index = index;
  return CM_OK;
}
