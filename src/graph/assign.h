// Replaces elements, with or without changing the array that holds them.
#ifndef CM_ASSIGN_H
#define CM_ASSIGN_H

#include "graph/layout.h"

// `x` with `values`, recycled, at the layout's places, in the common type of the two. Places must
// be distinct unless the values are all equal. `x` keeps its own values.
cm_array *cm_assign(cm_array *x, const cm_layout *layout, cm_array *values);
// `x` followed by `values`, in the common type of the two. `x` keeps its own values.
cm_array *cm_append(cm_array *x, cm_array *values);
// Gives a superseded array data of its own again.
cm_status cm_restore(cm_array *x);

// An in-place write may reuse the memory of `x` only if its caller holds the sole reference.
// Ask before building expressions on `x`.
static inline bool cm_is_writable(const cm_array *x) {
  return x->references == 1 && x->kind == CM_STORED;
}

// Returns the array that holds `values` in the type of `x`, which is `x` itself if `writable`.
cm_array *cm_overwrite(cm_array *x, bool writable, cm_array *values);

#endif
