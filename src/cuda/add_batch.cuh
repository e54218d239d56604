// Adds a batch of values to a tally. All but products have a quick way, which takes ordinary
// values in their own type and otherwise leaves the tally alone.
#ifndef CM_CUDA_ADD_BATCH_CUH
#define CM_CUDA_ADD_BATCH_CUH

#include "cuda/batch.cuh"
#include "math/tally.h"

// In the three that follow, values beyond the batch's count are zero.

__device__ inline bool sum_quickly(cm_tally &tally, const double (&values)[BATCH]) {
  cm_tally trial = tally;
  FOR_BATCH(v) {
    cm_add_term(&trial, values[v]);
  }
  const bool ordinary = fabs(trial.value) + fabs(trial.detail) < CM_HUGE_TERM;
  if (ordinary) {
    tally = trial;
  }
  return ordinary;
}

// Singles that are near enough in size add up exactly in a double.
__device__ inline bool sum_quickly(cm_tally &tally, const float (&values)[BATCH]) {
  constexpr int SPARE_BITS = 53 - 24 - 3, MANTISSA_BITS = 23, NOT_FINITE = 255;
  static_assert(BATCH <= 1 << 3, "three bits are kept for carries");
  uint32_t largest = 0, below_smallest = ~0U;
  double sum = 0;
  FOR_BATCH(v) {
    const uint32_t size = __float_as_uint(values[v]) & INT32_MAX;
    largest = max(largest, size);
    below_smallest = min(below_smallest, size - 1); // which passes over a zero
    sum += values[v];
  }
  const int highest = largest >> MANTISSA_BITS, lowest = below_smallest >> MANTISSA_BITS;
  const bool exact = highest < NOT_FINITE && highest - lowest <= SPARE_BITS;
  if (exact) {
    cm_add_term(&tally, sum);
  }
  return exact;
}

__device__ inline bool sum_quickly(cm_tally &tally, const int32_t (&values)[BATCH]) {
  int64_t sum = 0;
  bool missing = false;
  FOR_BATCH(v) {
    sum += values[v];
    missing |= is_na(values[v]);
  }
  if (!missing) {
    cm_add_term(&tally, double(sum));
  }
  return !missing;
}

// The interpreter holds any type as doubles, and must still give the bits of a typed kernel.
template <typename As, typename T>
__device__ inline bool sum_quickly_as(cm_tally &tally, const T (&values)[BATCH], int count) {
  As terms[BATCH];
  FOR_BATCH(v) {
    terms[v] = v < count ? convert<As>(values[v]) : 0;
  }
  return sum_quickly(tally, terms);
}

template <typename T>
__device__ inline bool bound_quickly(cm_tally &tally, const T (&values)[BATCH], int count) {
  T largest = values[0], smallest = values[0];
  bool missing = false;
  FOR_BATCH(v) {
    const T x = v < count ? values[v] : values[0];
    largest = x > largest ? x : largest;
    smallest = x < smallest ? x : smallest;
    missing |= is_missing(x);
  }
  if (!missing && count > 0) {
    cm_widen_bounds(&tally, largest, smallest);
  }
  return !missing;
}

template <typename T>
__device__ inline bool compare_quickly(cm_tally &tally, cm_reducer reducer,
                                       const T (&values)[BATCH], Batch places) {
  const T direction = reducer == CM_REDUCE_WHICH_MIN ? -1 : 1;
  const bool last_wins = reducer == CM_REDUCE_WHICH_MAX_LAST;
  T best = 0;
  int at = 0;
  bool missing = false;
  FOR_BATCH(v) {
    const bool absent = is_missing(values[v]);
    const T x = direction * (absent ? 0 : values[v]);
    const bool wins = v < places.count && (v == 0 || x > best || (last_wins && x == best));
    best = wins ? x : best;
    at = wins ? v : at;
    missing |= v < places.count && absent;
  }
  if (!missing && places.count > 0) {
    cm_offer_extreme(&tally, reducer, cm_direction(reducer) * double(direction * best),
                     double(places.first + at * places.step + 1));
  }
  return !missing;
}

// `type` is that of the values, whatever their C type.
template <typename T>
__device__ __forceinline__ void add_batch(cm_tally &tally, cm_tally_kind kind, cm_tally_rule rule,
                                          cm_type type, const T (&values)[BATCH], Batch places) {
  const int count = places.count;
  bool done = false;
  if (kind == CM_TALLY_SUM) {
    done = CM_BY_FLOATING_TYPE(type, sum_quickly_as<float>(tally, values, count),
                               sum_quickly_as<double>(tally, values, count),
                               sum_quickly_as<int32_t>(tally, values, count));
  } else if (kind == CM_TALLY_BOUNDS) {
    done = bound_quickly(tally, values, count);
  } else if (kind == CM_TALLY_POSITION) {
    done = compare_quickly(tally, rule.reducer, values, places);
  }
  if (done) {
    return;
  }
  FOR_BATCH(v) {
    if (v < count) {
      cm_tally_add(&tally, kind, rule, convert<double>(values[v]), places.first + v * places.step);
    }
  }
}

#endif
