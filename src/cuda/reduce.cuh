// Reduces the values of a source by rows or by columns. A source is a stored array, the interpreter
// or a compiled program: it has a `Value`, a type(), an evaluate() that yields a batch, and
// BATCHES_AT_ONCE for the main loop.
//
// Each group is cut into parts, and a team of adjacent threads tallies one part. The cut depends
// on the shape and the card alone, so the result has the same bits whatever the source.
#ifndef CM_CUDA_REDUCE_CUH
#define CM_CUDA_REDUCE_CUH

#include "cuda/add_batch.cuh"

constexpr int MERGE_WIDTH = 128; // more parts than this are merged in two steps
static_assert(MERGE_WIDTH % WARP == 0, "parts take turns in whole sets");

struct Plan {
  cm_reduction how;
  int64_t parts, teams;
  int team_bits;
  void *out;
  cm_type type;
  cm_tally *partials; // null when each group is one part
  unsigned *tickets;
  // With few rows, each 2^turn_bits parts take turns column by column, so that a warp still reads
  // adjacent memory.
  int turn_bits;
  // The host works these out, as the kernels have no registers to spare.
  int spacing_bits;     // in elements, between those of a batch
  int64_t stride, step; // in memory, between a group's elements and between a batch's
  int64_t round;        // in elements, between a thread's batches
};

template <typename T>
constexpr cm_type TYPE_OF = SAME<T, double>  ? CM_DOUBLE
                            : SAME<T, float> ? CM_SINGLE
                                             : CM_INTEGER;

__device__ inline void merge_lanes(cm_tally &tally, cm_tally_kind kind, cm_tally_rule rule,
                                   int lanes) {
  const bool is_ordinary = __all_sync(~0U, tally.special == 0 && tally.skipped == 0);
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    cm_tally other = {__shfl_down_sync(~0U, tally.value, distance),
                      __shfl_down_sync(~0U, tally.detail, distance)};
    if (!is_ordinary) {
      other.special = __shfl_down_sync(~0U, tally.special, distance);
      other.skipped = __shfl_down_sync(~0U, tally.skipped, distance);
    }
    cm_tally_merge(&tally, kind, rule, &other);
  }
}

// Reads past the multiprocessor's own cache, as another one may just have written.
__device__ inline cm_tally load_fresh(const cm_tally *from) {
  const double2 *halves = reinterpret_cast<const double2 *>(from);
  const double2 first = __ldcg(halves), second = __ldcg(halves + 1);
  return {first.x, first.y, second.x, second.y};
}

// A whole warp calls this, and its first lane gets the result.
__device__ inline cm_tally merge_tallies(cm_tally_kind kind, cm_tally_rule rule,
                                         const cm_tally *tallies, int count) {
  cm_tally tally = cm_tally_start(kind);
#pragma unroll 4
  for (int k = threadIdx.x % WARP; k < count; k += WARP) {
    const cm_tally other = load_fresh(tallies + k);
    cm_tally_merge(&tally, kind, rule, &other);
  }
  merge_lanes(tally, kind, rule, WARP);
  return tally;
}

__device__ inline void finish(const Plan &plan, int64_t group, const cm_tally &tally) {
  cm_save_tally(plan.out, plan.type, &plan.how, group, &tally);
}

// Whether this warp is the last of `count` to get here. It then sees what the first lanes of the
// others have written.
__device__ inline bool arrives_last(unsigned *ticket, unsigned count) {
  unsigned earlier = 0;
  if (threadIdx.x % WARP == 0) {
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(ticket), "r"(count - 1)
                 : "memory");
  }
  __syncwarp();
  return __shfl_sync(~0U, earlier, 0) == count - 1;
}

// Each part of a column is a warp's. Whichever ends last merges them, in their fixed order, which
// saves a launch or two.
__device__ inline void merge_column(const Plan &plan, cm_tally_kind kind, int group, int part) {
  const int parts = int(plan.parts);
  const cm_tally *tallies = plan.partials + group * parts;
  int count = parts;
  if (parts > MERGE_WIDTH) {
    const int set = (group * parts + part) / MERGE_WIDTH;
    if (!arrives_last(plan.tickets + plan.how.groups + set, MERGE_WIDTH)) {
      return;
    }
    const cm_tally merged =
        merge_tallies(kind, plan.how.rule, plan.partials + set * MERGE_WIDTH, MERGE_WIDTH);
    if (threadIdx.x % WARP == 0) {
      plan.partials[plan.teams + set] = merged;
    }
    count = parts / MERGE_WIDTH;
    tallies = plan.partials + plan.teams + group * count;
  }
  if (arrives_last(plan.tickets + group, count)) {
    const cm_tally total = merge_tallies(kind, plan.how.rule, tallies, count);
    if (threadIdx.x % WARP == 0) {
      finish(plan, group, total);
    }
  }
}

// The main loop, which has no ends to watch, for sources whose threads are independent. It starts
// at the group's element `first`, and returns the one at which it stopped.
template <typename Source>
__device__ __forceinline__ int64_t tally_whole_batches(const Source &source, const Plan &plan,
                                                       cm_tally_kind kind, int64_t origin,
                                                       int64_t first, cm_tally &tally) {
  constexpr int COUNT = Source::BATCHES_AT_ONCE;
  const int64_t end =
      plan.how.length - ((BATCH - 1) << plan.spacing_bits) - (COUNT - 1) * plan.round;
  for (; first < end; first += COUNT * plan.round) {
    typename Source::Value values[COUNT][BATCH];
    CM_UNROLL
    for (int b = 0; b < COUNT; b++) {
      evaluate(source, {origin + (first + b * plan.round) * plan.stride, plan.step, BATCH}, false,
               values[b]);
    }
    CM_UNROLL
    for (int b = 0; b < COUNT; b++) {
      add_batch(tally, kind, plan.how.rule, source.type(), values[b],
                {first + b * plan.round, 1 << plan.spacing_bits, BATCH});
    }
  }
  return first;
}

// Adjacent threads read adjacent memory: along a column as a team, or across rows one by one.
template <typename Source>
__device__ __forceinline__ void tally_part(const Source &source, const Plan &plan,
                                           cm_tally_kind kind, int64_t team) {
  const cm_reduction &how = plan.how;
  const int team_size = 1 << plan.team_bits;
  const int member = threadIdx.x & (team_size - 1);
  int64_t group = team;
  int part = 0;
  if (plan.parts > 1) {
    const unsigned across = unsigned(how.by_row ? how.groups : plan.parts);
    group = how.by_row ? unsigned(team) % across : unsigned(team) / across;
    part = how.by_row ? unsigned(team) / across : unsigned(team) % across;
  }
  const bool active = team < plan.teams;
  const int64_t origin = how.by_row ? group : group * how.length;

  cm_tally tally = cm_tally_start(kind);
  const int64_t turn = part & ((1 << plan.turn_bits) - 1);
  int64_t tile = ((part - turn) * BATCH << plan.team_bits) + turn;
  if constexpr (Source::BATCHES_AT_ONCE > 0) {
    tile = active ? tally_whole_batches(source, plan, kind, origin, tile + member, tally) - member
                  : tile;
  }
  for (; __any_sync(~0U, active && tile < how.length); tile += plan.round) {
    const int64_t first = tile + member;
    const Batch batch = {origin + first * plan.stride, plan.step,
                         active ? batch_count(how.length - first, plan.spacing_bits) : 0};
    typename Source::Value values[BATCH] = {};
    evaluate(source, batch,
             plan.step == WARP && team_size == WARP && tile + BATCH * WARP <= how.length, values);
    add_batch(tally, kind, how.rule, source.type(), values,
              {first, 1 << plan.spacing_bits, batch.count});
  }
  merge_lanes(tally, kind, how.rule, team_size);
  if (active && member == 0) {
    if (plan.parts > 1) {
      plan.partials[group * plan.parts + part] = tally;
    } else {
      finish(plan, group, tally);
    }
  }
  if (plan.parts > 1 && !how.by_row) {
    merge_column(plan, kind, int(group), part);
  }
}

template <typename Source>
__device__ __forceinline__ void tally_parts(const Source &source, const Plan &plan,
                                            cm_tally_kind kind) {
  const int64_t teams_in_grid = int64_t(gridDim.x) * blockDim.x >> plan.team_bits;
  for (int64_t team = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) >> plan.team_bits;
       __any_sync(~0U, team < plan.teams); team += teams_in_grid) {
    tally_part(source, plan, kind, team);
  }
}

#endif
