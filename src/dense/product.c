#include "dense/product.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"

// syrk does half the arithmetic of gemm, but a small result gives it too few tiles to fill a GPU.
#define SYRK_FROM 1024

static cm_status multiply_vector(cm_blas_call call, cm_matrix a, cm_matrix x) {
  call.a = cm_block_of(a);
  call.trans_a = a.transposed;
  call.m = a.rows;
  call.n = a.cols;
  call.b = cm_block_of(x);
  return cm_backend_in_order()->blas(CM_GEMV, &call);
}

static cm_status scale(cm_array *c, double beta) {
  return cm_compute_over(c, beta == 0 ? cm_constant(0, c->type, c->length) : cm_times(c, beta));
}

static cm_status store_both(cm_matrix *a, cm_matrix *b, cm_type type) {
  const bool same = a->array == b->array && a->rows == b->rows;
  const bool opposite = a->transposed != b->transposed;
  CM_TRY(cm_store_matrix(a, type));
  if (!same) {
    return cm_store_matrix(b, type);
  }
  *b = *a;
  b->transposed = a->transposed != opposite;
  return CM_OK;
}

static cm_blas_call product_call(cm_matrix a, cm_matrix b, const cm_array *c) {
  return (cm_blas_call){.type = c->type,
                        .trans_a = a.transposed,
                        .trans_b = b.transposed,
                        .m = cm_rows(a),
                        .n = cm_cols(b),
                        .k = cm_cols(a),
                        .alpha = 1,
                        .a = cm_block_of(a),
                        .b = cm_block_of(b),
                        .c = {c->data, cm_rows(a), cm_cols(b)}};
}

cm_status cm_multiply_into(double alpha, cm_matrix a, cm_matrix b, double beta, cm_array *c) {
  if (c->length == 0 || cm_cols(a) == 0 || alpha == 0) {
    return scale(c, beta);
  }
  CM_TRY(store_both(&a, &b, c->type));
  cm_blas_call call = product_call(a, b, c);
  call.alpha = alpha;
  call.beta = beta;
  if (call.n == 1) {
    return multiply_vector(call, a, b);
  }
  if (call.m == 1) {
    return multiply_vector(call, cm_flipped(b), a);
  }
  return cm_backend_in_order()->blas(CM_GEMM, &call);
}

// The product of a matrix with its own transpose is symmetric to the last bit, as in base R.
cm_status cm_gram_into(cm_matrix a, double beta, cm_array *c) {
  cm_blas_call call = product_call(cm_flipped(a), a, c);
  call.beta = beta;
  CM_TRY(cm_backend_in_order()->blas(call.n >= SYRK_FROM ? CM_SYRK : CM_GEMM, &call));
  return cm_backend_in_order()->symmetrize(c->type, call.c, false);
}

cm_array *cm_product(cm_matrix a, cm_matrix b) {
  if (a.array == NULL || b.array == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(a.array, b.array);
  if (cm_rows(a) == 1 && cm_cols(b) == 1) {
    const cm_reduction how = {{CM_REDUCE_SUM, false}, 1, cm_cols(a), false};
    cm_array *terms = cm_binary(CM_OP_MULTIPLY, cm_cast(a.array, CM_DOUBLE), b.array);
    cm_array *out = cm_reduce(terms, &how, type);
    cm_mark_computed(terms);
    return out;
  }
  cm_array *c = cm_new_stored(type, cm_rows(a) * cm_cols(b));
  if (c == NULL || store_both(&a, &b, type) != CM_OK) {
    return NULL;
  }
  const bool symmetric =
      a.array == b.array && a.rows == b.rows && a.transposed != b.transposed && a.array->length > 0;
  const cm_status status = symmetric ? cm_gram_into(b, 0, c) : cm_multiply_into(1, a, b, 0, c);
  return status == CM_OK ? c : NULL;
}

cm_array *cm_gram(cm_matrix a) { return cm_product(cm_flipped(a), a); }

cm_status cm_distance_from_identity(cm_array *square, int64_t n, double *out) {
  return cm_norm2(cm_binary(CM_OP_SUBTRACT, square, cm_identity(n, CM_DOUBLE)), out);
}
