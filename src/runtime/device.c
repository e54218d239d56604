#include "runtime/device.h"

#include <stdlib.h>

#include "runtime/heap.h"

cm_device_state cm_device;

static void close_device(void) {
  cm_trim_heap(0);
  cm_device.backend->release(cm_device.staging);
  cm_device.counters.bytes_held -= CM_STAGING_BYTES;
  cm_device.backend->close();
  cm_device.backend = NULL;
}

cm_status cm_open_device(const cm_backend *backend, int index) {
  if (cm_device.backend != NULL) {
    close_device();
  }
  CM_TRY(backend->open(index, &cm_device.capacity));
  const cm_status status = backend->allocate(CM_STAGING_BYTES, &cm_device.staging);
  if (status != CM_OK) {
    backend->close();
    return status;
  }
  cm_device.counters.bytes_held += CM_STAGING_BYTES;
  const char *exact = getenv("CUDAMATRIX_TEST_EXACT_BLOCKS");
  cm_device.exact_blocks = exact != NULL && exact[0] != '\0';
  cm_device.backend = backend;
  cm_device.index = index;
  return CM_OK;
}
