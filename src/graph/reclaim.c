#include "graph/reclaim.h"

#include <time.h>

#include "graph/array.h"
#include "runtime/heap.h"
#include "runtime/memory.h"

#define MIB (1024.0 * 1024)

#define ROUTINE_COLLECTION_BYTES (256 * MIB)
// Routine collections take about one part in this many of the running time.
#define ROUTINE_COLLECTION_SHARE 25
// An array that was alive at one minor collection is invisible to the next ones, but R looks at
// such survivors in every 21st. That many minor collections cost far less than a full one.
#define MINOR_COLLECTIONS_BEFORE_FULL 21

// A process holds at most this multiple of its reachable bytes, or this share of the device.
#define MOST_PER_REACHABLE_BYTE 4
#define DEVICE_SHARE 0.125
// The rest is left for CUDA's own use, and for the gaps in slabs.
#define ARRAYS_PART 0.9
// A collection is poor if it leaves less than this part of the budget free.
#define LEAST_FREE_PART 0.3

// What the heap may keep, beyond the arrays' bytes, after the host's own collection: the staging
// buffer and one shared slab.
#define MOST_IDLE_BYTES (200 * MIB)

static struct {
  double live, seconds, not_before;
  int poor; // how many in a row have left little of the budget free
} last_collection;

// What the last full collection left, or less if a later one did. Minor collections miss garbage,
// so they never raise it.
static double reachable;

// The live bytes that the last full collection started from, or less if the host's own left less.
static double examined;
// The idle bytes that packing could not remove.
static double stubborn_bytes;

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double live_bytes(void) { return cm_device.counters.bytes_live; }

static double idle_bytes(void) { return cm_device.counters.bytes_held - live_bytes(); }

// For arrays and garbage together.
static double budget(void) {
  return ARRAYS_PART *
         fmax(MOST_PER_REACHABLE_BYTE * reachable, DEVICE_SHARE * (double)cm_device.capacity);
}

static void run_collector(cm_collector collect, bool full) {
  const double start = seconds_now();
  examined = full ? live_bytes() : examined;
  collect(full);
  const double taken = seconds_now() - start;
  cm_device.counters.collections += 1;
  cm_device.counters.collection_seconds += taken;
  reachable = full ? live_bytes() : fmin(reachable, live_bytes());
  last_collection.live = live_bytes();
  const bool poor = live_bytes() + LEAST_FREE_PART * budget() > budget();
  last_collection.poor = poor ? last_collection.poor + 1 : 0;
  // R now and then turns a minor collection into a full one, which says nothing about the next.
  const double usual = fmin(taken, last_collection.seconds);
  last_collection.seconds = taken;
  last_collection.not_before = start + ROUTINE_COLLECTION_SHARE * usual;
}

// Counts the latest request a second time, as the next call will probably repeat it. That share is
// capped at what a good collection leaves free, so that such a collection always gets under the
// budget.
static bool is_over_budget(void) {
  return live_bytes() + fmin(cm_latest_request(), LEAST_FREE_PART * budget()) > budget();
}

static bool is_routine_due(void) {
  return live_bytes() - last_collection.live >= ROUTINE_COLLECTION_BYTES &&
         seconds_now() >= last_collection.not_before;
}

// A program whose data have grown needs a full collection to raise its budget, and minor ones are
// wasted until then. So it gets one early, but only when the bytes have doubled since the last.
static bool is_full_due(void) {
  const bool has_grown = last_collection.live > fmax(budget() / 2, 2 * examined);
  return has_grown || last_collection.poor >= MINOR_COLLECTIONS_BEFORE_FULL;
}

void cm_collect_if_due(cm_collector collect) {
  for (bool due = is_over_budget() || is_routine_due(); due; due = is_over_budget()) {
    run_collector(collect, is_over_budget() && is_full_due());
  }
  cm_set_heap_ceiling(fmin(budget(), cm_memory_limit()));
}

static cm_status move(cm_array *x) {
  const size_t bytes = (size_t)cm_allocated_bytes(x);
  void *moved = NULL;
  CM_TRY(cm_take_block(bytes, &moved));
  const cm_status status = cm_backend_in_order()->copy(moved, x->data, bytes);
  cm_release_block(status == CM_OK ? x->data : moved);
  x->data = status == CM_OK ? moved : x->data;
  return status;
}

// Moves the arrays that keep mostly idle slabs from going back. A failure only ends that early.
static void pack_arrays(void) {
  if (cm_scopes_hold_anything() || cm_device.backend->check_usable() != CM_OK) {
    return;
  }
  cm_close_sparse_slabs();
  for (cm_array *x = cm_newest_array(); x != NULL; x = x->older) {
    if (x->data != NULL && !x->pinned && cm_is_stranded(x->data) && move(x) != CM_OK) {
      break;
    }
  }
  cm_reopen_slabs();
  stubborn_bytes = idle_bytes();
}

static void shed_idle_memory(double kept) {
  cm_trim_heap(live_bytes() + kept);
  stubborn_bytes = fmin(stubborn_bytes, idle_bytes());
  if (idle_bytes() > fmax(MOST_IDLE_BYTES, stubborn_bytes + MOST_IDLE_BYTES / 2)) {
    pack_arrays();
  }
}

void cm_give_back_idle_memory(void) {
  if (cm_device.backend == NULL) {
    return;
  }
  reachable = fmin(reachable, live_bytes());
  examined = fmin(examined, live_bytes());
  last_collection.live = fmin(last_collection.live, live_bytes());
  shed_idle_memory(MOST_IDLE_BYTES);
}

bool cm_make_room(cm_collector collect) {
  const double before = live_bytes();
  const double wanted = cm_claim_refusal();
  if (wanted < 0) {
    return false;
  }
  // The failed call has dropped its own temporaries by now, so some progress is needed as well.
  for (int round = 0; round <= MINOR_COLLECTIONS_BEFORE_FULL; round++) {
    run_collector(collect, round == MINOR_COLLECTIONS_BEFORE_FULL);
    if (live_bytes() <= wanted && live_bytes() < before) {
      break;
    }
  }
  // A loop under the user's limit comes here often, and would only take the same slabs again.
  if (wanted == 0 || cm_device.memory_limit == 0 || cm_device.has_collected) {
    shed_idle_memory(0);
  }
  return live_bytes() < before;
}
