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

static inline int64_t cm_smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static inline double cm_epsilon(cm_type type) {
  return type == CM_SINGLE ? FLT_EPSILON : DBL_EPSILON;
}

// The operand's elements in column order, with any transposition applied.
cm_array *cm_elements(cm_matrix x);
// The largest magnitude in each column.
cm_array *cm_column_sizes(cm_matrix x);
// cm_unit_scale() for the largest element. Fails with base R's message if one is not finite.
cm_status cm_find_scale(cm_array *x, double *scale);

// The libraries' answers vary for input that is not finite, so it is left to base R.
static inline cm_status cm_decline_unless(bool finite) {
  return finite ? CM_OK : cm_fail(CM_DECLINED, "the matrix has missing or infinite values");
}

// Whether a fast method, tried in `scope`, has found the input beyond it. If so this closes the
// scope, and the caller goes on to a robust method.
bool cm_must_fall_back(cm_scope scope, cm_status status);

// The type that BLAS and LAPACK compute in for these operands.
cm_type cm_floating_type(cm_array *a, cm_array *b);
// Leaves `x` stored in `type`. A pending transposition becomes the flag instead of a copy.
cm_status cm_store_matrix(cm_matrix *x, cm_type type);

#endif
