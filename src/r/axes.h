// Subscripts as axes: which elements each one picks along its dimension.
//
// The plain ones are resolved here, as they are most of the calls: an empty subscript, from:to,
// all but the first or the last, positive integers on the device, and short host vectors of
// positive numbers or of one logical for each element. R/array-subscript.R resolves the others, and
// hands over the result.
#ifndef CM_R_AXES_H
#define CM_R_AXES_H

#include "graph/layout.h"
#include "r/api.h"

// `count` elements: a run from the 1-based `from`, or else at `positions`, which may hold NA.
typedef struct {
  int64_t count, from, largest;
  cm_array *positions;
  const double *host_positions; // a copy, once known
  bool distinct;
} cm_subscript;

typedef struct {
  int rank; // 1 for a single subscript, whatever the array's
  cm_subscript *axes;
  cm_axis *steps; // the layout's axes
  cm_layout layout;
} cm_selection;

// `subscripts` is a list of the user's, or if `resolved`, of axes from R. It declines what is not
// plain, and that includes a position out of bounds, unless a single subscript `may_stretch`.
cm_status cm_take_selection(SEXP x, SEXP subscripts, bool resolved, bool may_stretch,
                            cm_selection *out);
// labels[axis], or R's NULL if there are no labels. A null pointer means a failure.
SEXP cm_pick_labels(SEXP labels, cm_subscript *axis);

#endif
