// What the iterative methods share while they run.
#ifndef CM_KRYLOV_STATE_H
#define CM_KRYLOV_STATE_H

#include "sparse/trend.h"

typedef struct {
  cm_problem problem; // with its arrays stored, and b scaled to about unit size
  cm_sparse_triangle *lower, *upper;
  cm_array *x, *r, *p, *q, *t, *z, *shadow, *between, *basis; // those that the method needs
  cm_array *next_r, *next_p, *next_q;                         // only where CM_STEP_CG_WHOLE serves
  bool symmetric; // known only for large banded matrices
  cm_array *device_scalars;
  cm_solver_scalars scalars;
  cm_step_call *recording; // if set, where the next step goes instead of being run
  double size;             // what residuals are relative to
  double *residuals;
  int64_t capacity;
  cm_trend trend;
} cm_solver;

cm_status cm_prepare_solver(cm_solver *s);
cm_status cm_send_scalars(cm_solver *s);
cm_status cm_fetch_scalars(cm_solver *s);
// Whether the steps multiply by the matrix themselves.
bool cm_has_bands(const cm_solver *s);
cm_status cm_run_step(cm_solver *s, cm_step step, cm_array *source, cm_array *image);
// out <- A x
cm_status cm_apply_matrix(cm_solver *s, cm_array *x, cm_array *out);
// Yields `x` itself if there is no preconditioner, and otherwise s->z.
cm_status cm_precondition(cm_solver *s, cm_array *x, cm_array **out);
cm_status cm_note_residual(cm_solver *s, int64_t iteration, double norm);
void cm_report_progress(const cm_solver *s);

// Advances s->x from the residual s->r, whose norm is given, by up to `restart` iterations.
cm_status cm_gmres_cycle(cm_solver *s, double norm);

#endif
