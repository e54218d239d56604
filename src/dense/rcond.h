// Estimates condition numbers from a factorization, as LAPACK does.
#ifndef CM_RCOND_H
#define CM_RCOND_H

#include "dense/triangular.h"

// The reciprocal 1-norm condition number of a product of `count` triangles whose 1-norm is `norm`.
// If `transposed`, both refer to the transpose of that product.
cm_status cm_estimate_rcond(const cm_triangle *factors, int count, bool transposed, double norm,
                            double *rcond);
// As base R's rcond(triangular = TRUE), for the upper triangle of an n x n matrix.
cm_status cm_triangle_rcond(cm_array *a, int64_t n, bool infinity_norm, double *rcond);

#endif
