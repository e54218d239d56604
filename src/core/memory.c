#include "core/memory.h"

#include <stdio.h>
#include <time.h>

#define ROUTINE_COLLECTION_BYTES (256.0 * 1024 * 1024)
// Routine collections take about one part in this many of the running time.
#define ROUTINE_COLLECTION_SHARE 25
// An array that was alive at one minor collection is invisible to the next ones, but R looks at
// such survivors in every 21st. That many minor collections cost far less than a full one.
#define MINOR_COLLECTIONS_BEFORE_FULL 21

// Less than this is not worth asking the device about.
#define SMALL_REQUEST_BYTES (32.0 * 1024 * 1024)

static struct { double granted, refused; } ration = {INFINITY, 0};

static struct { double live, seconds, not_before; } last_collection;

// The live bytes at which the last refused request would have fitted.
static double room_wanted_at;

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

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

static double current_limit(void) {
  return cm_device.memory_limit > 0 ? cm_device.memory_limit : (double)cm_device.capacity;
}

cm_status cm_find_room(double wanted, double *room) {
  const double live = cm_device.counters.bytes_live;
  double available = INFINITY;
  CM_TRY(wanted > SMALL_REQUEST_BYTES ? cm_device.backend->available(&available) : CM_OK);
  *room = fmax(0, fmin(wanted, fmin(available, current_limit() - live)));
  if (*room < wanted && live > *room / 8 && !cm_device.has_collected) {
    room_wanted_at = fmax((live + *room) / 9, live - (wanted - *room));
    return cm_fail(CM_OUT_OF_MEMORY, "garbage may hold the device's memory");
  }
  return CM_OK;
}

cm_status cm_allocate(double bytes, void **data) {
  cm_counters *counters = &cm_device.counters;
  const bool limited = cm_device.memory_limit > 0;
  const double limit = current_limit();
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
  const cm_status status = cm_device.backend->allocate((size_t)bytes, data);
  if (status == CM_OUT_OF_MEMORY) {
    room_wanted_at = fmax(0, counters->bytes_live - bytes);
    return cm_fail(status, "cannot allocate %s on the device: this process has %s of its %s in use",
                   label(bytes).text, label(counters->bytes_live).text,
                   label((double)cm_device.capacity).text);
  }
  CM_TRY(status);
  counters->bytes_allocated += bytes;
  counters->bytes_live += bytes;
  counters->bytes_peak = fmax(counters->bytes_peak, counters->bytes_live);
  return CM_OK;
}

void cm_deallocate(void *data, double bytes) {
  if (data != NULL) {
    cm_device.backend->release(data, (size_t)bytes);
    cm_device.counters.bytes_live -= bytes;
  }
}

static void run_collector(cm_collector collect, bool full) {
  cm_counters *counters = &cm_device.counters;
  const double start = seconds_now();
  collect(full);
  const double taken = seconds_now() - start;
  counters->collections += 1;
  counters->collection_seconds += taken;
  last_collection.live = counters->bytes_live;
  // R now and then turns a minor collection into a full one. A pause to match that one would let
  // garbage fill the card.
  const double usual = fmin(taken, last_collection.seconds);
  last_collection.seconds = taken;
  last_collection.not_before = start + ROUTINE_COLLECTION_SHARE * usual;
}

void cm_collect_if_due(cm_collector collect) {
  const double grown = cm_device.counters.bytes_live - last_collection.live;
  if (grown >= ROUTINE_COLLECTION_BYTES && seconds_now() >= last_collection.not_before) {
    run_collector(collect, false);
  }
}

bool cm_collect_for_refused(cm_collector collect) {
  const double before = cm_device.counters.bytes_live;
  const double wanted = room_wanted_at;
  room_wanted_at = 0;
  if (wanted < 0) {
    return false;
  }
  // The failed call has dropped its own temporaries by now, so some progress is needed as well.
  for (int round = 0; round <= MINOR_COLLECTIONS_BEFORE_FULL; round++) {
    run_collector(collect, round == MINOR_COLLECTIONS_BEFORE_FULL);
    if (cm_device.counters.bytes_live <= wanted && cm_device.counters.bytes_live < before) {
      break;
    }
  }
  return cm_device.counters.bytes_live < before;
}
