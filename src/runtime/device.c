#include "runtime/device.h"

#include <stdlib.h>

#include "runtime/heap.h"

cm_device_state cm_device;

static cm_move waiting[CM_MOST_MOVES];
static int waiting_count;

static cm_status issue_waiting_moves(void) {
  const int count = waiting_count;
  waiting_count = 0;
  return count > 0 ? cm_device.backend->move(waiting, count) : CM_OK;
}

// Moves fail only on a device that is lost for good, and the work that follows reports that.
const cm_backend *cm_backend_in_order(void) {
  issue_waiting_moves();
  return cm_device.backend;
}

const cm_backend *cm_backend_to_wait(void) {
  cm_device.counters.waits += 1;
  return cm_backend_in_order();
}

cm_status cm_wait(void) {
  const cm_backend *backend = cm_backend_to_wait();
  cm_grow_heap_ahead();
  return backend->synchronize();
}

cm_status cm_issue_moves(const cm_move *moves, int count) {
  const bool may_wait = cm_longest_move(moves, count) <= CM_LONGEST_ORDERED_MOVE;
  CM_TRY(!may_wait || waiting_count + count > CM_MOST_MOVES ? issue_waiting_moves() : CM_OK);
  if (!may_wait) {
    return cm_device.backend->move(moves, count);
  }
  memcpy(waiting + waiting_count, moves, (size_t)count * sizeof *moves);
  waiting_count += count;
  return CM_OK;
}

static void close_device(void) {
  cm_trim_heap(0);
  cm_backend_in_order()->release(cm_device.staging);
  cm_device.counters.bytes_held -= CM_STAGING_BYTES;
  cm_backend_in_order()->close();
  cm_device.backend = NULL;
}

static bool is_set(const char *variable) {
  const char *value = getenv(variable);
  return value != NULL && value[0] != '\0';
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
  cm_device.exact_blocks = is_set("CUDAMATRIX_TEST_EXACT_BLOCKS");
  cm_device.compile_policy =
      is_set("CUDAMATRIX_TEST_COMPILE_ALL") ? CM_COMPILE_ALL : CM_COMPILE_HOT;
  cm_device.backend = backend;
  cm_device.index = index;
  return CM_OK;
}
