// Restarted GMRES (Saad and Schultz 1986), preconditioned on the right. The basis is on the device,
// and the small least-squares problem on the host.
#include "dense/product.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/reduce.h"
#include "graph/transfer.h"
#include "sparse/krylov_state.h"

// The Hessenberg matrix, made triangular by rotations, and the right-hand side rotated with it.
typedef struct {
  int64_t stride;
  double *triangle, *cosines, *sines, *target;
} projection;

static cm_matrix leading_basis(const cm_solver *s, int64_t count) {
  return cm_shaped(s->basis, s->x->length, count);
}

// Makes s->r / norm basis vector j, and leaves in s->r the part of its image outside the basis.
// Classical Gram-Schmidt, done twice, is as accurate as the modified one and needs only products.
static cm_status extend_basis(cm_solver *s, int64_t j, double norm, double *column) {
  const int64_t n = s->x->length;
  CM_TRY(cm_compute_over(s->p, cm_binary(CM_OP_DIVIDE, s->r, cm_number(norm))));
  cm_destination to = cm_whole_of(s->basis);
  to.map.offset = j * n;
  CM_TRY(cm_compute_into(s->p, &to));
  cm_array *z = NULL;
  CM_TRY(cm_precondition(s, s->p, &z));
  CM_TRY(cm_apply_matrix(s, z, s->r));
  const cm_matrix basis = leading_basis(s, j + 1);
  cm_array *parts[2];
  for (int pass = 0; pass < 2; pass++) {
    parts[pass] = cm_new_stored(s->r->type, j + 1);
    CM_NEED(parts[pass]);
    CM_TRY(cm_multiply_into(1, cm_flipped(basis), cm_shaped(s->r, n, 1), 0, parts[pass]));
    CM_TRY(cm_multiply_into(-1, basis, cm_shaped(parts[pass], j + 1, 1), 1, s->r));
  }
  CM_TRY(cm_download(cm_binary(CM_OP_ADD, cm_cast(parts[0], CM_DOUBLE), parts[1]), column));
  return cm_norm2(s->r, &column[j + 1]);
}

static void rotate(double *pair, double cosine, double sine) {
  const double first = cosine * pair[0] + sine * pair[1];
  pair[1] = cosine * pair[1] - sine * pair[0];
  pair[0] = first;
}

// Returns the length of the column, or 0 if it adds nothing to those before it.
static double triangulate(const projection *small, int64_t j, double epsilon) {
  double *column = small->triangle + j * small->stride;
  double length = 0;
  for (int64_t k = 0; k < j; k++) {
    rotate(column + k, small->cosines[k], small->sines[k]);
    length = hypot(length, column[k]);
  }
  const double pivot = hypot(column[j], column[j + 1]);
  if (!(pivot > epsilon * length) || isinf(pivot)) {
    return 0;
  }
  small->cosines[j] = column[j] / pivot;
  small->sines[j] = column[j + 1] / pivot;
  column[j] = pivot;
  rotate(small->target + j, small->cosines[j], small->sines[j]);
  return hypot(length, pivot);
}

static cm_status advance(cm_solver *s, const projection *small, int64_t count) {
  double *y = small->target;
  for (int64_t j = count - 1; j >= 0; j--) {
    const double *column = small->triangle + j * small->stride;
    y[j] /= column[j];
    for (int64_t k = 0; k < j; k++) {
      y[k] -= y[j] * column[k];
    }
  }
  const cm_matrix weights = cm_shaped(cm_upload(y, CM_DOUBLE, count, s->x->type), count, 1);
  CM_TRY(cm_multiply_into(1, leading_basis(s, count), weights, 0, s->p));
  cm_array *z = NULL;
  CM_TRY(cm_precondition(s, s->p, &z));
  return cm_compute_over(s->x, cm_binary(CM_OP_ADD, s->x, z));
}

static cm_status run_cycle(cm_solver *s, double norm, int64_t most) {
  const int64_t stride = most + 1;
  double *memory = cm_scratch((size_t)(stride * (most + 3)), sizeof *memory);
  CM_NEED(memory);
  const projection small = {stride, memory + 3 * stride, memory, memory + stride,
                            memory + 2 * stride};
  const double epsilon = cm_epsilon(s->x->type);
  small.target[0] = norm;
  int64_t count = 0;
  for (bool spent = false; !spent && count < most;) {
    double *column = small.triangle + count * stride;
    const cm_scope scope = cm_open_scope();
    CM_TRY(extend_basis(s, count, norm, column));
    cm_close_scope(scope);
    norm = column[count + 1];
    const double length = triangulate(&small, count, epsilon);
    if (length == 0) {
      break;
    }
    const double residual = fabs(small.target[++count]);
    CM_TRY(cm_note_residual(s, ++s->scalars.iteration, residual));
    cm_report_progress(s);
    spent = residual <= s->scalars.goal || norm <= epsilon * length;
  }
  s->scalars.state = count > 0 ? CM_PAUSED : CM_BROKEN;
  return count > 0 ? advance(s, &small, count) : CM_OK;
}

cm_status cm_gmres_cycle(cm_solver *s, double norm) {
  const int64_t most = cm_smaller(s->problem.restart, s->problem.most - s->scalars.iteration);
  // The list of residuals outlives the cycle's scope, so it must grow before that opens.
  CM_TRY(cm_note_residual(s, s->scalars.iteration + most, NAN));
  const cm_scope scope = cm_open_scope();
  CM_TRY(run_cycle(s, norm, most));
  cm_close_scope(scope);
  return CM_OK;
}
