// Reads the lists that R/sparse-storage.R and R/sparse-banded.R make.
#ifndef CM_R_SPARSE_H
#define CM_R_SPARSE_H

#include "r/handle.h"
#include "sparse/banded.h"
#include "sparse/sparse.h"

// Also true of a banded matrix.
bool cm_is_sparse(SEXP x);
// Of a dense array, or of either kind of list.
SEXP cm_dim_of(SEXP x);
SEXP cm_dimnames_of(SEXP x);
// a x, for either kind.
cm_array *cm_multiply_by_list(SEXP a, cm_matrix x);
cm_status cm_take_sparse(SEXP x, cm_sparse *out);
cm_status cm_take_banded(SEXP x, cm_banded *out);

#endif
