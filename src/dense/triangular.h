// Solves with a triangular matrix.
#ifndef CM_TRIANGULAR_H
#define CM_TRIANGULAR_H

#include "dense/matrix.h"

// The leading order x order triangle of a stored matrix. `upper` names the stored triangle.
typedef struct {
  cm_matrix matrix;
  int64_t order;
  bool upper, unit;
} cm_triangle;

// b <- t^-1 b, where b is stored in the triangle's type.
cm_status cm_substitute(cm_triangle t, cm_array *b);
// b <- b t^-1, likewise.
cm_status cm_substitute_right(cm_triangle t, cm_array *b);
// As base R's backsolve(), on the first t.order rows of `b`.
cm_array *cm_backsolve(cm_triangle t, cm_matrix b);

#endif
