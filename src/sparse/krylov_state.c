#include "sparse/krylov_state.h"

#include "dense/product.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/transfer.h"

#define SCALAR_WORDS ((int64_t)(sizeof(cm_solver_scalars) / sizeof(double)))
// A shorter system stays in the cache, so its symmetry saves nothing.
#define SYMMETRY_PAYS_FROM ((int64_t)1 << 18)

static cm_status store_matrix(cm_any_matrix *a, cm_type type) {
  if (a->dense.array != NULL) {
    return cm_store_matrix(&a->dense, type);
  }
  return a->sparse.values != NULL ? cm_store_sparse(&a->sparse, type)
                                  : cm_store_banded(&a->banded, type);
}

static cm_status store_preconditioner(cm_solver *s, cm_type type) {
  cm_problem *p = &s->problem;
  if (p->diagonal != NULL) {
    p->diagonal = cm_store(cm_cast(p->diagonal, type));
    CM_NEED(p->diagonal);
  } else if (p->lower.values != NULL) {
    s->lower = cm_prepare_triangle(p->lower, false, type);
    CM_NEED(s->lower);
    s->upper = cm_prepare_triangle(p->upper, true, type);
    CM_NEED(s->upper);
  }
  return CM_OK;
}

cm_status cm_prepare_solver(cm_solver *s) {
  const cm_problem *p = &s->problem;
  const cm_type type = p->b->type;
  CM_TRY(store_matrix(&s->problem.a, type));
  CM_TRY(store_preconditioner(s, type));
  if (cm_has_bands(s) && p->b->length >= SYMMETRY_PAYS_FROM) {
    CM_TRY(cm_is_symmetric(p->a.banded, &s->symmetric));
  }
  const bool preconditioned = s->lower != NULL || (p->diagonal != NULL && p->method != CM_JACOBI);
  const bool whole_cg = p->method == CM_CG && cm_has_bands(s) && !preconditioned;
  const struct {
    cm_array **vector;
    bool needed;
  } vectors[] = {{&s->r, true},
                 {&s->p, true},
                 {&s->q, true},
                 {&s->t, p->method == CM_BICGSTAB},
                 {&s->shadow, p->method == CM_BICGSTAB},
                 {&s->z, preconditioned},
                 {&s->between, s->lower != NULL},
                 {&s->next_r, whole_cg},
                 {&s->next_p, whole_cg},
                 {&s->next_q, whole_cg}};
  for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++) {
    if (vectors[k].needed) {
      *vectors[k].vector = cm_copy(cm_constant(0, type, p->b->length));
      CM_NEED(*vectors[k].vector);
    }
  }
  if (p->method == CM_GMRES) {
    s->basis = cm_new_stored(type, p->b->length * p->restart);
    CM_NEED(s->basis);
  }
  s->device_scalars = cm_new_stored(CM_DOUBLE, SCALAR_WORDS);
  CM_NEED(s->device_scalars);
  return CM_OK;
}

cm_status cm_send_scalars(cm_solver *s) {
  cm_device.counters.bytes_uploaded += sizeof s->scalars;
  return cm_upload_into(s->device_scalars, &s->scalars);
}

cm_status cm_fetch_scalars(cm_solver *s) { return cm_download(s->device_scalars, &s->scalars); }

bool cm_has_bands(const cm_solver *s) {
  const cm_array *offsets = s->problem.a.banded.offsets;
  return offsets != NULL && offsets->length > 0;
}

cm_status cm_apply_matrix(cm_solver *s, cm_array *x, cm_array *out) {
  const cm_any_matrix *a = &s->problem.a;
  if (a->dense.array != NULL) {
    return cm_multiply_into(1, a->dense, cm_shaped(x, x->length, 1), 0, out);
  }
  if (cm_has_bands(s)) {
    const cm_banded_call call = {x->type,  cm_bands_of(a->banded), 1, 1, 0, x->data, NULL,
                                 out->data};
    return cm_backend_in_order()->banded_multiply(&call);
  }
  if (a->sparse.values != NULL && a->sparse.values->length > 0) {
    const cm_csr csr = cm_csr_of(a->sparse);
    return cm_backend_in_order()->sparse_multiply(&csr, x->data, 1, out->data);
  }
  return cm_compute_over(out, cm_constant(0, out->type, out->length));
}

static void *data_of(const cm_array *x) { return x != NULL ? x->data : NULL; }

cm_status cm_run_step(cm_solver *s, cm_step step, cm_array *source, cm_array *image) {
  cm_step_call call = {.step = step,
                       .type = source->type,
                       .length = source->length,
                       .scalars = s->device_scalars->data,
                       .b = s->problem.b->data,
                       .diagonal = data_of(s->problem.diagonal),
                       .source = source->data,
                       .image = data_of(image),
                       .x = s->x->data,
                       .r = s->r->data,
                       .p = s->p->data,
                       .shadow = data_of(s->shadow),
                       .next_image = data_of(s->next_q),
                       .next_r = data_of(s->next_r),
                       .next_p = data_of(s->next_p)};
  if (cm_has_bands(s)) {
    call.bands = cm_bands_of(s->problem.a.banded);
    call.bands.symmetric = s->symmetric;
  } else if (cm_step_multiplies(step)) {
    CM_TRY(cm_apply_matrix(s, source, image));
  }
  if (s->recording != NULL) {
    *s->recording++ = call;
    return CM_OK;
  }
  cm_device.counters.fused_passes += 1;
  return cm_backend_in_order()->steps(&call, 1, 1);
}

cm_status cm_precondition(cm_solver *s, cm_array *x, cm_array **out) {
  *out = s->z != NULL ? s->z : x;
  if (s->z == NULL) {
    return CM_OK;
  }
  if (s->lower != NULL) {
    CM_TRY(cm_backend_in_order()->solve_triangle(s->lower, x->data, s->between->data));
    return cm_backend_in_order()->solve_triangle(s->upper, s->between->data, s->z->data);
  }
  return cm_run_step(s, CM_STEP_DIVIDE, x, s->z);
}

cm_status cm_note_residual(cm_solver *s, int64_t iteration, double norm) {
  if (iteration >= s->capacity) {
    const int64_t capacity = 2 * iteration + CM_HISTORY_LENGTH;
    double *grown = cm_scratch((size_t)capacity, sizeof *grown);
    CM_NEED(grown);
    for (int64_t k = 0; k < s->capacity; k++) {
      grown[k] = s->residuals[k];
    }
    s->residuals = grown;
    s->capacity = capacity;
  }
  s->residuals[iteration] = norm / s->size;
  return CM_OK;
}

void cm_report_progress(const cm_solver *s) {
  const int64_t done = s->scalars.iteration;
  s->problem.report(s->problem.context, done, s->residuals[done > 0 ? done - 1 : 0]);
}
