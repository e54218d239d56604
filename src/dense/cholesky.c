#include "dense/cholesky.h"

#include "dense/fallback.h"
#include "dense/product.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "graph/transfer.h"

#define PANEL_WIDTH 128

static cm_status check_finite(cm_array *x) {
  double finite = 0;
  CM_TRY(cm_reduce_all(cm_unary(CM_OP_IS_FINITE, x), CM_REDUCE_ALL, false, &finite));
  return cm_decline_unless(finite != 0);
}

// cuSOLVER factors the lower triangle much faster than the upper, so the work is transposed.
static cm_matrix transposed_copy(cm_array *a, int64_t n) {
  return cm_shaped(cm_copy(cm_cast(cm_transpose(a, n, n), cm_floating_type(a, a))), n, n);
}

cm_status cm_cholesky(cm_array *a, int64_t n, cm_array **factor) {
  CM_NEED(a);
  const cm_matrix work = transposed_copy(a, n);
  CM_NEED(work.array);
  int info = 0;
  CM_TRY(cm_backend_to_wait()->cholesky(work.array->type, cm_block_of(work), &info));
  if (info > 0) {
    CM_TRY(check_finite(a));
    return cm_fail(CM_INVALID, "the leading minor of order %d is not positive definite", info);
  }
  CM_TRY(cm_backend_in_order()->symmetrize(work.array->type, cm_block_of(work), true));
  *factor = work.array;
  // A missing or infinite value anywhere in the triangle ends up on the diagonal.
  return check_finite(cm_slice(work.array, 0, n, n + 1));
}

// Pivoting moves nothing on the device: column j of `lower` is found in the original row order, and
// the host chooses each pivot from its own copy of the diagonal.
typedef struct {
  int64_t n;
  cm_array *rest; // the matrix, less the part that the finished panels explain
  cm_array *lower;
  double *diagonal, *explained;
  int *pivot;
} pivoting;

static double unexplained(const pivoting *p, int64_t position) {
  const int row = p->pivot[position] - 1;
  return p->diagonal[row] - p->explained[row];
}

static int64_t best_from(const pivoting *p, int64_t j) {
  int64_t best = j;
  double largest = unexplained(p, j);
  for (int64_t i = j + 1; i < p->n; i++) {
    if (unexplained(p, i) > largest) {
      best = i;
      largest = unexplained(p, i);
    }
  }
  return best;
}

static cm_block columns_of_lower(const pivoting *p, int64_t first, int64_t count) {
  const size_t offset = (size_t)(first * p->n) * cm_type_size(p->lower->type);
  return (cm_block){(char *)p->lower->data + offset, p->n, count};
}

static cm_status add_column(pivoting *p, int64_t j) {
  const int64_t n = p->n, row = p->pivot[j] - 1, earlier = j % PANEL_WIDTH, first = j - earlier;
  const double root = sqrt(unexplained(p, j));
  cm_destination to = cm_whole_of(p->lower);
  to.map.offset = j * n;
  CM_TRY(cm_compute_into(cm_binary(CM_OP_DIVIDE, cm_slice(p->rest, row * n, n, 1), cm_number(root)),
                         &to));
  if (earlier > 0) {
    cm_array *weights = cm_copy(cm_slice(p->lower, row + first * n, earlier, n));
    CM_NEED(weights);
    const cm_blas_call call = {.type = p->lower->type,
                               .m = n,
                               .n = earlier,
                               .alpha = -1 / root,
                               .beta = 1,
                               .a = columns_of_lower(p, first, earlier),
                               .b = {weights->data, earlier, 1},
                               .c = columns_of_lower(p, j, 1)};
    CM_TRY(cm_backend_in_order()->blas(CM_GEMV, &call));
  }
  const double *column = cm_host_copy(cm_slice(p->lower, j * n, n, 1));
  CM_NEED(column);
  for (int64_t i = j + 1; i < n; i++) {
    const int other = p->pivot[i] - 1;
    p->explained[other] += column[other] * column[other];
  }
  if (earlier + 1 < PANEL_WIDTH) {
    return CM_OK;
  }
  const cm_matrix panel =
      cm_shaped(cm_slice(p->lower, first * n, PANEL_WIDTH * n, 1), n, PANEL_WIDTH);
  return cm_multiply_into(-1, panel, cm_flipped(panel), 1, p->rest);
}

// The diagonal comes from the host, where it is known to be positive.
static cm_array *assemble(const pivoting *p, int64_t rank) {
  const int64_t n = p->n;
  for (int64_t j = 0; j < n; j++) {
    const int row = p->pivot[j] - 1;
    p->diagonal[row] = j < rank ? sqrt(unexplained(p, j)) : 0;
  }
  cm_array *order = cm_upload(p->pivot, CM_INTEGER, n, CM_DOUBLE);
  cm_array *roots = cm_lookup(cm_upload(p->diagonal, CM_DOUBLE, n, p->lower->type), order);
  const cm_axis axes[] = {{n, n, NULL}, {n, 1, order}};
  cm_array *full = roots != NULL ? cm_select(p->lower, &(cm_layout){0, n * n, 2, axes}) : NULL;
  return cm_store(cm_ifelse(cm_identity(n, CM_LOGICAL), roots, cm_upper_triangle(full, n, n, n)));
}

cm_status cm_pivoted_cholesky(cm_array *a, int64_t n, double tolerance, cm_array **factor,
                              int *pivot, int *rank) {
  CM_NEED(a);
  const cm_matrix rest = transposed_copy(a, n);
  CM_NEED(rest.array);
  const cm_type type = rest.array->type;
  CM_TRY(cm_backend_in_order()->symmetrize(type, cm_block_of(rest), false));
  CM_TRY(check_finite(rest.array));
  pivoting p = {n,
                rest.array,
                cm_copy(cm_constant(0, type, n * n)),
                cm_host_copy(cm_slice(rest.array, 0, n, n + 1)),
                cm_scratch((size_t)n, sizeof(double)),
                pivot};
  CM_NEED(p.lower);
  CM_NEED(p.diagonal);
  CM_NEED(p.explained);
  for (int64_t i = 0; i < n; i++) {
    pivot[i] = (int)i + 1;
  }
  double stop_at = 0;
  for (*rank = 0; *rank < n; ++*rank) {
    const int64_t best = best_from(&p, *rank);
    const double largest = unexplained(&p, best);
    if (!(largest > stop_at)) {
      break;
    }
    if (*rank == 0) {
      stop_at = tolerance < 0 ? (double)n * cm_epsilon(type) / 2 * largest : tolerance;
    }
    const int displaced = pivot[*rank];
    pivot[*rank] = pivot[best];
    pivot[best] = displaced;
    const cm_scope scope = cm_open_scope();
    CM_TRY(add_column(&p, *rank));
    cm_close_scope(scope);
  }
  *factor = assemble(&p, *rank);
  CM_NEED(*factor);
  return CM_OK;
}
