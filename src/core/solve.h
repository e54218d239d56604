// Linear systems and the Cholesky factor, with base R's errors. Matrices are n x n and not empty.
// Both fail with CM_NOT_FINITE rather than give the libraries' varying answers for such input.
#ifndef CM_SOLVE_H
#define CM_SOLVE_H

#include "core/array.h"

// Fails if the reciprocal condition number is below a positive `tolerance`.
cm_array *cm_solve(cm_array *a, int64_t n, cm_array *b, double tolerance);
// The upper factor, from the upper triangle.
cm_array *cm_cholesky(cm_array *a, int64_t n);

#endif
