// BLAS's products by their definitions, with no term left out.
#include <stdlib.h>

#include "cpu/cpu.h"

// A matrix as a routine sees it. Only the elements within its band take part in a product.
typedef struct {
  const double *data;
  int64_t stride;
  int64_t below, above; // the diagonals that are stored, on each side of the main one
  bool packed;          // in band storage
  bool symmetric, unit, transposed;
} factor;

static factor general(const double *data, int64_t stride, bool transposed) {
  return (factor){data, stride, INT64_MAX, INT64_MAX, .transposed = transposed};
}

static factor first_operand(cm_blas_routine routine, const cm_blas_call *call, const double *a) {
  factor out = general(a, call->a.rows, call->trans_a);
  out.packed = routine == CM_GBMV || routine == CM_SBMV || routine == CM_TBMV;
  out.symmetric = routine == CM_SYMV || routine == CM_SBMV || routine == CM_SYMM;
  out.unit = call->unit;
  if (routine == CM_GBMV) {
    out.below = call->k;
    out.above = call->ku;
  } else if (out.symmetric || routine == CM_TBMV || routine == CM_TRMM) {
    const int64_t width = out.packed ? call->k : INT64_MAX;
    out.below = call->upper ? 0 : width;
    out.above = call->upper ? width : 0;
  }
  return out;
}

static bool is_stored(const factor *f, int64_t row, int64_t col) {
  return row - col <= f->below && col - row <= f->above;
}

// Returns false for an element outside the band.
static bool read_element(const factor *f, int64_t i, int64_t j, double *out) {
  const bool swapped = f->symmetric ? !is_stored(f, i, j) : f->transposed;
  const int64_t row = swapped ? j : i, col = swapped ? i : j;
  if (!is_stored(f, row, col)) {
    return false;
  }
  const int64_t place = f->packed ? f->above + row - col : row;
  *out = f->unit && row == col ? 1 : f->data[place + col * f->stride];
  return true;
}

static int64_t reach_of(const factor *f) { return f->below > f->above ? f->below : f->above; }

static double inner_product(const factor *left, const factor *right, int64_t i, int64_t j,
                            int64_t length) {
  const int64_t reach = reach_of(left) < i + length ? reach_of(left) : i + length;
  double sum = 0, x = 0, y = 0;
  for (int64_t l = i > reach ? i - reach : 0; l < length && l <= i + reach; l++) {
    sum += read_element(left, i, l, &x) && read_element(right, l, j, &y) ? x * y : 0;
  }
  return sum;
}

static factor flipped(factor f) {
  f.transposed = !f.transposed;
  return f;
}

static void multiply(cm_blas_routine routine, const cm_blas_call *call, const double *a,
                     const double *b, double *c) {
  const bool on_vector = routine < CM_GEMM, one_triangle = routine >= CM_SYRK;
  const int64_t rows = on_vector ? call->c.rows * call->c.cols : call->c.rows;
  const int64_t cols = on_vector ? 1 : call->c.cols;
  const factor first = first_operand(routine, call, a);
  const factor second =
      general(b, call->b.rows, one_triangle ? !call->trans_a : call->trans_b && !on_vector);
  const factor left = call->right ? second : first, right = call->right ? first : second;
  const factor mirror_left = flipped(right), mirror_right = flipped(left);
  int64_t length = call->right ? cols : rows;
  if (routine == CM_GEMV || routine == CM_GBMV) {
    length = call->trans_a ? call->m : call->n;
  } else if (routine == CM_GEMM || one_triangle) {
    length = call->k;
  }
  for (int64_t j = 0; j < cols; j++) {
    const int64_t end = one_triangle && call->upper ? j + 1 : rows;
    for (int64_t i = one_triangle && !call->upper ? j : 0; i < end; i++) {
      double sum = inner_product(&left, &right, i, j, length);
      sum += routine == CM_SYR2K ? inner_product(&mirror_left, &mirror_right, i, j, length) : 0;
      double *out = &c[i + j * rows];
      *out = call->alpha * sum + (call->beta == 0 ? 0 : call->beta * *out);
    }
  }
}

static bool multiplies_in_place(cm_blas_routine routine) {
  return routine == CM_TBMV || routine == CM_TRMM;
}

static bool is_finite(factor f, int64_t rows, int64_t cols) {
  f.transposed = f.symmetric = false;
  for (int64_t j = 0; j < cols; j++) {
    double x = 0;
    for (int64_t i = j > f.above ? j - f.above : 0; i < rows && read_element(&f, i, j, &x); i++) {
      if (!isfinite(x)) {
        return false;
      }
    }
  }
  return true;
}

bool cm_cpu_factors_are_finite(cm_blas_routine routine, const cm_blas_call *call, const double *a,
                               const double *b, const double *c) {
  const factor first = first_operand(routine, call, a);
  const cm_block shape = multiplies_in_place(routine) ? call->c : call->b;
  const factor second = general(multiplies_in_place(routine) ? c : b, shape.rows, false);
  return is_finite(first, first.packed ? call->m : call->a.rows, call->a.cols) &&
         is_finite(second, shape.rows, shape.cols);
}

cm_status cm_cpu_multiply_plainly(cm_blas_routine routine, const cm_blas_call *call,
                                  const double *a, const double *b, double *c) {
  if (!multiplies_in_place(routine)) {
    multiply(routine, call, a, b, c);
    return CM_OK;
  }
  const size_t bytes = (size_t)(call->c.rows * call->c.cols) * sizeof *c;
  void *input = NULL;
  CM_TRY(cm_cpu_allocate(bytes, &input));
  memcpy(input, c, bytes);
  multiply(routine, call, a, input, c);
  free(input);
  return CM_OK;
}
