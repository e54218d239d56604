#include "runtime/memory.h"

#include <stdio.h>

#include "runtime/heap.h"

// Sizes up to this can be rounded up without overflow.
#define MOST_BYTES 0x1p62
// Less than this is not worth asking the device about.
#define SMALL_REQUEST_BYTES (32.0 * 1024 * 1024)

static struct { double granted, refused; } ration = {INFINITY, 0};

static double latest_request;
// The live bytes at which the last refused request would have fitted.
static double room_wanted_at;

typedef struct {
  char text[32];
} size_label;

static size_label label(double bytes) {
  static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
  int unit = 0;
  for (; unit < 4 && bytes >= 1024; unit++) {
    bytes /= 1024;
  }
  size_label out;
  snprintf(out.text, sizeof out.text, "%.4g %s", bytes, units[unit]);
  return out;
}

bool cm_ration_allocations(double granted, double refused) {
  const bool used_up = ration.granted < 0;
  ration.granted = granted;
  ration.refused = refused;
  return used_up;
}

cm_status cm_may_allocate(void) {
  if (--ration.granted >= 0 || -ration.granted > ration.refused) {
    return CM_OK;
  }
  room_wanted_at = -1;
  return cm_fail(CM_OUT_OF_MEMORY, "cannot allocate memory: a test has rationed it");
}

double cm_memory_limit(void) {
  return cm_device.memory_limit > 0 ? fmin(cm_device.memory_limit, MOST_BYTES)
                                    : (double)cm_device.capacity;
}

cm_status cm_find_room(double wanted, double *room) {
  const double live = cm_device.counters.bytes_live;
  double available = INFINITY;
  CM_TRY(wanted > SMALL_REQUEST_BYTES ? cm_device.backend->available(&available) : CM_OK);
  *room = fmax(0, fmin(wanted, fmin(available, cm_memory_limit() - live)));
  if (*room < wanted && live > *room / 8 && !cm_device.has_collected) {
    room_wanted_at = fmax((live + *room) / 9, live - (wanted - *room));
    return cm_fail(CM_OUT_OF_MEMORY, "garbage may hold the device's memory");
  }
  return CM_OK;
}

cm_status cm_allocate(double bytes, void **data) {
  cm_counters *counters = &cm_device.counters;
  const bool limited = cm_device.memory_limit > 0;
  const double limit = cm_memory_limit();
  *data = NULL;
  if (bytes == 0) {
    return CM_OK;
  }
  CM_TRY(cm_may_allocate());
  if (counters->bytes_live + bytes > limit) {
    room_wanted_at = limit - bytes;
    return cm_fail(CM_OUT_OF_MEMORY, "cannot allocate %s on the device: %s in use, and %s is %s",
                   label(bytes).text, label(counters->bytes_live).text,
                   limited ? "option cudamatrix.memory_limit" : "its capacity", label(limit).text);
  }
  const cm_status status = cm_take_block((size_t)bytes, data);
  if (status == CM_OUT_OF_MEMORY) {
    room_wanted_at = fmax(0, counters->bytes_live - bytes);
    return cm_fail(status, "cannot allocate %s on the device: this process has %s of its %s in use",
                   label(bytes).text, label(counters->bytes_live).text,
                   label((double)cm_device.capacity).text);
  }
  CM_TRY(status);
  latest_request = bytes;
  counters->bytes_allocated += bytes;
  counters->bytes_live += bytes;
  counters->bytes_peak = fmax(counters->bytes_peak, counters->bytes_live);
  return CM_OK;
}

void cm_deallocate(void *data, double bytes) {
  if (data != NULL) {
    cm_release_block(data);
    cm_device.counters.bytes_live -= bytes;
  }
}

double cm_latest_request(void) { return latest_request; }

double cm_claim_refusal(void) {
  const double wanted = room_wanted_at;
  room_wanted_at = 0;
  return wanted;
}
