// An array with a shape, as the linear algebra sees it.
#ifndef CM_MATRIX_H
#define CM_MATRIX_H

#include "graph/array.h"

// `array` holds rows x cols elements. If `transposed`, the operand is the transpose of that.
typedef struct {
  cm_array *array;
  int64_t rows, cols;
  bool transposed;
} cm_matrix;

static inline int64_t cm_rows(cm_matrix x) { return x.transposed ? x.cols : x.rows; }

static inline int64_t cm_cols(cm_matrix x) { return x.transposed ? x.rows : x.cols; }

static inline cm_block cm_block_of(cm_matrix x) {
  return (cm_block){x.array->data, x.rows, x.cols};
}

static inline cm_matrix cm_shaped(cm_array *x, int64_t rows, int64_t cols) {
  return (cm_matrix){x, rows, cols, false};
}

static inline cm_matrix cm_flipped(cm_matrix x) {
  x.transposed = !x.transposed;
  return x;
}

// The operand's elements in column order, with any transposition applied.
cm_array *cm_elements(cm_matrix x);

// The type that BLAS and LAPACK compute in for these operands.
cm_type cm_floating_type(cm_array *a, cm_array *b);
// Leaves `x` stored in `type`. A pending transposition becomes the flag instead of a copy.
cm_status cm_store_matrix(cm_matrix *x, cm_type type);

#endif
