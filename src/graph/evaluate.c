#include "graph/evaluate.h"

#include "graph/assign.h"
#include "graph/compile.h"

// Tiles pay off once both sides fill most of one.
#define TILED_TRANSPOSE_FROM 16
// Beyond this length a copy takes longer than its launch, and programs move memory faster.
#define LONGEST_MOVE 65536
// Moves that spare each other a launch pay for longer.
#define LONGEST_SHARED_MOVE 262144
// How many times dearer a byte is if a view reads it out of order.
#define SCATTERED_READ_COST 4

cm_destination cm_whole_of(const cm_array *stored) {
  return (cm_destination){.data = stored->data,
                          .length = stored->length,
                          .type = stored->type,
                          .map = cm_identity_map()};
}

cm_array *cm_transposed_source(const cm_array *x, int64_t rows, int64_t cols) {
  const cm_index_map transposing = {0, {{1, rows, cols}, {rows, 0, 1}}};
  const bool matches = x->kind == CM_VIEW && x->inputs[0] != NULL &&
                       x->inputs[0]->length == x->length && x->length == rows * cols &&
                       memcmp(&x->map, &transposing, sizeof transposing) == 0;
  return matches ? x->inputs[0] : NULL;
}

static bool as_move(const cm_array *x, const cm_destination *to, int64_t longest, cm_move *out) {
  const cm_array *source = x->kind == CM_VIEW ? x->inputs[0] : x;
  if (x->kind == CM_OPERATION || source == NULL || x->length > longest) {
    return false;
  }
  const cm_index_map map = x->kind == CM_VIEW ? x->map : cm_identity_map();
  *out = (cm_move){x->length, source->data, source->type, map, x->value, *to};
  return true;
}

static cm_status run_program(cm_array *x, const cm_destination *to) {
  cm_program program;
  cm_compile(x, &program);
  return cm_backend_in_order()->store(&program, to);
}

static cm_status run_each(cm_array *const *arrays, const cm_destination *to, int count) {
  cm_move moves[CM_MOST_MOVES];
  int waiting = 0;
  for (int k = 0; k < count; k++) {
    if (arrays[k]->length == 0) {
      continue;
    }
    cm_device.counters.fused_passes += 1;
    const bool is_move =
        as_move(arrays[k], &to[k], count > 1 ? LONGEST_SHARED_MOVE : LONGEST_MOVE, &moves[waiting]);
    waiting += is_move;
    if (waiting == CM_MOST_MOVES || (waiting > 0 && !is_move)) {
      CM_TRY(cm_issue_moves(moves, waiting));
      waiting = 0;
    }
    CM_TRY(is_move ? CM_OK : run_program(arrays[k], &to[k]));
  }
  return waiting > 0 ? cm_issue_moves(moves, waiting) : CM_OK;
}

static cm_status run(cm_array *x, const cm_destination *to) { return run_each(&x, to, 1); }

static cm_status fill(cm_array *out, cm_array *x) {
  const int64_t rows = x->map.terms[0].modulus;
  const int64_t cols = x->map.terms[0].stride;
  if (rows >= TILED_TRANSPOSE_FROM && cols >= TILED_TRANSPOSE_FROM &&
      cm_transposed_source(x, rows, cols) != NULL) {
    const cm_block source = {x->inputs[0]->data, cols, rows};
    return cm_backend_in_order()->transpose(x->type, source, out->data);
  }
  const cm_destination to = cm_whole_of(out);
  return run(x, &to);
}

// A stored operand that only `x` can reach and reads element for element, so `x` can overwrite it.
static cm_array *find_donor(const cm_array *x, size_t element_size) {
  const int count = x->op == CM_OP_LOOKUP ? 1 : CM_MAX_OPERANDS;
  for (int k = 0; x->kind == CM_OPERATION && k < count; k++) {
    cm_array *input = x->inputs[k];
    if (input != NULL && input->references == 1) {
      cm_array *donor = input->kind == CM_STORED ? input : find_donor(input, element_size);
      if (donor != NULL && cm_type_size(donor->type) == element_size) {
        return donor;
      }
    }
  }
  return NULL;
}

static cm_status materialise(cm_array *x) {
  const cm_scope scope = cm_open_scope();
  cm_status status = CM_OK;
  cm_array *out = find_donor(x, cm_type_size(x->type));
  if (out != NULL) {
    cm_destination to = cm_whole_of(out);
    to.type = x->type;
    status = run(x, &to);
  } else {
    out = cm_new_stored(x->type, x->length);
    status = out != NULL ? fill(out, x) : cm_last_failure()->status;
  }
  if (status == CM_OK) {
    cm_mark_computed(x);
    cm_take_data(x, out);
  }
  cm_close_scope(scope);
  return status;
}

// Whether computing `x` again costs about as much as reading it would.
static bool is_light(cm_array *x) {
  cm_array *nodes[CM_MAX_SLOTS];
  double bytes_read = 0;
  for (int n = cm_list_nodes(x, nodes) - 1; n >= 0; n--) {
    const cm_array *node = nodes[n], *source = node->inputs[0];
    if (node->kind == CM_OPERATION) {
      bytes_read += cm_is_called(node->op) || node->op == CM_OP_LOOKUP ? INFINITY : 0;
    } else if (node->kind == CM_VIEW && !cm_map_is_contiguous(&node->map)) {
      bytes_read += source != NULL ? SCATTERED_READ_COST * cm_bytes(source) : 0;
    } else {
      bytes_read += cm_bytes(node);
    }
  }
  return bytes_read < 2 * cm_bytes(x);
}

// A light expression gets one more pass before it is stored, as most are then done with.
static cm_array *first_repeat(cm_array *const *nodes, int count) {
  for (int n = 0; n < count; n++) {
    cm_array *x = nodes[n];
    if (x->kind == CM_OPERATION && (x->passes > 1 || (x->passes == 1 && !is_light(x)))) {
      return x;
    }
  }
  return NULL;
}

static cm_array *first_unready_source(cm_array *const *nodes, int count) {
  for (int n = 0; n < count; n++) {
    cm_array *x = cm_source_of(nodes[n]);
    if (x != NULL && !cm_is_readable(x)) {
      return x;
    }
  }
  return NULL;
}

cm_array *cm_unready_source(cm_array *x) {
  cm_array *nodes[CM_MAX_SLOTS];
  return first_unready_source(nodes, cm_list_nodes(x, nodes));
}

cm_status cm_prepare(cm_array *x) {
  CM_NEED(x);
  while (x->kind != CM_STORED) {
    cm_array *nodes[CM_MAX_SLOTS];
    const int count = cm_list_nodes(x, nodes);
    cm_array *source = first_unready_source(nodes, count);
    if (source != NULL) {
      CM_TRY(source->kind == CM_DEFERRED ? source->deferred->compute(source) : cm_restore(source));
      continue;
    }
    cm_array *repeat = first_repeat(nodes, count);
    const cm_status status = repeat != NULL ? materialise(repeat) : CM_OK;
    if (repeat == NULL || status != CM_OK) {
      // Keeping a result only saves work, so a lack of memory is no failure here.
      return status == CM_OUT_OF_MEMORY ? CM_OK : status;
    }
  }
  return CM_OK;
}

void cm_mark_computed(cm_array *x) {
  cm_array *operations[CM_MAX_SLOTS];
  for (int n = x != NULL && x->kind == CM_OPERATION ? cm_list_operations(x, operations) : 0; n > 0;
       n--) {
    operations[n - 1]->passes += operations[n - 1]->passes < 2;
  }
}

cm_array *cm_store(cm_array *x) {
  if (cm_prepare(x) != CM_OK) {
    return NULL;
  }
  return x->kind == CM_STORED || materialise(x) == CM_OK ? x : NULL;
}

cm_array *cm_copy(cm_array *x) {
  cm_array *out = cm_prepare(x) == CM_OK ? cm_new_stored(x->type, x->length) : NULL;
  if (out == NULL || fill(out, x) != CM_OK) {
    return NULL;
  }
  cm_mark_computed(x);
  return out;
}

cm_status cm_compute_each(cm_array *const *arrays, const cm_destination *to, int count) {
  for (int k = 0; k < count; k++) {
    CM_TRY(cm_prepare(arrays[k]));
  }
  CM_TRY(run_each(arrays, to, count));
  for (int k = 0; k < count; k++) {
    cm_mark_computed(arrays[k]);
  }
  return CM_OK;
}

cm_status cm_compute_into(cm_array *x, const cm_destination *to) {
  return cm_compute_each(&x, to, 1);
}

cm_status cm_compute_over(const cm_array *stored, cm_array *x) {
  const cm_destination to = cm_whole_of(stored);
  return cm_compute_into(x, &to);
}

// The memory that would go if `x` were stored.
static double bytes_held_by(const cm_array *x) {
  double bytes = 0;
  for (int k = 0; cm_is_readable(x) && k < CM_MAX_OPERANDS; k++) {
    const cm_array *input = x->inputs[k];
    if (input != NULL && input->references == 1) {
      bytes += input->kind == CM_STORED ? cm_allocated_bytes(input) : bytes_held_by(input);
    }
  }
  return bytes;
}

// With no room for a narrow result, it goes into a wider operand, which frees the others.
static cm_status settle_in_wider_donor(cm_array *x) {
  cm_array *donor = cm_retain(find_donor(x, sizeof(double)));
  if (donor == NULL) {
    return CM_OUT_OF_MEMORY;
  }
  const cm_destination to = cm_whole_of(donor);
  const cm_status status = run(x, &to);
  if (status == CM_OK) {
    cm_become_copy_of(x, donor);
  }
  cm_release(donor);
  return status == CM_OK ? materialise(x) : status;
}

bool cm_settle_expressions(void) {
  const double before = cm_device.counters.bytes_live;
  for (cm_array *x = cm_newest_array(); x != NULL; x = x->older) {
    const bool gains = x->kind != CM_STORED && bytes_held_by(x) > cm_bytes(x);
    if (gains && cm_unready_source(x) == NULL && materialise(x) == CM_OUT_OF_MEMORY) {
      settle_in_wider_donor(x);
    }
  }
  return cm_device.counters.bytes_live < before;
}
