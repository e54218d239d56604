// The LU factorization, and linear systems with base R's errors. Matrices are not empty.
#ifndef CM_LU_H
#define CM_LU_H

#include "dense/matrix.h"

typedef struct {
  cm_matrix packed;    // as LAPACK packs L and U
  cm_array *row_order; // the 1-based rows of the matrix that L U equals
  int sign;            // of that permutation
  int first_zero;      // on the diagonal of U, 1-based, or 0
  bool infinity_norm;  // which norm `norm` is, the other being the 1-norm
  double norm;
} cm_lu_factors;

// Declines a matrix that is not finite.
cm_status cm_lu(cm_matrix a, cm_type type, bool infinity_norm, cm_lu_factors *out);
// The reciprocal condition number of a square matrix.
cm_status cm_lu_rcond(const cm_lu_factors *lu, double *rcond);
// Fails if the reciprocal condition number is below a positive `tolerance`. If it `inverts`, `b` is
// the identity.
cm_status cm_solve(cm_matrix a, cm_array *b, bool inverts, double tolerance, cm_array **x);

#endif
