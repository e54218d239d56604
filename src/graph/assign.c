#include "graph/assign.h"

#include "graph/compile.h"
#include "graph/evaluate.h"
#include "graph/expression.h"

// What a patch costs besides its elements, so that tiny patches cannot pile up without end.
#define PATCH_OVERHEAD_BYTES 1024

static cm_status write_at(cm_array *out, const cm_places *places, cm_array *values) {
  const cm_destination to = cm_places_in(out, places);
  return cm_compute_into(values, &to);
}

// An array that grows gets room for this share of its length, so that a loop of appends is linear.
#define GROWTH_DIVISOR 16

static double patch_bytes_after(const cm_array *x, const cm_places *places) {
  const size_t each = cm_type_size(x->type) + (places->positions != NULL ? sizeof(double) : 0);
  return x->patch_bytes + PATCH_OVERHEAD_BYTES + (double)places->length * (double)each;
}

// Old versions keep patches: the elements that were overwritten. Once those add up to the array's
// size, the next assignment copies it instead, which bounds both their memory and the average cost.
static bool can_supersede(const cm_array *x, cm_type type, const cm_places *places,
                          const cm_array *values) {
  return x->kind == CM_STORED && x->type == type && x->readers == 0 && x != values &&
         x != places->positions && patch_bytes_after(x, places) < cm_bytes(x);
}

// R cannot tell us whether the old version is still wanted. So the new one takes over the data,
// and the old one keeps just the overwritten elements, to be rebuilt if it is ever read.
static void hand_over(cm_array *x, cm_array *successor, const cm_places *places,
                      cm_array *overwritten) {
  successor->patch_bytes = patch_bytes_after(x, places);
  cm_take_data(successor, x);
  x->kind = CM_SUPERSEDED;
  x->successor = cm_retain(successor);
  x->map = places->map;
  x->patch_bytes = 0;
  cm_set_input(x, 0, overwritten);
  cm_set_input(x, 1, places->positions);
}

static bool reads(cm_array *expression, const cm_array *x) {
  cm_array *nodes[CM_MAX_SLOTS];
  bool found = false;
  for (int k = cm_list_nodes(expression, nodes); k > 0; k--) {
    found = found || cm_source_of(nodes[k - 1]) == x;
  }
  return found;
}

static cm_array *supersede(cm_array *x, const cm_places *places, cm_array *values) {
  if (reads(values, x) && cm_store(values) == NULL) {
    return NULL;
  }
  cm_array *overwritten = cm_new_stored(x->type, places->length);
  cm_array *out = cm_new_recipe(CM_STORED, x->type, x->length);
  if (overwritten == NULL || out == NULL) {
    return NULL;
  }
  cm_array *const sources[] = {cm_pick(x, places), values};
  const cm_destination to[] = {cm_whole_of(overwritten), cm_places_in(x, places)};
  if (cm_compute_each(sources, to, 2) != CM_OK) {
    return NULL;
  }
  hand_over(x, out, places, overwritten);
  return out;
}

cm_array *cm_assign(cm_array *x, const cm_layout *layout, cm_array *values) {
  cm_places places;
  if (x == NULL || values == NULL || cm_locate(layout, x->length, &places) != CM_OK) {
    return NULL;
  }
  const cm_type type = cm_holding_type((cm_array *[]){x, values}, 2);
  values = cm_recycle(values, places.length);
  if (cm_prepare(values) != CM_OK ||
      (places.positions != NULL && cm_store(places.positions) == NULL)) {
    return NULL;
  }
  if (can_supersede(x, type, &places, values)) {
    return supersede(x, &places, values);
  }
  cm_array *out = cm_copy(cm_cast(x, type));
  return out != NULL && write_at(out, &places, values) == CM_OK ? out : NULL;
}

cm_array *cm_append(cm_array *x, cm_array *values) {
  if (x == NULL || cm_prepare(values) != CM_OK) {
    return NULL;
  }
  const cm_type type = cm_holding_type((cm_array *[]){x, values}, 2);
  const int64_t length = x->length + values->length;
  const cm_places nowhere = {0, cm_identity_map(), NULL};
  const bool in_place = x->spare >= values->length && can_supersede(x, type, &nowhere, values);
  cm_array *out = cm_new_recipe(CM_STORED, type, length);
  cm_array *memory = in_place ? x : cm_new_stored(type, length + length / GROWTH_DIVISOR);
  if (out == NULL || memory == NULL) {
    return NULL;
  }
  cm_array *const sources[] = {values, x};
  cm_destination to[] = {cm_whole_of(memory), cm_whole_of(memory)};
  to[0].map.offset = x->length;
  to[0].length = length;
  if (cm_compute_each(sources, to, in_place ? 1 : 2) != CM_OK) {
    return NULL;
  }
  if (in_place) {
    hand_over(x, out, &nowhere, NULL);
  } else {
    cm_take_data(out, memory);
  }
  return out;
}

cm_status cm_restore(cm_array *x) {
  size_t count = 0;
  cm_array *current = x;
  for (; current->kind == CM_SUPERSEDED; current = current->successor) {
    count++;
  }
  cm_array **versions = cm_scratch(count, sizeof(cm_array *));
  CM_NEED(versions);
  cm_array *out = cm_copy(current);
  CM_NEED(out);
  versions[0] = x;
  for (size_t k = 1; k < count; k++) {
    versions[k] = versions[k - 1]->successor;
  }
  while (count > 0) {
    const cm_array *version = versions[--count];
    cm_array *overwritten = version->inputs[0];
    if (overwritten != NULL) {
      const cm_places places = {overwritten->length, version->map, version->inputs[1]};
      CM_TRY(write_at(out, &places, overwritten));
    }
  }
  // What was appended since becomes spare memory.
  cm_take_data(x, out);
  return CM_OK;
}

cm_array *cm_overwrite(cm_array *x, bool writable, cm_array *values) {
  if (!writable) {
    return cm_copy(cm_cast(values, x->type));
  }
  return cm_compute_over(x, values) == CM_OK ? x : NULL;
}
