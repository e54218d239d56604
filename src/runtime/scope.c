#include "runtime/scope.h"

#include <stdlib.h>

#include "runtime/memory.h"

typedef struct {
  void *thing;
  void (*release)(void *);
} holding;

static holding *holdings;
static size_t count_held, capacity;

cm_scope cm_open_scope(void) { return count_held; }

void cm_close_scope(cm_scope scope) {
  while (count_held > scope) {
    const holding item = holdings[--count_held];
    item.release(item.thing);
  }
}

bool cm_scopes_hold_anything(void) { return count_held > 0; }

bool cm_own(void *thing, void (*release)(void *)) {
  if (cm_may_allocate() != CM_OK) {
    return false;
  }
  if (count_held == capacity) {
    const size_t larger = 2 * capacity + 64;
    holding *grown = realloc(holdings, larger * sizeof *grown);
    if (grown == NULL) {
      cm_no_host_memory();
      return false;
    }
    holdings = grown;
    capacity = larger;
  }
  holdings[count_held++] = (holding){thing, release};
  return true;
}

void *cm_scratch(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (memory == NULL) {
    cm_no_host_memory();
  } else if (!cm_own(memory, free)) {
    free(memory);
    return NULL;
  }
  return memory;
}

void *cm_resource(size_t size, void (*clean_up)(void *)) {
  void *out = cm_scratch(1, size);
  return out != NULL && cm_own(out, clean_up) ? out : NULL;
}
