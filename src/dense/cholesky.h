// Upper Cholesky factors, from the upper triangle of an n x n matrix that is not empty. Both
// decline a triangle that is not finite.
#ifndef CM_CHOLESKY_H
#define CM_CHOLESKY_H

#include "dense/matrix.h"

// Fails with CM_INVALID, and base R's message, unless the matrix is positive definite.
cm_status cm_cholesky(cm_array *a, int64_t n, cm_array **factor);
// As LAPACK's pstrf, with zeros in the rows beyond the rank. `pivot` is n 1-based host positions.
cm_status cm_pivoted_cholesky(cm_array *a, int64_t n, double tolerance, cm_array **factor,
                              int *pivot, int *rank);

#endif
