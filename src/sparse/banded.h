// Banded matrices. Their product waits until it is needed, so that an addition can join its pass.
#ifndef CM_BANDED_H
#define CM_BANDED_H

#include "dense/matrix.h"

// See cm_bands.
typedef struct {
  int64_t rows, cols;
  cm_array *offsets, *diagonals;
} cm_banded;

cm_status cm_store_banded(cm_banded *a, cm_type type);
// Of a stored matrix.
cm_bands cm_bands_of(cm_banded a);
// To the last bit, for a square matrix with at least one diagonal.
cm_status cm_is_symmetric(cm_banded a, bool *out);

cm_array *cm_banded_multiply(cm_banded a, cm_matrix x);

// Solves with the n x 3 matrix of the diagonals at -1, 0 and 1, for n >= 3. The caller must check
// the result, which is arbitrary if the matrix is singular.
cm_array *cm_solve_tridiagonal(cm_array *diagonals, cm_matrix b);

#endif
