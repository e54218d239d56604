#include "graph/array.h"

#include <stdlib.h>

#include "runtime/memory.h"

typedef struct {
  cm_array *array;
  void *scratch;
  void (*clean_up)(void *);
} holding;

static cm_array *newest;
static holding *holdings;
static size_t holding_count, holding_capacity;

static void *host_memory_or_fail(void *memory) {
  if (memory == NULL) {
    cm_no_host_memory();
  }
  return memory;
}

static bool add_holding(holding item) {
  if (cm_may_allocate() != CM_OK) {
    return false;
  }
  if (holding_count == holding_capacity) {
    const size_t capacity = 2 * holding_capacity + 64;
    holding *grown = host_memory_or_fail(realloc(holdings, capacity * sizeof *grown));
    if (grown == NULL) {
      return false;
    }
    holdings = grown;
    holding_capacity = capacity;
  }
  holdings[holding_count++] = item;
  return true;
}

cm_scope cm_open_scope(void) { return holding_count; }

void cm_close_scope(cm_scope scope) {
  while (holding_count > scope) {
    const holding item = holdings[--holding_count];
    cm_release(item.array);
    if (item.clean_up != NULL) {
      item.clean_up(item.scratch);
    }
    free(item.scratch);
  }
}

bool cm_scopes_hold_anything(void) { return holding_count > 0; }

cm_array *cm_hold(cm_array *x) {
  return x != NULL && add_holding((holding){.array = x}) ? cm_retain(x) : NULL;
}

void *cm_scratch(size_t count, size_t size) {
  if (!add_holding((holding){0})) {
    return NULL;
  }
  return holdings[holding_count - 1].scratch = host_memory_or_fail(calloc(count + 1, size));
}

void *cm_resource(size_t size, void (*clean_up)(void *)) {
  void *out = cm_scratch(1, size);
  if (out != NULL) {
    holdings[holding_count - 1].clean_up = clean_up;
  }
  return out;
}

cm_array *cm_new_recipe(cm_array_kind kind, cm_type type, int64_t length) {
  if (length < 0) {
    cm_fail(CM_INVALID, "the result's length is missing, negative or too large");
    return NULL;
  }
  if (!add_holding((holding){0})) {
    return NULL;
  }
  cm_array *x = host_memory_or_fail(malloc(sizeof *x));
  if (x == NULL) {
    return NULL;
  }
  *x = (cm_array){.kind = kind, .type = type, .length = length, .references = 1, .older = newest};
  if (newest != NULL) {
    newest->newer = x;
  }
  newest = x;
  holdings[holding_count - 1].array = x;
  return x;
}

cm_array *cm_new_stored(cm_type type, int64_t length) {
  cm_array *x = cm_new_recipe(CM_STORED, type, length);
  return x != NULL && cm_allocate(cm_bytes(x), &x->data) == CM_OK ? x : NULL;
}

void cm_set_input(cm_array *x, int k, cm_array *input) {
  x->inputs[k] = cm_retain(input);
  if (input != NULL) {
    input->readers++;
  }
}

// Recurses no deeper than one program is long.
static void drop_inputs(cm_array *x) {
  for (int k = 0; k < CM_MAX_OPERANDS; k++) {
    cm_array *input = x->inputs[k];
    if (input != NULL) {
      x->inputs[k] = NULL;
      input->readers--;
      cm_release(input);
    }
  }
}

void cm_take_data(cm_array *x, cm_array *from) {
  cm_array *successor = x->successor;
  x->kind = CM_STORED;
  x->data = from->data;
  x->successor = NULL;
  from->data = NULL;
  drop_inputs(x);
  cm_release(successor);
}

cm_array *cm_retain(cm_array *x) {
  if (x != NULL) {
    x->references++;
  }
  return x;
}

// A chain of successors can be long, so it is followed by a loop.
void cm_release(cm_array *x) {
  while (x != NULL && --x->references == 0) {
    cm_array *successor = x->successor;
    drop_inputs(x);
    cm_deallocate(x->data, cm_bytes(x));
    *(x->newer != NULL ? &x->newer->older : &newest) = x->older;
    if (x->older != NULL) {
      x->older->newer = x->newer;
    }
    free(x);
    x = successor;
  }
}

cm_array *cm_newest_array(void) { return newest; }
