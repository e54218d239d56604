// The open device, its settings and its counters.
#ifndef CM_DEVICE_H
#define CM_DEVICE_H

#include "runtime/backend.h"

#define CM_STAGING_BYTES ((size_t)64 << 20)

#define CM_COUNTERS(X)                                                                             \
  X(bytes_live)                                                                                    \
  X(bytes_peak)                                                                                    \
  X(bytes_held)                                                                                    \
  X(bytes_allocated)                                                                               \
  X(bytes_uploaded)                                                                                \
  X(bytes_downloaded)                                                                              \
  X(implicit_downloads)                                                                            \
  X(fused_passes)                                                                                  \
  X(compiled_passes)                                                                               \
  X(waits)                                                                                         \
  X(fallbacks)                                                                                     \
  X(collections)                                                                                   \
  X(collection_seconds)

#define CM_COUNTER_FIELD(name) double name;
typedef struct {
  CM_COUNTERS(CM_COUNTER_FIELD)
} cm_counters;
#undef CM_COUNTER_FIELD

// Which programs the GPU runs as compiled kernels. Only tests ask for other than the first.
typedef enum { CM_COMPILE_HOT, CM_COMPILE_NONE, CM_COMPILE_ALL } cm_compile_policy;

typedef struct {
  const cm_backend *backend; // NULL until first use; issue work through cm_backend_in_order()
  int index;
  size_t capacity;
  void *staging;       // CM_STAGING_BYTES of scratch that no call keeps
  double memory_limit; // 0 for the device's capacity
  int threads;         // 0 for the default
  bool exact_blocks;   // a slab for each block, so that sanitizers see overruns and stale pointers
  bool has_collected;  // for the current call, after a lack of memory
  cm_compile_policy compile_policy;
  cm_counters counters;
} cm_device_state;

extern cm_device_state cm_device;

// The back end, once it has been given the moves that are waiting.
const cm_backend *cm_backend_in_order(void);
// The same, for a primitive that makes the host wait for the device.
const cm_backend *cm_backend_to_wait(void);
// Waits for all the work that has been issued.
cm_status cm_wait(void);
// A launch takes as long as all the rest of a small call. So the shortest moves wait, until others
// have joined them or other work is issued.
cm_status cm_issue_moves(const cm_move *moves, int count);

// Closes the device that is open, which must hold no array, and opens this one.
cm_status cm_open_device(const cm_backend *backend, int index);

#endif
