// The SVD of a well-conditioned square matrix, from the eigenvectors of its Gram matrix.
#ifndef CM_GRAM_SVD_H
#define CM_GRAM_SVD_H

#include "dense/spectral.h"

// `a` is near unit size. Fails with CM_INVALID or CM_DECLINED if it is too ill-conditioned. The
// caller must check the result, as clusters of small values can defeat the method.
cm_status cm_gram_svd(cm_matrix a, cm_spectrum *out);

#endif
