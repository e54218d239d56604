// The BLAS routines that update an array in place. The callers have checked the shapes.
#ifndef CM_BLAS_H
#define CM_BLAS_H

#include "dense/matrix.h"

cm_status cm_find_routine(const char *name, cm_blas_routine *routine);

// Runs `routine` on `c`, with the options and sizes in `call`. A routine that has no second operand
// ignores `b`. Returns the array that holds the result, as cm_overwrite() does.
cm_array *cm_blas_update(cm_blas_routine routine, cm_blas_call call, cm_matrix a, cm_matrix b,
                         cm_matrix c, bool writable);

#endif
