// Matrix products. The callers have checked that the shapes conform.
#ifndef CM_PRODUCT_H
#define CM_PRODUCT_H

#include "dense/matrix.h"

cm_array *cm_product(cm_matrix a, cm_matrix b);
// a' a
cm_array *cm_gram(cm_matrix a);
// The Frobenius norm of `square` less the identity.
cm_status cm_distance_from_identity(cm_array *square, int64_t n, double *out);
// c <- alpha a b + beta c, where c is stored and is neither operand.
cm_status cm_multiply_into(double alpha, cm_matrix a, cm_matrix b, double beta, cm_array *c);
// c <- a' a + beta c, where both are stored in one type and `a` is not empty.
cm_status cm_gram_into(cm_matrix a, double beta, cm_array *c);

#endif
