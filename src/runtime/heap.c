// Each slab is tiled by extents, which are blocks in use or vacant space. Vacant neighbours merge.
#include "runtime/heap.h"

#include <stdlib.h>

#include "runtime/device.h"

#define ALIGNMENT ((size_t)256)
// The driver maps memory in pages of this size.
#define PAGE_BYTES ((size_t)2 << 20)
// Blocks up to this size share slabs of at most this size. A larger one has a slab to itself, so
// that no small block can keep a huge slab from going back.
#define SHARED_BYTES ((size_t)128 << 20)
// How much larger than its block such a slab may be, when it is used again.
#define MOST_SLACK ((size_t)32 << 20)
// Smaller blocks need a new slab too seldom for its time to matter.
#define FORESEEN_FROM_BYTES ((size_t)16 << 20)
// A slab is sparsely used if a page of it is vacant, and one byte in this many.
#define SPARSE_FROM_ONE_IN 64

// Vacant extents are listed by size, with four bins to each doubling.
#define BIN_COUNT 256
#define MOST_TRIES_IN_BIN 32
// Blocks in use are listed by a hash of their address.
#define BUCKET_BITS 16

typedef struct slab slab;
typedef struct extent extent;

struct slab {
  size_t bytes, used;
  bool closed, has_served;
  extent *first;
  slab *next;
};

struct extent {
  char *data;
  size_t bytes;
  bool vacant;
  slab *slab;
  extent *before, *after; // its neighbours in the slab
  extent *next, **link;   // in its bin or bucket; `link` is what points to it, or NULL
};

static slab *slabs;
static extent *bins[BIN_COUNT];
static extent *buckets[1 << BUCKET_BITS];
static double vacant_bytes, ceiling = INFINITY;
// The size of the latest large block that needed a new slab, and whether it was also that of the
// one before.
static size_t latest_bytes;
static bool is_repeating;

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

static extent **bin_of(size_t bytes) {
  const int doublings = 63 - __builtin_clzll(bytes | ALIGNMENT);
  return &bins[4 * (size_t)doublings + (bytes >> (doublings - 2) & 3)];
}

static extent **bucket_of(const void *data) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
  return &buckets[(uintptr_t)data / ALIGNMENT * golden_ratio >> (64 - BUCKET_BITS)];
}

static void enlist(extent *e) {
  if (e->vacant && e->slab->closed) {
    return;
  }
  e->link = e->vacant ? bin_of(e->bytes) : bucket_of(e->data);
  e->next = *e->link;
  if (e->next != NULL) {
    e->next->link = &e->next;
  }
  *e->link = e;
}

static void unlist(extent *e) {
  if (e->link == NULL) {
    return;
  }
  *e->link = e->next;
  if (e->next != NULL) {
    e->next->link = e->link;
  }
  e->link = NULL;
}

static extent *block_at(const void *data) {
  extent *e = *bucket_of(data);
  while (e->data != data) {
    e = e->next;
  }
  return e;
}

static extent *find_vacancy(size_t bytes) {
  const size_t most = bytes <= SHARED_BYTES ? SHARED_BYTES : bytes + MOST_SLACK;
  for (extent **bin = bin_of(bytes), **last = bin_of(most); bin <= last; bin++) {
    extent *e = *bin;
    for (int tries = 0; e != NULL && tries < MOST_TRIES_IN_BIN; tries++, e = e->next) {
      if (e->bytes >= bytes && e->bytes <= most) {
        return e;
      }
    }
  }
  return NULL;
}

static void give_back(slab **link) {
  slab *s = *link;
  *link = s->next;
  is_repeating = false;
  unlist(s->first);
  cm_backend_in_order()->release(s->first->data);
  cm_device.counters.bytes_held -= (double)s->bytes;
  vacant_bytes -= (double)s->bytes;
  free(s->first);
  free(s);
}

void cm_trim_heap(double most) {
  for (slab **link = &slabs; *link != NULL && cm_device.counters.bytes_held > most;) {
    if ((*link)->used == 0) {
      give_back(link);
    } else {
      link = &(*link)->next;
    }
  }
}

static cm_status add_slab(size_t bytes) {
  slab *s = malloc(sizeof *s);
  extent *whole = malloc(sizeof *whole);
  void *data = NULL;
  const bool described = s != NULL && whole != NULL;
  const cm_status status =
      described ? cm_device.backend->allocate(bytes, &data) : cm_no_host_memory();
  if (!described || status != CM_OK) {
    free(s);
    free(whole);
    return status;
  }
  *s = (slab){.bytes = bytes, .first = whole, .next = slabs};
  *whole = (extent){.data = data, .bytes = bytes, .vacant = true, .slab = s};
  slabs = s;
  enlist(whole);
  cm_device.counters.bytes_held += (double)bytes;
  vacant_bytes += (double)bytes;
  return CM_OK;
}

// Programs repeat their sizes, so a slab fits a whole number of the blocks that it was made for.
static size_t slab_bytes_for(size_t bytes) {
  const size_t count = bytes < SHARED_BYTES ? SHARED_BYTES / bytes : 1;
  return round_up(count * bytes, PAGE_BYTES);
}

static cm_status grow(size_t bytes) {
  if (cm_device.exact_blocks) {
    return add_slab(bytes);
  }
  const size_t preferred = slab_bytes_for(bytes);
  cm_trim_heap(ceiling - (double)preferred);
  const cm_status status = add_slab(preferred);
  if (status != CM_OUT_OF_MEMORY) {
    return status;
  }
  cm_trim_heap(0);
  return add_slab(round_up(bytes, PAGE_BYTES));
}

// Makes all but the first `bytes` of a vacant extent into another one.
static cm_status split(extent *e, size_t bytes) {
  extent *rest = malloc(sizeof *rest);
  if (rest == NULL) {
    return cm_no_host_memory();
  }
  *rest = (extent){e->data + bytes, e->bytes - bytes, true, e->slab, e, e->after, NULL, NULL};
  if (e->after != NULL) {
    e->after->before = rest;
  }
  e->after = rest;
  e->bytes = bytes;
  enlist(rest);
  return CM_OK;
}

cm_status cm_take_block(size_t bytes, void **data) {
  *data = NULL;
  bytes = cm_device.exact_blocks ? bytes : round_up(bytes, ALIGNMENT);
  extent *e = find_vacancy(bytes);
  if (e == NULL) {
    CM_TRY(grow(bytes));
    e = slabs->first;
  }
  CM_TRY(e->bytes > bytes ? split(e, bytes) : CM_OK);
  if (!e->slab->has_served && bytes >= FORESEEN_FROM_BYTES) {
    is_repeating = bytes == latest_bytes;
    latest_bytes = bytes;
  }
  e->slab->has_served = true;
  if (e->slab->bytes > SHARED_BYTES && e->after != NULL) {
    // The slack of a slab that is not shared serves no other block.
    unlist(e->after);
  }
  unlist(e);
  e->vacant = false;
  enlist(e);
  e->slab->used += bytes;
  vacant_bytes -= (double)bytes;
  *data = e->data;
  return CM_OK;
}

void cm_grow_heap_ahead(void) {
  const bool has_room =
      cm_device.counters.bytes_held + (double)(latest_bytes + SHARED_BYTES) <= ceiling;
  if (is_repeating && has_room && !cm_device.exact_blocks && find_vacancy(latest_bytes) == NULL) {
    // A failure costs nothing, as no one has asked for this memory yet.
    is_repeating = false;
    add_slab(slab_bytes_for(latest_bytes));
  }
}

static void absorb_following(extent *e) {
  extent *following = e->after;
  unlist(e);
  unlist(following);
  e->bytes += following->bytes;
  e->after = following->after;
  if (e->after != NULL) {
    e->after->before = e;
  }
  free(following);
}

static slab **link_to(const slab *s) {
  slab **link = &slabs;
  while (*link != s) {
    link = &(*link)->next;
  }
  return link;
}

void cm_release_block(void *data) {
  if (data == NULL) {
    return;
  }
  extent *e = block_at(data);
  slab *s = e->slab;
  s->used -= e->bytes;
  vacant_bytes += (double)e->bytes;
  unlist(e);
  e->vacant = true;
  if (e->after != NULL && e->after->vacant) {
    absorb_following(e);
  }
  if (e->before != NULL && e->before->vacant) {
    e = e->before;
    absorb_following(e);
  }
  enlist(e);
  if (s->used == 0 && (s->closed || cm_device.exact_blocks)) {
    give_back(link_to(s));
  }
}

double cm_vacant_bytes(void) { return vacant_bytes; }

void cm_set_heap_ceiling(double bytes) { ceiling = bytes; }

static void set_closed(slab *s, bool closed) {
  s->closed = closed;
  for (extent *e = s->first; e != NULL && s->bytes <= SHARED_BYTES; e = e->after) {
    unlist(e);
    enlist(e);
  }
}

void cm_close_sparse_slabs(void) {
  for (slab *s = slabs; s != NULL; s = s->next) {
    const size_t unused = s->bytes - s->used;
    if (s->used > 0 && unused >= PAGE_BYTES && unused >= s->bytes / SPARSE_FROM_ONE_IN) {
      set_closed(s, true);
    }
  }
}

bool cm_is_stranded(const void *data) { return block_at(data)->slab->closed; }

void cm_reopen_slabs(void) {
  for (slab *s = slabs; s != NULL; s = s->next) {
    if (s->closed) {
      set_closed(s, false);
    }
  }
}
