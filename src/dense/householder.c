#include "dense/householder.h"

#include "dense/product.h"
#include "dense/scaling.h"
#include "dense/triangular.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/transfer.h"

#define PANEL_WIDTH 256

// Scaling a column leaves Q as it is, so each gets a scale of its own.
static cm_status find_column_scales(cm_matrix a, cm_array **out) {
  double *scales = cm_host_copy(cm_column_sizes(a, false));
  CM_NEED(scales);
  for (int64_t j = 0; j < a.cols; j++) {
    if (!isfinite(scales[j])) {
      return cm_fail(CM_INVALID, "infinite or missing values in 'x' (NA/NaN/Inf)");
    }
    scales[j] = cm_unit_scale(scales[j]);
  }
  *out = cm_by_column(cm_upload(scales, CM_DOUBLE, a.cols, CM_DOUBLE), a.rows);
  CM_NEED(*out);
  return CM_OK;
}

// LINPACK's u is LAPACK's v times tau. LINPACK also reflects a column that is zero below its
// diagonal, which negates a row of R, and never reflects the last row.
static cm_status convert_to_linpack(cm_matrix work, cm_array *tau, cm_array *scales,
                                    cm_reflectors *out) {
  const int64_t m = work.rows, count = tau->length;
  const double *diagonal = cm_host_copy(cm_slice(work.array, 0, count, m + 1));
  double *heads = cm_host_copy(cm_recycle(tau, work.cols));
  double *signs = cm_scratch((size_t)count, sizeof *signs);
  CM_NEED(diagonal);
  CM_NEED(heads);
  CM_NEED(signs);
  bool any_negated = false;
  for (int64_t j = 0; j < count; j++) {
    const bool negated = j == m - 1 ? heads[j] != 0 : heads[j] == 0 && diagonal[j] != 0;
    heads[j] = negated ? 2 : heads[j];
    signs[j] = negated ? -1 : 1;
    any_negated |= negated;
  }
  cm_array *r = cm_binary(CM_OP_DIVIDE, work.array, scales);
  if (any_negated) {
    cm_array *by_row = cm_store(cm_recycle(cm_upload(signs, CM_DOUBLE, count, CM_DOUBLE), m));
    r = cm_binary(CM_OP_MULTIPLY, r, by_row);
  }
  cm_array *all_heads = cm_upload(heads, CM_DOUBLE, work.cols, tau->type);
  cm_array *u = cm_binary(CM_OP_MULTIPLY, work.array, cm_by_column(all_heads, m));
  cm_array *below = cm_binary(CM_OP_GREATER, cm_below_diagonal(m, work.cols), cm_number(0));
  CM_TRY(cm_compute_over(work.array, cm_ifelse(below, u, r)));
  *out = (cm_reflectors){work, cm_slice(all_heads, 0, cm_smaller(count, m - 1), 1)};
  CM_NEED(out->heads);
  return CM_OK;
}

cm_status cm_householder(cm_matrix a, cm_type type, cm_reflectors *out) {
  cm_array *scales = NULL;
  CM_TRY(find_column_scales(a, &scales));
  const cm_matrix work =
      cm_shaped(cm_copy(cm_cast(cm_binary(CM_OP_MULTIPLY, a.array, scales), type)), a.rows, a.cols);
  CM_NEED(work.array);
  cm_array *tau = cm_new_stored(type, cm_smaller(a.rows, a.cols));
  CM_NEED(tau);
  CM_TRY(cm_backend_in_order()->qr(type, cm_block_of(work), tau->data));
  return convert_to_linpack(work, tau, scales, out);
}

// The product of a panel's reflectors is I - U S^-1 U', where S is the upper triangle of U' U with
// the heads on its diagonal (Puglisi 1992). Unlike cuSOLVER's ormqr, this has no 32-bit limit.
static cm_status reflect_panel(cm_reflectors q, int64_t first, bool transposed, cm_array *y) {
  const int64_t m = q.packed.rows, width = cm_smaller(PANEL_WIDTH, q.heads->length - first);
  cm_array *heads = cm_slice(q.heads, first, width, 1);
  cm_array *spread = cm_by_column(heads, m);
  cm_array *depth = cm_below_diagonal(m, width);
  cm_array *top = cm_number((double)first);
  cm_array *tails = cm_ifelse(spread, cm_slice(q.packed.array, first * m, width * m, 1), spread);
  cm_array *tops = cm_ifelse(cm_binary(CM_OP_EQUAL, depth, top), spread, cm_number(0));
  const cm_matrix u =
      cm_shaped(cm_store(cm_ifelse(cm_binary(CM_OP_GREATER, depth, top), tails, tops)), m, width);
  cm_array *divisors = cm_ifelse(heads, heads, cm_number(1));
  cm_array *s = cm_store(cm_ifelse(cm_identity(width, CM_LOGICAL), divisors, cm_gram(u)));
  CM_NEED(s);
  cm_array *weights = cm_product(cm_flipped(u), cm_shaped(y, m, y->length / m));
  CM_TRY(cm_substitute((cm_triangle){{s, width, width, transposed}, width, true, false}, weights));
  return cm_multiply_into(-1, u, cm_shaped(weights, width, y->length / m), 1, y);
}

cm_status cm_apply_q(cm_reflectors q, bool transposed, cm_array *y) {
  CM_NEED(q.packed.array);
  CM_NEED(q.heads);
  CM_NEED(y);
  const int64_t panels = (q.heads->length + PANEL_WIDTH - 1) / PANEL_WIDTH;
  for (int64_t k = 0; k < panels && y->length > 0; k++) {
    const cm_scope scope = cm_open_scope();
    CM_TRY(reflect_panel(q, (transposed ? k : panels - 1 - k) * PANEL_WIDTH, transposed, y));
    cm_close_scope(scope);
  }
  return CM_OK;
}
