#include "sparse/sparse.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"

// A product takes its columns one by one, which balances long rows better, unless they are many. In
// the time of one such call, a thread that has a row to itself gets through this many entries, and
// one more for each so many entries in the matrix.
#define MOST_SEPARATE_COLUMNS 32
#define ENTRIES_PER_CALL 20
#define ENTRIES_IN_PARALLEL 50000

cm_status cm_store_sparse(cm_sparse *a, cm_type type) {
  CM_TRY(cm_store_as(&a->starts, CM_INTEGER));
  CM_TRY(cm_store_as(&a->columns, CM_INTEGER));
  return cm_store_as(&a->values, type);
}

cm_csr cm_csr_of(cm_sparse a) {
  return (cm_csr){a.values->type, a.rows,          a.cols,         a.values->length,
                  a.starts->data, a.columns->data, a.values->data, a.longest_row};
}

// cuSPARSE's repeatable product can be wrong for one row, up to its version 12.6.2
// (NVIDIA/cuopt#735).
static cm_array *multiply_one_row(cm_sparse a, cm_matrix x, cm_type type) {
  const int64_t count = a.values->length, width = cm_cols(x);
  const cm_axis axes[] = {{count, 1, a.columns}, {width, a.cols, NULL}};
  cm_array *picked = cm_select(cm_elements(x), &(cm_layout){0, count * width, 2, axes});
  const cm_reduction how = {{CM_REDUCE_SUM, false}, width, count, false};
  return cm_reduce(cm_binary(CM_OP_MULTIPLY, cm_cast(picked, CM_DOUBLE), a.values), &how, type);
}

cm_array *cm_sparse_multiply(cm_sparse a, cm_matrix x) {
  if (x.array == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(a.values, x.array);
  const int64_t width = cm_cols(x);
  if (a.values->length == 0 || width == 0) {
    return cm_constant(0, type, a.rows * width);
  }
  if (a.rows == 1) {
    return multiply_one_row(a, x, type);
  }
  const bool by_rows =
      width > MOST_SEPARATE_COLUMNS &&
      a.longest_row <= width * (ENTRIES_PER_CALL + a.values->length / ENTRIES_IN_PARALLEL);
  cm_array *in = cm_elements(by_rows ? cm_flipped(x) : x);
  if (cm_store_sparse(&a, type) != CM_OK || cm_store_as(&in, type) != CM_OK) {
    return NULL;
  }
  const cm_csr csr = cm_csr_of(a);
  cm_array *out = cm_new_stored(type, a.rows * width);
  for (int64_t j = 0; out != NULL && j < (by_rows ? 1 : width); j++) {
    if (cm_backend_in_order()->sparse_multiply(&csr, cm_address(in, j * a.cols),
                                               by_rows ? width : 1,
                                               cm_address(out, j * a.rows)) != CM_OK) {
      return NULL;
    }
  }
  return by_rows ? cm_transpose(out, width, a.rows) : out;
}

static cm_status provide_entries(cm_csr *csr, void *context) {
  cm_sparse *out = context;
  out->columns = cm_new_stored(CM_INTEGER, csr->count);
  CM_NEED(out->columns);
  out->values = cm_new_stored(csr->type, csr->count);
  CM_NEED(out->values);
  *csr = cm_csr_of(*out);
  return CM_OK;
}

cm_status cm_sparse_product(cm_sparse a, cm_sparse b, cm_sparse *out) {
  const cm_type type = cm_floating_type(a.values, b.values);
  CM_TRY(cm_store_sparse(&a, type));
  CM_TRY(cm_store_sparse(&b, type));
  *out =
      (cm_sparse){.rows = a.rows, .cols = b.cols, .starts = cm_new_stored(CM_INTEGER, a.rows + 1)};
  CM_NEED(out->starts);
  const cm_csr left = cm_csr_of(a), right = cm_csr_of(b);
  cm_csr product = {.type = type, .rows = a.rows, .cols = b.cols, .starts = out->starts->data};
  return cm_backend_to_wait()->sparse_product(&left, &right, provide_entries, out, &product);
}

cm_array *cm_incomplete_lu(cm_sparse a) {
  const cm_type type = cm_floating_type(a.values, a.values);
  a.values = cm_copy(cm_cast(a.values, type));
  if (cm_store_sparse(&a, type) != CM_OK) {
    return NULL;
  }
  const cm_csr csr = cm_csr_of(a);
  return cm_backend_in_order()->incomplete_lu(&csr) == CM_OK ? a.values : NULL;
}

static void drop_plan(void *triangle) {
  cm_backend_in_order()->drop_plan(((cm_sparse_triangle *)triangle)->plan);
}

cm_sparse_triangle *cm_prepare_triangle(cm_sparse a, bool upper, cm_type type) {
  cm_sparse_triangle *out =
      cm_store_sparse(&a, type) == CM_OK ? cm_resource(sizeof *out, drop_plan) : NULL;
  if (out != NULL) {
    *out = (cm_sparse_triangle){cm_csr_of(a), upper, NULL};
  }
  return out;
}

cm_array *cm_sparse_substitute(cm_sparse a, bool upper, cm_matrix b) {
  if (b.array == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(a.values, b.array);
  cm_sparse_triangle *triangle = cm_prepare_triangle(a, upper, type);
  if (triangle == NULL || cm_store_as(&b.array, type) != CM_OK) {
    return NULL;
  }
  cm_array *out = cm_new_stored(type, b.array->length);
  for (int64_t j = 0; out != NULL && j < b.cols; j++) {
    if (cm_backend_in_order()->solve_triangle(triangle, cm_address(b.array, j * a.rows),
                                              cm_address(out, j * a.rows)) != CM_OK) {
      return NULL;
    }
  }
  return out;
}
