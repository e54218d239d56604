// The arguments of the back ends' primitives that scan, sort, select, filter and group.
#ifndef CM_ORDERING_H
#define CM_ORDERING_H

#include "math/tally.h"
#include "runtime/status.h"

// Each element of `out`, which may be `in`, is the reduction of all up to it. A product needs a
// floating type. An integer sum is NA from its first overflow on.
typedef struct {
  cm_reducer reducer;
  cm_type type;
  int64_t length;
  const void *in;
  void *out;
} cm_scan_call;

// Stable and ascending, with -0 equal to 0 and the positive NaNs last. An integer NA is just the
// smallest integer. Any followers move with the keys; they are integers, or doubles beside doubles.
typedef struct {
  cm_type type, follower_type;
  int64_t length;
  int bits; // the keys differ in no others than so many of the lowest
  const void *keys, *followers;
  void *sorted_keys, *sorted_followers;
} cm_sort_call;

#define CM_MOST_RANKS 32

// The elements that sorting would put at these 0-based places, with missing values last.
typedef struct {
  cm_type type;
  int64_t length;
  const void *data;
  int count;
  int64_t ranks[CM_MOST_RANKS];
  double *out;
} cm_rank_call;

// The `values` at which the mask is true, or with none their 1-based positions.
typedef struct cm_filter_call {
  cm_type type;
  int64_t length;
  const int32_t *mask;
  const void *values;
  bool keeps_missing; // an NA in the mask then gives NA
  // The back end sets these two, and then calls provide(), which sets `out`.
  int64_t count;
  bool has_missing;
  cm_status (*provide)(struct cm_filter_call *self);
  void *out, *context;
} cm_filter_call;

// A copy of the positions, each NA or from 1 to `extent`, with NA for any that comes again later.
typedef struct {
  int64_t length, extent;
  const int32_t *positions;
  int32_t *out;
} cm_repeats_call;

// Sums of the rows of a matrix by group. Group g has the rows order[starts[g] to starts[g + 1] -
// 1], all counted from 1. `out` has a row for each group.
typedef struct {
  cm_type type;
  int64_t rows, cols, groups;
  const void *values;
  const int32_t *order, *starts;
  bool skip_missing;
  double *out;
} cm_group_call;

#endif
