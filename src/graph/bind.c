#include "graph/bind.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"

cm_array *cm_bind(cm_array *const *parts, const int64_t *widths, int count, int64_t extent,
                  bool as_rows) {
  int64_t total = 0;
  for (int k = 0; k < count; k++) {
    total += widths[k];
  }
  cm_array *out = cm_new_stored(cm_holding_type(parts, count), total * extent);
  cm_array **filled = cm_scratch((size_t)count, sizeof(cm_array *));
  cm_destination *to = cm_scratch((size_t)count, sizeof *to);
  if (out == NULL || filled == NULL || to == NULL) {
    return NULL;
  }
  int64_t done = 0;
  for (int k = 0; k < count; done += widths[k++]) {
    const int64_t length = widths[k] * extent;
    const cm_axis columns[] = {{extent, 1, NULL}, {widths[k], extent, NULL}};
    const cm_axis rows[] = {{widths[k], 1, NULL}, {extent, total, NULL}};
    const cm_layout layout = {as_rows ? done : done * extent, length, 2, as_rows ? rows : columns};
    cm_places places;
    filled[k] = cm_recycle(parts[k], length);
    if (filled[k] == NULL || cm_locate(&layout, out->length, &places) != CM_OK) {
      return NULL;
    }
    to[k] = cm_places_in(out, &places);
  }
  return cm_compute_each(filled, to, count) == CM_OK ? out : NULL;
}
