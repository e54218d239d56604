#include "sparse/trend.h"

// After growth by this factor, rounding has erased the right-hand side.
#define DIVERGENT_GROWTH 1e15
// A cycle is idle unless it lowers the best true residual by this factor.
#define USEFUL_GAIN 0.999
#define MOST_IDLE_CYCLES 5
#define FIRST_WINDOW 128
// A plateau can last for some multiple of the number of unknowns, and on a small system for this
// long.
#define LONGEST_SMALL_PLATEAU 500
#define WELL_ON_ITS_WAY 1e-2
#define FLAT_WITHIN 1e-6

static void check_growth(cm_trend *trend, const double *residuals, int64_t at) {
  if (!(residuals[at] <= DIVERGENT_GROWTH * fmax(residuals[0], 1))) {
    trend->verdict = CM_DIVERGED;
  }
}

void cm_judge_cycle(cm_trend *trend, const double *residuals, int64_t count) {
  const double residual = residuals[count - 1];
  if (trend->lowest == 0 || residual < USEFUL_GAIN * trend->lowest) {
    trend->lowest = residual;
    trend->idle_cycles = 0;
  } else if (++trend->idle_cycles == MOST_IDLE_CYCLES) {
    trend->verdict = CM_STAGNATED;
  }
  check_growth(trend, residuals, count - 1);
}

// The residual of Jacobi's method can rise for a long time and then fall. So the method is stuck
// only if that stays level, or wanders where half the digits are already right.
static bool is_stuck(const cm_trend *trend, const cm_problem *problem, double first) {
  const bool past_plateaus = trend->seen > 2 * problem->b->length + LONGEST_SMALL_PLATEAU;
  const bool no_lower = trend->low >= trend->previous_low;
  if (problem->method != CM_JACOBI) {
    return past_plateaus && no_lower;
  }
  const bool level = trend->high <= (1 + FLAT_WITHIN) * trend->low;
  return (level && (past_plateaus || trend->low < WELL_ON_ITS_WAY * first)) ||
         (no_lower && trend->low < sqrt(cm_epsilon(problem->b->type)) * first);
}

// Progress is judged over windows of iterations, each as long as all the earlier ones together.
static void close_window(cm_trend *trend, const cm_problem *problem, double first) {
  if (trend->window_end > 0 && is_stuck(trend, problem, first)) {
    trend->verdict =
        trend->low > 10 * fmax(first, trend->previous_low) ? CM_DIVERGED : CM_STAGNATED;
  }
  trend->high = 0;
  trend->previous_low = trend->low;
  trend->low = INFINITY;
  trend->window_end = trend->window_end > 0 ? 2 * trend->window_end : FIRST_WINDOW;
}

void cm_judge_steps(cm_trend *trend, const cm_problem *problem, const double *residuals,
                    int64_t count) {
  for (; trend->seen < count && trend->verdict == CM_SOLVED; trend->seen++) {
    trend->low = trend->seen > 0 ? fmin(trend->low, residuals[trend->seen]) : residuals[0];
    trend->high = fmax(trend->high, residuals[trend->seen]);
    check_growth(trend, residuals, trend->seen);
    // Conjugate gradients lowers its error at every step, whatever the residual does.
    if (trend->seen == trend->window_end && problem->method != CM_CG) {
      close_window(trend, problem, residuals[0]);
    }
  }
}
