// Computes arrays, and decides which results are worth keeping.
#ifndef CM_EVALUATE_H
#define CM_EVALUATE_H

#include "graph/array.h"

// Makes `x` stored, and returns it.
cm_array *cm_store(cm_array *x);
// A stored copy that the caller may write.
cm_array *cm_copy(cm_array *x);
// Runs `x` as one fused pass into memory that it does not read, except element for element.
cm_status cm_compute_into(cm_array *x, const cm_destination *to);
// The same for several, which short copies do in one launch. One may overwrite what an earlier one
// reads only element for element: its element i, where that read its own element i.
cm_status cm_compute_each(cm_array *const *arrays, const cm_destination *to, int count);
cm_destination cm_whole_of(const cm_array *stored);
// The same pass, into the whole of `stored`.
cm_status cm_compute_over(const cm_array *stored, cm_array *x);

// A superseded or deferred array that a pass over `x` would read, or NULL.
cm_array *cm_unready_source(cm_array *x);
// Call before a pass over `x`. Stores those arrays, and the parts of `x` that earlier passes have
// computed often enough.
cm_status cm_prepare(cm_array *x);
// Call after the last of the passes that make up one use of `x`.
void cm_mark_computed(cm_array *x);

// Computes the expressions that alone keep more memory alive than they would take. Returns whether
// it freed any.
bool cm_settle_expressions(void);

// If `x` is a view that transposes a stored cols x rows matrix, returns that matrix.
cm_array *cm_transposed_source(const cm_array *x, int64_t rows, int64_t cols);

#endif
