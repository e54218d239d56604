// Singular values and eigenvalues of a matrix that is not empty. All fail if it is not finite.
#ifndef CM_SPECTRAL_H
#define CM_SPECTRAL_H

#include "dense/matrix.h"

// Vectors are columns. A side that was not asked for has no array.
typedef struct {
  cm_array *values;
  cm_matrix left, right;
} cm_spectrum;

// With this many vectors on each side, at most the matrix's extent there. The fast method's result
// is kept if its errors are within `slack` times what rounding explains.
cm_status cm_svd(cm_matrix a, int64_t left_count, int64_t right_count, double slack,
                 cm_spectrum *out);
// From the lower triangle, in decreasing order.
cm_status cm_symmetric_eigen(cm_matrix a, bool vectors, cm_spectrum *out);
// In the layout of the back end's general_eigen.
cm_status cm_general_eigen(cm_matrix a, bool vectors, cm_spectrum *out);

#endif
