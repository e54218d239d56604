// The rules for `dim`, dimnames and names that several entry points share. The setters change a
// result that nothing else refers to yet, and which the caller protects.
#ifndef CM_R_SHAPE_H
#define CM_R_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

#include "r/api.h"
#include "runtime/status.h"

typedef struct {
  char text[128];
} cm_text;

// As in "2 x 3", or "length 6", for messages.
cm_text cm_shape_text(SEXP x);

// Whether `x` is plain numbers with no names and no `dim`.
bool cm_is_unshaped(SEXP x);

// The labels of dimension k, or R's NULL.
static inline SEXP cm_labels_at(SEXP dimnames, int k) {
  return dimnames != R_NilValue ? VECTOR_ELT(dimnames, k) : R_NilValue;
}

void cm_set_matrix_dim(SEXP fresh, int64_t rows, int64_t cols);
// Sets no dimnames if both are R's NULL.
void cm_set_matrix_labels(SEXP fresh, SEXP row_labels, SEXP column_labels);
// Sets these dimensions of a shape. One alone makes a vector with names.
void cm_set_picked_shape(SEXP fresh, SEXP dim, SEXP dimnames, const int *picked, int count);
// Sets this shape, less its dimensions of extent 1, as drop() leaves it.
cm_status cm_set_dropped_shape(SEXP fresh, SEXP dim, SEXP dimnames);
// Sets the shape of t(x), or fails if `x` has none.
cm_status cm_set_transposed_shape(SEXP fresh, SEXP x);

#endif
