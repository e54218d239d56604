// The running state of a reduction or a scan. Tallies merge, so any split of the work is valid.
#ifndef CM_TALLY_H
#define CM_TALLY_H

#include "math/arithmetic.h"

typedef enum { CM_TALLY_SUM, CM_TALLY_PRODUCT, CM_TALLY_BOUNDS, CM_TALLY_POSITION } cm_tally_kind;

// X(identifier, name in R), grouped by the kind of tally.
#define CM_REDUCERS(X)                                                                             \
  X(SUM, "sum")                                                                                    \
  X(MEAN, "mean")                                                                                  \
  X(VARIANCE, "var")                                                                               \
  X(PRODUCT, "prod")                                                                               \
  X(MAX, "max")                                                                                    \
  X(MIN, "min")                                                                                    \
  X(RANGE, "range")                                                                                \
  X(ANY, "any")                                                                                    \
  X(ALL, "all")                                                                                    \
  X(WHICH_MAX, "which.max")                                                                        \
  X(WHICH_MAX_LAST, "which.max last")                                                              \
  X(WHICH_MIN, "which.min")

#define CM_REDUCER_ID(id, name) CM_REDUCE_##id,
typedef enum { CM_REDUCERS(CM_REDUCER_ID) CM_REDUCER_COUNT } cm_reducer;
#undef CM_REDUCER_ID

typedef struct {
  cm_reducer reducer;
  bool skip_missing;
} cm_tally_rule;

// A program's values form a matrix with `groups` rows (`by_row`) or columns, each of `length`
// elements, possibly none. Every group yields one element, but a range all the smallest and then
// all the largest.
typedef struct {
  cm_tally_rule rule;
  int64_t groups, length;
  bool by_row;
} cm_reduction;

CM_SHARED int cm_results_of_group(cm_reducer reducer) { return reducer == CM_REDUCE_RANGE ? 2 : 1; }

//            sum                           product
// value      the rounded sum               the scaled product
// detail     its rounding error            the power of two
// special    huge and non-finite terms     a missing value
//
//            bounds                        position
// value      the largest                   the best value, as a maximum
// detail     the smallest                  its position, or 0
// special    a missing value               a missing value
typedef struct {
  double value, detail, special, skipped;
} cm_tally;

// Larger terms are summed apart, scaled down, so that partial sums cannot overflow.
#define CM_HUGE_TERM 0x1p900
#define CM_HUGE_SCALE 0x1p128

CM_SHARED cm_tally_kind cm_kind_of(cm_reducer reducer) {
  if (reducer == CM_REDUCE_PRODUCT) {
    return CM_TALLY_PRODUCT;
  }
  return reducer < CM_REDUCE_PRODUCT     ? CM_TALLY_SUM
         : reducer < CM_REDUCE_WHICH_MAX ? CM_TALLY_BOUNDS
                                         : CM_TALLY_POSITION;
}

CM_FORMULA double cm_direction(cm_reducer reducer) {
  return reducer == CM_REDUCE_WHICH_MIN ? -1 : 1;
}

CM_FORMULA cm_tally cm_tally_start(cm_tally_kind kind) {
  cm_tally tally = {0, kind == CM_TALLY_BOUNDS ? INFINITY : 0, 0, 0};
  if (kind != CM_TALLY_SUM) {
    tally.value = kind == CM_TALLY_PRODUCT ? 1 : -INFINITY;
  }
  return tally;
}

CM_FORMULA void cm_add_special(cm_tally *tally, double x) {
  const double sum = tally->special + x;
  tally->special = cm_is_na(tally->special) || cm_is_na(x) ? cm_na() : sum;
}

// Knuth's error-free addition.
CM_FORMULA void cm_add_term(cm_tally *tally, double x) {
  const double sum = tally->value + x;
  const double taken = sum - tally->value;
  tally->detail += (tally->value - (sum - taken)) + (x - taken);
  tally->value = sum;
}

// The power of two is taken out only when the product nears the end of its range.
CM_FORMULA void cm_multiply_factor(cm_tally *tally, double x) {
  const double product = tally->value * x;
  if (fabs(product) > 0x1p-900 && fabs(product) < 0x1p900) {
    tally->value = product;
    return;
  }
  int first = 0;
  int second = 0;
  tally->value = frexp(tally->value, &first) * frexp(x, &second);
  tally->detail += isfinite(tally->value) ? first + second : 0;
}

CM_FORMULA void cm_widen_bounds(cm_tally *tally, double largest, double smallest) {
  tally->value = largest > tally->value ? largest : tally->value;
  tally->detail = smallest < tally->detail ? smallest : tally->detail;
}

CM_FORMULA void cm_offer_extreme(cm_tally *tally, cm_reducer reducer, double x, double position) {
  const bool wins_tie = reducer == CM_REDUCE_WHICH_MAX_LAST
                            ? position > tally->detail
                            : tally->detail == 0 || position < tally->detail;
  if (x > tally->value || (x == tally->value && wins_tie)) {
    tally->value = x;
    tally->detail = position;
  }
}

// `kind` repeats what `rule` implies so that executors can pass it as a constant.
CM_FORMULA void cm_tally_add(cm_tally *tally, cm_tally_kind kind, cm_tally_rule rule, double x,
                             int64_t index) {
  if (kind == CM_TALLY_SUM && fabs(x) < CM_HUGE_TERM) {
    cm_add_term(tally, x);
  } else if (isnan(x)) {
    // Among squared deviations NA is a missing observation, and NaN comes from an infinite one.
    if (rule.skip_missing && (rule.reducer != CM_REDUCE_VARIANCE || cm_is_na(x))) {
      tally->skipped += 1;
    } else {
      cm_add_special(tally, x);
    }
  } else if (kind == CM_TALLY_SUM) {
    cm_add_special(tally, x * (1 / CM_HUGE_SCALE));
  } else if (kind == CM_TALLY_PRODUCT) {
    cm_multiply_factor(tally, x);
  } else if (kind == CM_TALLY_BOUNDS) {
    cm_widen_bounds(tally, x, x);
  } else {
    cm_offer_extreme(tally, rule.reducer, cm_direction(rule.reducer) * x, (double)(index + 1));
  }
}

CM_FORMULA void cm_tally_merge(cm_tally *tally, cm_tally_kind kind, cm_tally_rule rule,
                               const cm_tally *other) {
  if (kind == CM_TALLY_SUM) {
    cm_add_term(tally, other->value);
    tally->detail += other->detail;
  } else if (kind == CM_TALLY_PRODUCT) {
    cm_multiply_factor(tally, other->value);
    tally->detail += other->detail;
  } else if (kind == CM_TALLY_BOUNDS) {
    cm_widen_bounds(tally, other->value, other->detail);
  } else if (other->detail > 0) {
    cm_offer_extreme(tally, rule.reducer, other->value, other->detail);
  }
  if (other->special != 0) {
    cm_add_special(tally, other->special);
  }
  tally->skipped += other->skipped;
}

// Divides with the rounding error included, so that the mean of equal values is that value.
CM_FORMULA double cm_tally_quotient(const cm_tally *tally, double n) {
  const double quotient = tally->value / n;
  const double rest = fma(-quotient, n, tally->value) + tally->detail;
  return quotient + rest / n + tally->special / n * CM_HUGE_SCALE;
}

// The answer for a tally of `length` elements.
CM_FORMULA double cm_tally_result(const cm_tally *tally, cm_tally_rule rule, int64_t length) {
  const bool missing = isnan(tally->special);
  const double count = (double)length - tally->skipped;
  switch (rule.reducer) {
  case CM_REDUCE_SUM:
    return missing ? tally->special : tally->value + tally->detail + tally->special * CM_HUGE_SCALE;
  case CM_REDUCE_MEAN:
    return missing ? tally->special : cm_tally_quotient(tally, count);
  case CM_REDUCE_VARIANCE:
    return count < 2 || cm_is_na(tally->special) ? cm_na() : cm_tally_quotient(tally, count - 1);
  case CM_REDUCE_PRODUCT:
    return missing ? tally->special
           : tally->detail == 0
               ? tally->value
               : ldexp(tally->value, (int)fmax(-4000.0, fmin(tally->detail, 4000.0)));
  case CM_REDUCE_MAX:
    return missing ? tally->special : tally->value;
  case CM_REDUCE_MIN:
  case CM_REDUCE_RANGE:
    return missing ? tally->special : tally->detail;
  case CM_REDUCE_ANY:
    return tally->value == 1 ? 1 : cm_compared(tally->special, 0, false);
  case CM_REDUCE_ALL:
    return tally->detail == 0 ? 0 : cm_compared(tally->special, 0, true);
  default:
    return missing || tally->detail == 0 ? cm_na() : tally->detail;
  }
}

CM_FORMULA void cm_save_tally(void *out, cm_type type, const cm_reduction *how, int64_t group,
                              const cm_tally *tally) {
  cm_save(out, type, group, cm_tally_result(tally, how->rule, how->length));
  if (how->rule.reducer == CM_REDUCE_RANGE) {
    cm_save(out, type, how->groups + group, isnan(tally->special) ? tally->special : tally->value);
  }
}

#endif
