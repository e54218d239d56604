// QR by Householder reflections, in the layout of base R's qr(), which is LINPACK's.
#ifndef CM_HOUSEHOLDER_H
#define CM_HOUSEHOLDER_H

#include "dense/matrix.h"

// Reflector j is I - u u' / u[j], where u is zero above row j, heads[j] there, and column j of
// `packed` below. A head of zero stands for no reflection. R is the upper triangle of `packed`.
typedef struct {
  cm_matrix packed;
  cm_array *heads; // the last row has none
} cm_reflectors;

// Of a matrix that is not empty, without pivoting. Fails if it is not finite.
cm_status cm_householder(cm_matrix a, cm_type type, cm_reflectors *out);
// y <- Q y or Q' y, where y is stored in the reflectors' type.
cm_status cm_apply_q(cm_reflectors q, bool transposed, cm_array *y);

#endif
