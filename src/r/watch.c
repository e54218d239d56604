// A small block is compared with a copy, and so are the two ends of a large one. The whole pages
// between those ends are made read-only. A write to them then faults, and the handler notes that,
// makes them writable and lets the write go ahead. Every other fault goes to the previous handler.
#include "r/watch.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Below this, a comparison takes about as long as a call into the engine.
#define PROTECTED_FROM_BYTES ((size_t)128 << 10)
// Each splits a mapping in three, and Linux allows a process about 65,000 mappings.
#define MOST_REGIONS 4096

// These are static, so that the handler can read them from any thread at any time.
typedef struct {
  char *_Atomic start; // NULL if the slot is free
  size_t bytes;
  atomic_bool written;
} region;

static region regions[MOST_REGIONS];
static struct sigaction previous_action;

struct cm_watch {
  const char *data;
  size_t bytes, head_bytes, tail_bytes;
  region *middle; // NULL if the head is the whole
  char copy[];    // of the head, and then the tail
};

static void on_fault(int signal, siginfo_t *info, void *context) {
  for (region *r = regions; r < regions + MOST_REGIONS; r++) {
    char *start = r->start;
    if (start != NULL && (uintptr_t)info->si_addr - (uintptr_t)start < r->bytes &&
        mprotect(start, r->bytes, PROT_READ | PROT_WRITE) == 0) {
      r->written = true;
      return;
    }
  }
  if (previous_action.sa_flags & SA_SIGINFO) {
    previous_action.sa_sigaction(signal, info, context);
  } else {
    // The instruction runs again, and meets that handler.
    sigaction(signal, &previous_action, NULL);
  }
}

// R reports an overflow of its stack from a handler that runs on a spare one, so ours must too.
static bool install_handler(void) {
  static bool installed;
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  installed = installed || sigaction(SIGSEGV, &action, &previous_action) == 0;
  return installed;
}

static region *protect(char *start, size_t bytes) {
  region *r = regions;
  while (r < regions + MOST_REGIONS && r->start != NULL) {
    r++;
  }
  if (r == regions + MOST_REGIONS || !install_handler()) {
    return NULL;
  }
  r->bytes = bytes;
  r->written = false;
  r->start = start;
  if (mprotect(start, bytes, PROT_READ) != 0) {
    r->written = true;
  }
  return r;
}

static void unprotect(region *r) {
  if (r != NULL) {
    mprotect(r->start, r->bytes, PROT_READ | PROT_WRITE);
    r->start = NULL;
  }
}

static const char *tail_of(const cm_watch *watch) {
  return watch->data + watch->bytes - watch->tail_bytes;
}

cm_watch *cm_start_watch(void *data, size_t bytes) {
  const size_t page = (size_t)getpagesize();
  const size_t before = page - (uintptr_t)data % page, after = ((uintptr_t)data + bytes) % page;
  const bool large = bytes >= PROTECTED_FROM_BYTES + 2 * page;
  region *middle = large ? protect((char *)data + before, bytes - before - after) : NULL;
  const size_t head = middle != NULL ? before : bytes, tail = middle != NULL ? after : 0;
  cm_watch *watch = malloc(sizeof *watch + head + tail);
  if (watch == NULL) {
    unprotect(middle);
    return NULL;
  }
  *watch = (cm_watch){data, bytes, head, tail, middle};
  memcpy(watch->copy, data, head);
  memcpy(watch->copy + head, tail_of(watch), tail);
  return watch;
}

bool cm_was_written(const cm_watch *watch) {
  return watch == NULL || (watch->middle != NULL && watch->middle->written) ||
         memcmp(watch->copy, watch->data, watch->head_bytes) != 0 ||
         memcmp(watch->copy + watch->head_bytes, tail_of(watch), watch->tail_bytes) != 0;
}

void cm_end_watch(cm_watch *watch) {
  if (watch != NULL) {
    unprotect(watch->middle);
    free(watch);
  }
}
