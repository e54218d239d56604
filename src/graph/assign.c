#include "graph/assign.h"

#include "graph/evaluate.h"
#include "graph/expression.h"

// What a patch costs besides its elements, so that tiny patches cannot pile up without end.
#define PATCH_OVERHEAD_BYTES 1024

static cm_status write_at(cm_array *out, const cm_places *places, cm_array *values) {
  const cm_destination to = cm_places_in(out, places);
  return cm_compute_into(values, &to);
}

static double patch_bytes_after(const cm_array *x, const cm_places *places) {
  const size_t each = cm_type_size(x->type) + (places->positions != NULL ? sizeof(double) : 0);
  return x->patch_bytes + PATCH_OVERHEAD_BYTES + (double)places->length * (double)each;
}

// R cannot tell us whether the old version is still wanted. So the new one takes over the data,
// and the old one keeps just the overwritten elements, to be rebuilt if it is ever read.
static cm_array *supersede(cm_array *x, const cm_places *places, cm_array *values) {
  cm_array *overwritten = cm_copy(cm_pick(x, places));
  cm_array *out = overwritten != NULL ? cm_new_recipe(CM_STORED, x->type, x->length) : NULL;
  if (out == NULL || write_at(x, places, values) != CM_OK) {
    return NULL;
  }
  out->patch_bytes = patch_bytes_after(x, places);
  cm_take_data(out, x);
  x->kind = CM_SUPERSEDED;
  x->successor = cm_retain(out);
  x->map = places->map;
  x->patch_bytes = 0;
  cm_set_input(x, 0, overwritten);
  cm_set_input(x, 1, places->positions);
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
  // Patches may add up to the array's size. Then one copy is paid for by the copies it saved.
  if (x->kind == CM_STORED && x->type == type && x->readers == 0 && x != values &&
      x != places.positions && patch_bytes_after(x, &places) < cm_bytes(x)) {
    return supersede(x, &places, values);
  }
  cm_array *out = cm_copy(cm_cast(x, type));
  return out != NULL && write_at(out, &places, values) == CM_OK ? out : NULL;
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
    const cm_places places = {version->inputs[0]->length, version->map, version->inputs[1]};
    CM_TRY(write_at(out, &places, version->inputs[0]));
  }
  cm_take_data(x, out);
  return CM_OK;
}

cm_array *cm_overwrite(cm_array *x, bool writable, cm_array *values) {
  if (!writable) {
    return cm_copy(cm_cast(values, x->type));
  }
  return cm_compute_over(x, values) == CM_OK ? x : NULL;
}
