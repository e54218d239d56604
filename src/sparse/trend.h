// Watches the residuals of an iterative method, to end a run that is getting nowhere.
#ifndef CM_TREND_H
#define CM_TREND_H

#include "sparse/krylov.h"

// Start it as zeros. Residuals are relative to the right-hand side.
typedef struct {
  cm_outcome verdict; // CM_SOLVED while there is hope
  double lowest;      // of the true residuals
  int idle_cycles;
  int64_t seen, window_end;
  double low, high, previous_low; // in this window of iterations, and in the one before
} cm_trend;

// Takes the true residual at the start of a cycle, which is the last of `count`.
void cm_judge_cycle(cm_trend *trend, const double *residuals, int64_t count);
// Takes the method's own estimates, within a cycle.
void cm_judge_steps(cm_trend *trend, const cm_problem *problem, const double *residuals,
                    int64_t count);

#endif
