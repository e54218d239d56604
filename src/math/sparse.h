// Sparse and banded storage, and the formulas for one element of a result.
#ifndef CM_MATH_SPARSE_H
#define CM_MATH_SPARSE_H

#include "math/element.h"

// Terms whose loads are issued together.
#define CM_LOAD_GROUP 6

// Compressed rows, counted from 1 as in R. A row's columns are sorted and distinct.
typedef struct {
  cm_type type;
  int64_t rows, cols, count;
  int32_t *starts, *columns;
  void *values;
  int longest_row; // only guides the choice of a kernel
} cm_csr;

// Column k of the rows x count matrix `diagonals` holds A[i, i + offsets[k]] in its row i.
typedef struct {
  int64_t rows, cols;
  int count;
  const int32_t *offsets;
  const void *diagonals;
  // The lower diagonals are then read from their mirror images, which the cache already holds.
  bool symmetric;
} cm_bands;

// out = sign A x + addend_sign addend, for `width` columns. `addend` may be NULL.
typedef struct {
  cm_type type;
  cm_bands a;
  int64_t width;
  double sign, addend_sign;
  const void *x, *addend;
  void *out;
} cm_banded_call;

// Positions count from 1. With no `from` and `to`, each search covers the whole table.
typedef struct {
  int64_t table_length, length;
  const int32_t *table, *wanted, *from, *to;
  int32_t *out;
} cm_search_call;

// Writes the first position in the range whose entry is at least the wanted one, or else `to`.
CM_FORMULA void cm_search_element(const cm_search_call *call, int64_t k) {
  const int64_t end = call->table_length + 1;
  int64_t low = call->from != NULL && call->from[k] > 1 ? call->from[k] : 1;
  int64_t high = call->to != NULL && call->to[k] < end ? call->to[k] : end;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (call->table[middle - 1] < call->wanted[k]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  call->out[k] = (int32_t)low;
}

// Element i of A x, where x and the result are stored by rows of `width` elements.
CM_FORMULA double cm_sparse_element(const cm_csr *a, cm_type type, const void *x, int64_t width,
                                    int64_t i) {
  const int64_t row = width == 1 ? i : i / width, column = i - row * width;
  const int32_t end = a->starts[row + 1] - 1;
  double sum = 0;
  for (int64_t group = a->starts[row] - 1; group < end; group += CM_LOAD_GROUP) {
    double terms[CM_LOAD_GROUP];
    CM_UNROLL
    for (int k = 0; k < CM_LOAD_GROUP; k++) {
      const int64_t entry = group + k < end ? group + k : group;
      terms[k] = cm_load(a->values, type, entry) *
                 cm_load(x, type, (a->columns[entry] - 1) * width + column);
    }
    CM_UNROLL
    for (int k = 0; k < CM_LOAD_GROUP; k++) {
      sum += group + k < end ? terms[k] : 0;
    }
  }
  return sum;
}

// The vector x from element `first` on. If `blended`, it is (x - alpha q) + beta p, with each sum
// rounded as if it were stored.
typedef struct {
  bool blended;
  const void *x, *q, *p;
  double alpha, beta;
  int64_t first;
} cm_blend;

CM_FORMULA double cm_blend_start(cm_blend v, cm_type type, int64_t i) {
  const double x = cm_load(v.x, type, v.first + i);
  return v.blended ? cm_narrow(x - v.alpha * cm_load(v.q, type, v.first + i), type) : x;
}

CM_FORMULA double cm_blend_at(cm_blend v, cm_type type, int64_t i) {
  const double start = cm_blend_start(v, type, i);
  return v.blended ? cm_narrow(start + v.beta * cm_load(v.p, type, v.first + i), type) : start;
}

// One row of A times a vector. As in a sparse matrix, a zero hides an NA or Inf in the vector.
// The mere test for symmetry takes registers, so a constant `may_mirror` can leave it out.
CM_FORMULA double cm_banded_row(const cm_bands *a, cm_type type, cm_blend vector, int64_t row,
                                bool may_mirror) {
  double sum = 0;
  for (int group = 0; group < a->count; group += CM_LOAD_GROUP) {
    double weights[CM_LOAD_GROUP], values[CM_LOAD_GROUP];
    CM_UNROLL
    for (int k = 0; k < CM_LOAD_GROUP; k++) {
      const int64_t column = group + k < a->count ? row + a->offsets[group + k] : -1;
      const bool inside = (uint64_t)column < (uint64_t)a->cols;
      const int64_t place = may_mirror && a->symmetric && column < row
                                ? (a->count - 1 - group - k) * a->rows + column
                                : (group + k) * a->rows + row;
      weights[k] = inside ? cm_load(a->diagonals, type, place) : 0;
      values[k] = cm_blend_at(vector, type, inside ? column : 0);
    }
    CM_UNROLL
    for (int k = 0; k < CM_LOAD_GROUP; k++) {
      sum += weights[k] != 0 ? weights[k] * values[k] : 0;
    }
  }
  return sum;
}

CM_FORMULA void cm_banded_element(const cm_banded_call *call, cm_type type, int64_t row,
                                  int64_t column) {
  const int64_t i = column * call->a.rows + row;
  const double addend = call->addend != NULL ? cm_load(call->addend, type, i) : 0;
  const cm_blend x = {false, call->x, NULL, NULL, 0, 0, column * call->a.cols};
  // Rounded first, so that the sum has the same bits whether or not it is fused.
  const double product = cm_narrow(cm_banded_row(&call->a, type, x, row, false), type);
  cm_save(call->out, type, i, call->sign * product + call->addend_sign * addend);
}

#endif
