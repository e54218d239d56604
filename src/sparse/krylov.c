// Every method runs in cycles. A cycle starts from the true residual, and ends when the method's
// own estimate is small enough or its recurrence is spent; only a true residual ends the run.
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/reduce.h"
#include "sparse/krylov_state.h"

// How many iterations are issued before waiting to see whether the run has stopped. Our own steps
// do nothing after a stop, but library calls still run, so a batch with none of those can be
// longer.
#define SMALLEST_BATCH 4
#define LARGEST_BATCH 32
#define UNBROKEN_FACTOR 4

static void swap(cm_array **a, cm_array **b) {
  cm_array *first = *a;
  *a = *b;
  *b = first;
}

// Whether an iteration is one step. That step reads its neighbours, so it writes to second vectors,
// and it learns the residual of the iterate before it.
static bool is_one_step(const cm_solver *s) {
  return s->problem.method == CM_JACOBI || s->next_p != NULL;
}

static void swap_buffers(cm_solver *s) {
  if (s->problem.method == CM_JACOBI) {
    swap(&s->x, &s->p);
    return;
  }
  swap(&s->r, &s->next_r);
  swap(&s->p, &s->next_p);
  swap(&s->q, &s->next_q);
}

static cm_status jacobi_iteration(cm_solver *s) {
  CM_TRY(cm_run_step(s, CM_STEP_SWEEP, s->x, s->q));
  swap_buffers(s);
  return CM_OK;
}

// Hestenes and Stiefel (1952).
static cm_status cg_iteration(cm_solver *s) {
  if (is_one_step(s)) {
    CM_TRY(cm_run_step(s, CM_STEP_CG_WHOLE, s->r, s->q));
    swap_buffers(s);
    return CM_OK;
  }
  // A diagonal preconditioner needs no pass of its own, as the projection applies it.
  cm_array *z = s->r;
  CM_TRY(s->lower != NULL ? cm_precondition(s, s->r, &z) : CM_OK);
  CM_TRY(s->z != NULL ? cm_run_step(s, CM_STEP_CG_PROJECT, z, s->z) : CM_OK);
  CM_TRY(cm_run_step(s, CM_STEP_CG_TURN, s->z != NULL ? s->z : s->r, NULL));
  CM_TRY(cm_run_step(s, CM_STEP_CG_MEASURE, s->p, s->q));
  return cm_run_step(s, CM_STEP_CG_ADVANCE, s->r, s->q);
}

// Van der Vorst (1992), preconditioned on the right.
static cm_status bicgstab_iteration(cm_solver *s) {
  cm_array *z = NULL;
  CM_TRY(cm_run_step(s, CM_STEP_BI_TURN, s->r, s->q));
  CM_TRY(cm_precondition(s, s->p, &z));
  CM_TRY(cm_run_step(s, CM_STEP_BI_MEASURE, z, s->q));
  CM_TRY(cm_run_step(s, CM_STEP_BI_ADVANCE, z, s->q));
  CM_TRY(cm_precondition(s, s->r, &z));
  CM_TRY(cm_run_step(s, CM_STEP_BI_SMOOTH, z, s->t));
  return cm_run_step(s, CM_STEP_BI_FINISH, z, s->t);
}

static cm_status issue(cm_solver *s, int64_t count) {
  static cm_status (*const iterations[])(cm_solver *) = {jacobi_iteration, cg_iteration,
                                                         bicgstab_iteration};
  for (int64_t k = 0; k < count; k++) {
    CM_TRY(iterations[s->problem.method](s));
  }
  return CM_OK;
}

// The steps of two iterations repeat, so the back end can take the whole batch at once.
static cm_status issue_unbroken(cm_solver *s, int64_t count) {
  cm_step_call calls[CM_LONGEST_CYCLE];
  s->recording = calls;
  const cm_status status = issue(s, 2);
  const int period = (int)(s->recording - calls), steps = (int)count * period / 2;
  s->recording = NULL;
  CM_TRY(status);
  cm_device.counters.fused_passes += steps;
  return cm_backend_in_order()->steps(calls, period, steps);
}

// Batches grow with the run, so that few steps are wasted after a stop.
static cm_status run_batch(cm_solver *s) {
  const bool unbroken = cm_has_bands(s) && s->lower == NULL;
  const int64_t before = s->scalars.iteration;
  const int64_t wanted = cm_smaller(SMALLEST_BATCH + before / 4, LARGEST_BATCH);
  // With so few elements a whole batch is one kernel, which returns at a stop, so it can be long.
  const bool small = unbroken && s->problem.a.banded.diagonals->length <= CM_LONGEST_RESIDENT;
  const int64_t size = small ? CM_HISTORY_LENGTH - 2 : wanted * (unbroken ? UNBROKEN_FACTOR : 1);
  const int64_t count = cm_smaller(size, s->problem.most - before);
  CM_TRY(unbroken ? issue_unbroken(s, count) : issue(s, count));
  CM_TRY(cm_fetch_scalars(s));
  const int64_t done = s->scalars.iteration - before, swaps = unbroken ? 0 : count;
  if (is_one_step(s) && (swaps + done) % 2 != 0) {
    swap_buffers(s);
  }
  const int64_t first = before + !is_one_step(s);
  for (int64_t k = first; k < first + done; k++) {
    CM_TRY(cm_note_residual(s, k, s->scalars.history[k % CM_HISTORY_LENGTH]));
  }
  return CM_OK;
}

static cm_status run_cycle(cm_solver *s, double norm) {
  // Far below the true residual, the recurrence's own would go on to underflow.
  s->scalars.goal = fmax(s->problem.tolerance * s->size, norm * pow(cm_epsilon(s->x->type), 2));
  if (s->problem.method == CM_GMRES) {
    return cm_gmres_cycle(s, norm);
  }
  if (s->shadow != NULL) {
    CM_TRY(cm_compute_over(s->shadow, s->r));
  }
  CM_TRY(cm_send_scalars(s));
  while (s->scalars.state == CM_RUNNING && s->scalars.iteration < s->problem.most &&
         s->trend.verdict == CM_SOLVED) {
    CM_TRY(run_batch(s));
    if (s->problem.tolerance > 0) {
      cm_judge_steps(&s->trend, &s->problem, s->residuals, s->scalars.iteration);
    }
    cm_report_progress(s);
  }
  return s->scalars.owed == 0
             ? CM_OK
             : cm_compute_over(s->x, cm_binary(CM_OP_ADD, s->x, cm_times(s->p, s->scalars.owed)));
}

static cm_status restart(cm_solver *s, double *norm) {
  const int64_t iteration = s->scalars.iteration;
  s->scalars = (cm_solver_scalars){.previous_rho = INFINITY,
                                   .alpha = 1,
                                   .omega = s->problem.method == CM_JACOBI ? s->problem.omega : 1,
                                   .iteration = iteration,
                                   .first = iteration};
  CM_TRY(cm_send_scalars(s));
  CM_TRY(cm_run_step(s, CM_STEP_RESIDUAL, s->x, s->q));
  CM_TRY(cm_fetch_scalars(s));
  *norm = sqrt(s->scalars.rho);
  s->size = s->size > 0 ? s->size : *norm > 0 ? *norm : 1;
  return cm_note_residual(s, iteration, *norm);
}

// For a run that has not solved its system. With no tolerance, taking all the steps is success.
static cm_outcome outcome_so_far(const cm_solver *s, double norm, bool broken) {
  if (!isfinite(norm)) {
    return CM_DIVERGED;
  }
  if (broken) {
    return CM_BROKE_DOWN;
  }
  const bool exhausted = s->problem.tolerance > 0 && s->scalars.iteration == s->problem.most;
  return exhausted && s->trend.verdict == CM_SOLVED ? CM_EXHAUSTED : s->trend.verdict;
}

static cm_status run(cm_solver *s, cm_outcome *outcome) {
  const double tolerance = s->problem.tolerance, negligible = pow(cm_epsilon(s->x->type), 3);
  for (bool broken = false;; broken = s->scalars.state == CM_BROKEN) {
    double norm = 0;
    CM_TRY(restart(s, &norm));
    const bool solved = norm <= (tolerance > 0 ? tolerance : negligible) * s->size;
    // Further steps would change nothing.
    while (solved && tolerance == 0 && s->scalars.iteration < s->problem.most) {
      CM_TRY(cm_note_residual(s, ++s->scalars.iteration, norm));
    }
    if (tolerance > 0 && s->trend.verdict == CM_SOLVED) {
      cm_judge_cycle(&s->trend, s->residuals, s->scalars.iteration + 1);
    }
    *outcome = solved ? CM_SOLVED : outcome_so_far(s, norm, broken);
    if (solved || *outcome != CM_SOLVED || s->scalars.iteration == s->problem.most) {
      return CM_OK;
    }
    CM_TRY(run_cycle(s, norm));
  }
}

cm_status cm_iterate(const cm_problem *problem, cm_solution *out) {
  cm_solver s = {.problem = *problem};
  const cm_any_matrix *a = &problem->a;
  cm_array *values = a->dense.array != NULL     ? a->dense.array
                     : a->sparse.values != NULL ? a->sparse.values
                                                : a->banded.diagonals;
  const cm_type type = cm_floating_type(values, problem->b);
  double start_size = 0;
  CM_TRY(cm_norm2(problem->b, &s.size));
  CM_TRY(s.size == 0 ? cm_norm2(problem->start, &start_size) : CM_OK);
  // Scaling by a power of two is exact, and keeps the sums of squares in range.
  const double scale = cm_unit_scale(s.size + start_size);
  s.size *= scale;
  s.problem.b = cm_store(cm_cast(cm_times(cm_cast(problem->b, CM_DOUBLE), scale), type));
  CM_NEED(s.problem.b);
  // With b = 0 the solution is known, and no relative tolerance could be met on the way to it.
  const double start_scale = s.size == 0 && problem->tolerance > 0 ? 0 : scale;
  s.x = cm_copy(cm_cast(cm_times(cm_cast(problem->start, CM_DOUBLE), start_scale), type));
  CM_NEED(s.x);
  CM_TRY(cm_prepare_solver(&s));
  CM_TRY(run(&s, &out->outcome));
  CM_TRY(cm_compute_over(s.x, cm_binary(CM_OP_DIVIDE, s.x, cm_number(scale))));
  *out = (cm_solution){out->outcome, s.x, s.scalars.iteration, s.residuals};
  return CM_OK;
}
