// With V the eigenvectors of A'A, the columns of B = A V are orthogonal but for errors of epsilon
// times the squared condition number. Jacobi rotations of B and V remove those, and their angles
// are so small that all can be applied at once. Then B = U D.
#include "dense/gram_svd.h"

#include "dense/cholesky.h"
#include "dense/product.h"
#include "dense/triangular.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"

// For a skew E, I + E + E^2 / 2 departs from orthogonality by E^4 / 4.
#define LARGEST_ANGLE 1e-4
#define MOST_ROUNDS 3
#define POWER_STEPS 3

typedef struct {
  cm_matrix b, v, gram, turn;
  cm_array *squares; // the diagonal of `gram`, which is B'B
} refinement;

// The power method's estimate of the largest eigenvalue of `gram`, or with its Cholesky factor, of
// its inverse.
static cm_status largest_eigenvalue(cm_matrix gram, cm_array *factor, double *out) {
  const int64_t n = gram.rows;
  cm_array *x = cm_unary(CM_OP_SIN, cm_unary(CM_OP_SQUARE, cm_sequence(n)));
  *out = 1;
  for (int step = 0; step < POWER_STEPS; step++) {
    x = cm_copy(cm_times(x, 1 / *out));
    if (factor == NULL) {
      x = cm_product(gram, cm_shaped(x, n, 1));
    } else {
      CM_TRY(cm_substitute((cm_triangle){cm_flipped(cm_shaped(factor, n, n)), n, true, false}, x));
      CM_TRY(cm_substitute((cm_triangle){cm_shaped(factor, n, n), n, true, false}, x));
    }
    CM_TRY(cm_norm2(x, out));
  }
  return CM_OK;
}

// Refuses a matrix that is too ill-conditioned for this method, in a small part of the time that
// its eigenvectors would take.
static cm_status check_condition(cm_matrix gram) {
  cm_array *factor = NULL;
  double largest = 0, largest_of_inverse = 0;
  CM_TRY(cm_cholesky(gram.array, gram.rows, &factor));
  CM_TRY(largest_eigenvalue(gram, NULL, &largest));
  CM_TRY(largest_eigenvalue(gram, factor, &largest_of_inverse));
  return largest * largest_of_inverse * DBL_EPSILON <= LARGEST_ANGLE
             ? CM_OK
             : cm_fail(CM_DECLINED, "the matrix is ill-conditioned");
}

// Yields the sum of the squared cosines between different columns of B.
static cm_status measure(refinement *self, double *skewness) {
  const int64_t n = self->b.rows;
  CM_TRY(cm_gram_into(self->b, 0, self->gram.array));
  self->squares = cm_copy(cm_slice(self->gram.array, 0, n, n + 1));
  cm_array *cosines =
      cm_binary(CM_OP_DIVIDE, cm_unary(CM_OP_SQUARE, self->gram.array),
                cm_binary(CM_OP_MULTIPLY, self->squares, cm_by_column(self->squares, n)));
  return cm_reduce_all(cm_ifelse(cm_below_diagonal(n, n), cosines, cm_number(0)), CM_REDUCE_SUM,
                       false, skewness);
}

// x <- x + x turn, through the Gram matrix's memory.
static cm_status turn(refinement *self, cm_matrix x) {
  CM_TRY(cm_multiply_into(1, x, self->turn, 0, self->gram.array));
  return cm_compute_over(x.array, cm_binary(CM_OP_ADD, x.array, self->gram.array));
}

static cm_status rotate(refinement *self) {
  const cm_matrix angles = self->gram;
  cm_array *gaps =
      cm_binary(CM_OP_SUBTRACT, cm_by_column(self->squares, angles.rows), self->squares);
  cm_array *ratios = cm_binary(CM_OP_DIVIDE, self->gram.array, gaps);
  cm_array *small = cm_binary(CM_OP_LESS, cm_unary(CM_OP_ABS, self->gram.array),
                              cm_times(cm_unary(CM_OP_ABS, gaps), LARGEST_ANGLE));
  CM_TRY(cm_compute_over(angles.array, cm_ifelse(small, ratios, cm_number(0))));
  CM_TRY(cm_compute_over(self->turn.array, angles.array));
  CM_TRY(cm_multiply_into(0.5, angles, angles, 1, self->turn.array));
  CM_TRY(turn(self, self->b));
  return turn(self, self->v);
}

cm_status cm_gram_svd(cm_matrix a, cm_spectrum *out) {
  const int64_t n = a.rows;
  refinement self = {.gram = cm_shaped(cm_gram(a), n, n)};
  CM_NEED(self.gram.array);
  const cm_scope scope = cm_open_scope();
  const cm_status status = check_condition(self.gram);
  cm_close_scope(scope);
  CM_TRY(status);
  CM_TRY(cm_symmetric_eigen(self.gram, true, out));
  self.v = out->right;
  self.b = cm_shaped(cm_product(a, self.v), n, n);
  CM_NEED(self.b.array);
  self.turn = cm_shaped(cm_new_stored(CM_DOUBLE, n * n), n, n);
  CM_NEED(self.turn.array);
  for (int round = 0;; round++) {
    double skewness = 0;
    CM_TRY(measure(&self, &skewness));
    if (sqrt(skewness) <= DBL_EPSILON * (double)n || round == MOST_ROUNDS) {
      break;
    }
    CM_TRY(rotate(&self));
  }
  cm_array *norms = cm_store(cm_unary(CM_OP_SQRT, self.squares));
  CM_TRY(
      cm_compute_over(self.b.array, cm_binary(CM_OP_DIVIDE, self.b.array, cm_by_column(norms, n))));
  // Rounding can leave equal values out of order.
  *out = (cm_spectrum){cm_scan(norms, CM_REDUCE_MIN), self.b, self.v};
  CM_NEED(out->values);
  return CM_OK;
}
