// Estimates condition numbers from a factorization, as LAPACK does.
#ifndef CM_CONDITION_H
#define CM_CONDITION_H

#include "core/matrix.h"

// The reciprocal 1-norm condition number of the matrix with these packed LU factors and 1-norm.
cm_status cm_lu_rcond(cm_matrix lu, double norm, double *rcond);

#endif
