#include "graph/array.h"

#include <stdlib.h>

#include "runtime/memory.h"

static cm_array *newest;

static void release_held(void *x) { cm_release(x); }

cm_array *cm_hold(cm_array *x) {
  return x != NULL && cm_own(x, release_held) ? cm_retain(x) : NULL;
}

cm_array *cm_new_recipe(cm_array_kind kind, cm_type type, int64_t length) {
  if (length < 0) {
    cm_fail(CM_INVALID, "the result's length is missing, negative or too large");
    return NULL;
  }
  cm_array *x = malloc(sizeof *x);
  if (x == NULL) {
    cm_no_host_memory();
    return NULL;
  }
  if (!cm_own(x, release_held)) {
    free(x);
    return NULL;
  }
  *x = (cm_array){.kind = kind, .type = type, .length = length, .references = 1, .older = newest};
  if (newest != NULL) {
    newest->newer = x;
  }
  newest = x;
  return x;
}

cm_array *cm_new_stored(cm_type type, int64_t length) {
  cm_array *x = cm_new_recipe(CM_STORED, type, length);
  return x != NULL && cm_allocate(cm_bytes(x), &x->data) == CM_OK ? x : NULL;
}

// An expression may be garbage that R has yet to collect, so it lets its inputs be superseded.
// cm_prepare() restores them if it is ever computed.
static bool needs_stored_inputs(const cm_array *x) { return !cm_is_readable(x); }

void cm_set_input(cm_array *x, int k, cm_array *input) {
  x->inputs[k] = cm_retain(input);
  if (input != NULL) {
    input->readers += needs_stored_inputs(x);
  }
}

// Recurses no deeper than one program is long.
static void drop_inputs(cm_array *x) {
  for (int k = 0; k < CM_MAX_OPERANDS; k++) {
    cm_array *input = x->inputs[k];
    if (input != NULL) {
      x->inputs[k] = NULL;
      input->readers -= needs_stored_inputs(x);
      cm_release(input);
    }
  }
}

void cm_take_data(cm_array *x, cm_array *from) {
  cm_array *successor = x->successor;
  x->data = from->data;
  x->spare = from->length + from->spare - x->length;
  x->successor = NULL;
  from->data = NULL;
  from->spare = 0;
  drop_inputs(x);
  x->kind = CM_STORED;
  cm_release(successor);
}

void cm_become_copy_of(cm_array *operation, cm_array *source) {
  drop_inputs(operation);
  operation->op = CM_OP_COPY;
  cm_set_input(operation, 0, source);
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
    cm_deallocate(x->data, cm_allocated_bytes(x));
    *(x->newer != NULL ? &x->newer->older : &newest) = x->older;
    if (x->older != NULL) {
      x->older->newer = x->newer;
    }
    free(x);
    x = successor;
  }
}

cm_array *cm_newest_array(void) { return newest; }
