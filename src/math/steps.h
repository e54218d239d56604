// The steps of the iterative solvers. A step is one pass over some vectors that also forms up to
// four sums, and then a conclusion that turns the sums into scalars. The scalars stay on the
// device, so the host issues many iterations without waiting, and steps issued after a stop do
// nothing.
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
  X(CG_ADVANCE, false)                                                                             \
  X(CG_WHOLE, true)                                                                                \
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
#define CM_MOST_SUMS 4
// Up to this length a launch costs more than a step, so one kernel runs a whole batch.
#define CM_LONGEST_RESIDENT ((int64_t)1 << 19)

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
  void *image, *x, *r, *p, *shadow;
  void *next_image, *next_r, *next_p;
} cm_step_call;

#define CM_STEP_MULTIPLIES(id, multiplies) | (multiplies) << CM_STEP_##id
CM_SHARED bool cm_step_multiplies(cm_step step) {
  return ((0 CM_STEPS(CM_STEP_MULTIPLIES)) >> step & 1) != 0;
}
#undef CM_STEP_MULTIPLIES

// How many sums the step forms.
CM_SHARED int cm_step_sums(cm_step step) {
  if (step == CM_STEP_CG_WHOLE) {
    return CM_MOST_SUMS;
  }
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
  const cm_weights out = {step == CM_STEP_CG_TURN || step == CM_STEP_CG_WHOLE ? s->owed : s->alpha,
                          step == CM_STEP_BI_TURN ? ratio * (s->alpha / s->omega) : ratio,
                          step == CM_STEP_CG_WHOLE ? s->alpha : s->omega};
  return out;
}

#define CM_AT(vector) cm_load(v->vector, type, i)
#define CM_SET(vector, value) cm_save(v->vector, type, i, value)

// An iteration of conjugate gradients in one step, for bands and no preconditioner. It finishes the
// last iteration's update, and writes to second vectors, as its neighbours still need the old ones.
// The square of the image is scaled by the last step length, to stay in range.
CM_FORMULA void cm_whole_cg_element(cm_type type, const cm_step_call *v, cm_weights w, int64_t i,
                                    double *sums) {
  const cm_blend direction = {true, v->r, v->image, v->p, w.alpha, w.beta, 0};
  const double x = CM_AT(x) + w.alpha * CM_AT(p);
  const double r = cm_blend_start(direction, type, i), p = cm_blend_at(direction, type, i);
  const double image = cm_narrow(cm_banded_row(&v->bands, type, direction, i, true), type);
  sums[0] += r * r;
  sums[1] += p * image;
  sums[2] += r * image;
  sums[3] += (w.omega * image) * (w.omega * image);
  CM_SET(x, x);
  CM_SET(next_r, r);
  CM_SET(next_p, p);
  CM_SET(next_image, image);
}

// `source` may be another of the vectors, so each step reads all that it needs before it writes.
CM_FORMULA void cm_step_element(cm_step step, cm_type type, const cm_step_call *v, cm_weights w,
                                int64_t i, double *sums) {
  if (step == CM_STEP_CG_WHOLE) {
    cm_whole_cg_element(type, v, w, i, sums);
    return;
  }
  const bool fused = cm_step_multiplies(step) && v->bands.count > 0;
  const cm_blend operand = {false, v->source, NULL, NULL, 0, 0, 0};
  const double source = CM_AT(source);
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
  // It applies a diagonal preconditioner on the way.
  case CM_STEP_CG_PROJECT: {
    const double z = v->diagonal != NULL ? cm_narrow(source / CM_AT(diagonal), type) : source;
    sums[0] += CM_AT(r) * z;
    if (v->diagonal != NULL) {
      CM_SET(image, z);
    }
    return;
  }
  case CM_STEP_CG_TURN: {
    const double p = CM_AT(p), x = CM_AT(x);
    CM_SET(x, x + w.alpha * p);
    CM_SET(p, source + w.beta * p);
    return;
  }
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

CM_FORMULA void cm_choose_step_length(cm_solver_scalars *s, double curvature) {
  s->alpha = s->rho / curvature;
  s->state = s->alpha > 0 && isfinite(s->alpha) ? CM_RUNNING : CM_BROKEN;
}

// The next direction needs the next residual's norm, which is predicted from this step's sums. The
// next step measures it anew, so errors do not build up (Chen and Carson 2020).
CM_FORMULA void cm_conclude_whole_cg(cm_solver_scalars *s, const double *sums) {
  const double scale = s->alpha;
  s->owed = 0;
  s->rho = s->previous_rho = sums[0];
  cm_record_residual(s, sums[0]);
  if (s->state == CM_RUNNING) {
    cm_choose_step_length(s, sums[1]);
  }
  if (s->state == CM_RUNNING) {
    const double growth = s->alpha / scale;
    const double predicted = sums[0] - 2 * s->alpha * sums[2] + growth * growth * sums[3];
    // If the first scale was far off, the directions start afresh with the right one.
    s->rho = growth > 1e-90 && growth < 1e90 ? fmax(predicted, 0.0) : 0;
    s->owed = s->alpha;
    s->iteration++;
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
    s->owed = 0;
    cm_choose_step_length(s, sums[0]);
    return;
  case CM_STEP_CG_WHOLE:
    cm_conclude_whole_cg(s, sums);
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
