// Sparse matrices as the libraries need them. R composes everything else from dense arrays.
#ifndef CM_SPARSE_H
#define CM_SPARSE_H

#include "dense/matrix.h"

// See cm_csr.
typedef struct {
  int64_t rows, cols;
  cm_array *starts, *columns, *values;
  int longest_row;
} cm_sparse;

// Stores the parts, with the values in `type`.
cm_status cm_store_sparse(cm_sparse *a, cm_type type);
// Of a stored matrix.
cm_csr cm_csr_of(cm_sparse a);

cm_array *cm_sparse_multiply(cm_sparse a, cm_matrix x);
// For a product that has entries. May decline.
cm_status cm_sparse_product(cm_sparse a, cm_sparse b, cm_sparse *out);
// The values of both factors. Every diagonal entry must be stored. A zero pivot stays on the
// diagonal, and spoils the rows after it.
cm_array *cm_incomplete_lu(cm_sparse a);

// A solver for the triangle, whose diagonal has no zero, that lasts as long as the current scope.
cm_sparse_triangle *cm_prepare_triangle(cm_sparse a, bool upper, cm_type type);
cm_array *cm_sparse_substitute(cm_sparse a, bool upper, cm_matrix b);

#endif
