// The steps of the iterative solvers. A step is one pass over some vectors that also forms up to
// two sums, and then a conclusion that turns the sums into scalars. The scalars stay on the device,
// so the host issues many iterations without waiting, and steps issued after a stop do nothing.
#ifndef CM_STEPS_H
#define CM_STEPS_H

#include "math/sparse.h"

// X(identifier, whether it starts from A times the source vector)
#define CM_STEPS(X)                                                                                \
  X(RESIDUAL, true)                                                                                \
  X(DIVIDE, false)                                                                                 \
  X(SWEEP, true)                                                                                   \
  X(CG_PROJECT, false)                                                                             \
  X(CG_TURN, false)                                                                                \
  X(CG_MEASURE, true)                                                                              \
  X(CG_TURN_AND_MEASURE, true)                                                                     \
  X(CG_ADVANCE, false)                                                                             \
  X(BI_TURN, false)                                                                                \
  X(BI_MEASURE, true)                                                                              \
  X(BI_ADVANCE, false)                                                                             \
  X(BI_SMOOTH, true)                                                                               \
  X(BI_FINISH, false)

#define CM_STEP_ID(id, multiplies) CM_STEP_##id,
typedef enum { CM_STEPS(CM_STEP_ID) CM_STEP_COUNT } cm_step;
#undef CM_STEP_ID

typedef enum { CM_RUNNING, CM_PAUSED, CM_BROKEN } cm_run_state;

// The host collects the residuals before this ring wraps.
#define CM_HISTORY_LENGTH 256
// The most steps in two iterations.
#define CM_LONGEST_CYCLE 14

typedef struct {
  double rho, previous_rho, alpha, omega;
  double owed;              // the multiple of p that conjugate gradients has yet to add to x
  double goal;              // the residual norm at which to pause
  int64_t iteration, first; // `first` is the iteration of the last restart
  int32_t state;            // a cm_run_state
  uint32_t arrivals;        // for the executor, which leaves it at 0
  double history[CM_HISTORY_LENGTH];
} cm_solver_scalars;

// Without bands, the caller has already put A times `source` in `image`.
typedef struct {
  cm_step step;
  cm_type type;
  int64_t length;
  cm_bands bands;
  cm_solver_scalars *scalars;
  const void *b, *diagonal, *source;
  void *image, *x, *r, *p, *t, *shadow;
} cm_step_call;

#define CM_STEP_MULTIPLIES(id, multiplies) | (multiplies) << CM_STEP_##id
CM_SHARED bool cm_step_multiplies(cm_step step) {
  return ((0 CM_STEPS(CM_STEP_MULTIPLIES)) >> step & 1) != 0;
}
#undef CM_STEP_MULTIPLIES

// How many sums the step forms.
CM_SHARED int cm_step_sums(cm_step step) {
  if (step == CM_STEP_BI_SMOOTH || step == CM_STEP_BI_FINISH) {
    return 2;
  }
  return step != CM_STEP_DIVIDE && step != CM_STEP_CG_TURN && step != CM_STEP_BI_TURN &&
         step != CM_STEP_BI_ADVANCE;
}

typedef struct {
  double alpha, beta, omega;
} cm_weights;

CM_FORMULA cm_weights cm_step_weights(cm_step step, const cm_solver_scalars *s) {
  const double ratio = s->rho / s->previous_rho;
  const cm_weights out = {
      step == CM_STEP_CG_TURN || step == CM_STEP_CG_TURN_AND_MEASURE ? s->owed : s->alpha,
      step == CM_STEP_BI_TURN ? ratio * (s->alpha / s->omega) : ratio, s->omega};
  return out;
}

#define CM_AT(vector) cm_load(v->vector, type, i)
#define CM_SET(vector, value) cm_save(v->vector, type, i, value)

// `source` may be another of the vectors, so each step reads all that it needs before it writes.
CM_FORMULA void cm_step_element(cm_step step, cm_type type, const cm_step_call *v, cm_weights w,
                                int64_t i, double *sums) {
  const bool turning = step == CM_STEP_CG_TURN_AND_MEASURE;
  const bool fused = turning || (cm_step_multiplies(step) && v->bands.count > 0);
  const cm_blend operand = {turning, v->source, v->p, w.beta, 0};
  const double source = cm_blend_at(operand, type, i);
  // Asked for early, so that they arrive with the product's operands.
  const double x_before = turning ? CM_AT(x) : 0, p_before = turning ? CM_AT(p) : 0;
  const double image = fused ? cm_banded_row(&v->bands, type, operand, i, true)
                       : step == CM_STEP_CG_PROJECT || step == CM_STEP_CG_TURN ? 0
                                                                               : CM_AT(image);
  switch (step) {
  case CM_STEP_RESIDUAL:
  case CM_STEP_SWEEP: {
    const double r = CM_AT(b) - image;
    sums[0] += r * r;
    // A sweep's result goes to `p`, as its neighbours still need `x`.
    if (step == CM_STEP_SWEEP) {
      CM_SET(p, source + w.omega * r / CM_AT(diagonal));
    } else {
      CM_SET(r, r);
    }
    return;
  }
  case CM_STEP_DIVIDE:
    CM_SET(image, source / CM_AT(diagonal));
    return;
  case CM_STEP_CG_PROJECT:
    sums[0] += CM_AT(r) * source;
    return;
  case CM_STEP_CG_TURN: {
    const double p = CM_AT(p), x = CM_AT(x);
    CM_SET(x, x + w.alpha * p);
    CM_SET(p, source + w.beta * p);
    return;
  }
  // Needs bands. The new direction goes to `t`, as its neighbours still need the old one.
  case CM_STEP_CG_TURN_AND_MEASURE:
    sums[0] += image * source;
    CM_SET(x, x_before + w.alpha * p_before);
    CM_SET(t, source);
    CM_SET(image, image);
    return;
  case CM_STEP_CG_ADVANCE: {
    const double r = source - w.alpha * image;
    sums[0] += r * r;
    CM_SET(r, r);
    return;
  }
  case CM_STEP_BI_TURN:
    CM_SET(p, source + w.beta * (CM_AT(p) - w.omega * image));
    return;
  case CM_STEP_CG_MEASURE:
  case CM_STEP_BI_MEASURE:
  case CM_STEP_BI_SMOOTH:
    sums[0] += image * (step == CM_STEP_CG_MEASURE   ? source
                        : step == CM_STEP_BI_MEASURE ? CM_AT(shadow)
                                                     : CM_AT(r));
    sums[1] += step == CM_STEP_BI_SMOOTH ? image * image : 0;
    if (fused) {
      CM_SET(image, image);
    }
    return;
  default: {
    const double length = step == CM_STEP_BI_FINISH ? w.omega : w.alpha;
    const double x = CM_AT(x) + length * source, r = CM_AT(r) - length * image;
    sums[0] += r * r;
    sums[1] += step == CM_STEP_BI_FINISH ? r * CM_AT(shadow) : 0;
    CM_SET(x, x);
    CM_SET(r, r);
  }
  }
}

#undef CM_AT
#undef CM_SET

CM_FORMULA void cm_record_residual(cm_solver_scalars *s, double square) {
  const double norm = sqrt(square);
  s->history[s->iteration % CM_HISTORY_LENGTH] = norm;
  if (!isfinite(norm) || (norm <= s->goal && s->iteration > s->first)) {
    s->state = CM_PAUSED;
  }
}

CM_FORMULA void cm_conclude_step(cm_step step, cm_solver_scalars *s, const double *sums) {
  switch (step) {
  case CM_STEP_RESIDUAL:
    s->rho = sums[0];
    return;
  case CM_STEP_SWEEP:
    // This is the residual before the sweep, whose result is dropped if that was small enough.
    cm_record_residual(s, sums[0]);
    s->iteration += s->state == CM_RUNNING;
    return;
  case CM_STEP_CG_PROJECT:
    s->rho = sums[0];
    s->state = sums[0] > 0 ? CM_RUNNING : CM_BROKEN;
    return;
  case CM_STEP_CG_MEASURE:
  case CM_STEP_CG_TURN_AND_MEASURE:
    s->owed = 0;
    s->alpha = s->rho / sums[0];
    s->state = s->alpha > 0 && isfinite(s->alpha) ? CM_RUNNING : CM_BROKEN;
    return;
  case CM_STEP_BI_MEASURE:
    s->alpha = s->rho / sums[0];
    if (s->alpha == 0 || !isfinite(s->alpha)) {
      s->state = s->iteration > s->first ? CM_PAUSED : CM_BROKEN;
    }
    return;
  case CM_STEP_BI_SMOOTH:
    s->omega = sums[1] > 0 ? sums[0] / sums[1] : 0;
    return;
  default:
    s->iteration++;
    s->owed = step == CM_STEP_CG_ADVANCE ? s->alpha : 0;
    cm_record_residual(s, sums[0]);
    s->previous_rho = s->rho;
    s->rho = sums[step == CM_STEP_BI_FINISH];
    if (step == CM_STEP_BI_FINISH && (s->rho == 0 || s->omega == 0)) {
      s->state = CM_PAUSED;
    }
  }
}

#endif
