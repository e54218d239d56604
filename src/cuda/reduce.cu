// Runs a fused program and reduces its values by rows or by columns.
//
// Each group is cut into parts, and a team of adjacent threads tallies one part. The cut depends
// on the shape and the card alone, so the result has the same bits whatever program produced the
// values.
#include <algorithm>

#include "cuda/interpreter.cuh"

// For each multiprocessor: a whole number of waves of every kernel below, so that none ends with
// the card half idle.
constexpr int64_t THREADS_WANTED = 20 * MAX_WARPS * WARP;
constexpr int MIN_ROUNDS = 4; // of work for a thread, before a group is cut
constexpr int64_t MOST_THREADS = 1 << 21;
constexpr int FEW_ROWS = 128;
constexpr int MERGE_WIDTH = 128; // more parts than this are merged in two steps
static_assert(MERGE_WIDTH % WARP == 0, "parts take turns in whole sets");

struct Plan {
  cm_reduction how;
  int64_t parts, teams;
  int team_bits;
  void *out;
  cm_type type;
  cm_tally *partials; // null when each group is one part
  // With few rows, each 2^turn_bits parts take turns column by column, so that a warp still reads
  // adjacent memory.
  int turn_bits;
  // The host works these out, as the kernels have no registers to spare.
  int spacing_bits;     // in elements, between those of a batch
  int64_t stride, step; // in memory, between a group's elements and between a batch's
  int64_t round;        // in elements, between a thread's batches
};

static __device__ void merge_lanes(cm_tally &tally, cm_tally_kind kind, cm_tally_rule rule,
                                   int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    const cm_tally other = {__shfl_down_sync(~0U, tally.value, distance),
                            __shfl_down_sync(~0U, tally.detail, distance),
                            __shfl_down_sync(~0U, tally.special, distance),
                            __shfl_down_sync(~0U, tally.skipped, distance)};
    cm_tally_merge(&tally, kind, rule, &other);
  }
}

static __device__ void finish(const Plan &plan, int64_t group, const cm_tally &tally) {
  cm_save(plan.out, plan.type, group, cm_tally_result(&tally, plan.how.rule, plan.how.length));
}

// Stands in for a program that only reads stored doubles.
struct Stored {
  const double *data;
};

static __device__ void evaluate(const Stored &source, Batch batch, bool, double (&values)[BATCH]) {
  const double *from = source.data + batch.first;
  FOR_BATCH(v) {
    // Keeps the compiler from working each address out anew, at ten times the cost of the step.
    asm volatile("" : "+l"(from));
    values[v] = v < batch.count ? __ldg(from) : 0;
    from += batch.step;
  }
}

static __device__ __forceinline__ void add_batch(cm_tally &tally, cm_tally_kind kind,
                                                 cm_tally_rule rule, const double (&values)[BATCH],
                                                 Batch places) {
  bool ordinary = kind == CM_TALLY_SUM;
  FOR_BATCH(v) {
    ordinary &= v >= places.count || fabs(values[v]) < CM_HUGE_TERM;
  }
  if (ordinary) {
    FOR_BATCH(v) {
      if (v < places.count) {
        cm_add_term(&tally, values[v]);
      }
    }
    return;
  }
  FOR_BATCH(v) {
    if (v < places.count) {
      cm_tally_add(&tally, kind, rule, values[v], places.first + v * places.step);
    }
  }
}

// Adjacent threads read adjacent memory: along a column as a team, or across rows one by one.
template <typename Source>
static __device__ __forceinline__ void tally_part(const Source &source, const Plan &plan,
                                                  cm_tally_kind kind, int64_t team) {
  const cm_reduction &how = plan.how;
  const int team_size = 1 << plan.team_bits;
  const int member = threadIdx.x & (team_size - 1);
  int64_t group = team;
  int64_t part = 0;
  if (plan.parts > 1) {
    group = how.by_row ? team % how.groups : team / plan.parts;
    part = how.by_row ? team / how.groups : team % plan.parts;
  }
  const bool active = team < plan.teams;
  const int64_t origin = how.by_row ? group : group * how.length;

  cm_tally tally = cm_tally_start(kind);
  const int64_t turn = part & ((1 << plan.turn_bits) - 1);
  for (int64_t tile = ((part - turn) * BATCH << plan.team_bits) + turn;
       __any_sync(~0U, active && tile < how.length); tile += plan.round) {
    const int64_t first = tile + member;
    const Batch batch = {origin + first * plan.stride, plan.step,
                         active ? batch_count(how.length - first, plan.spacing_bits) : 0};
    double values[BATCH] = {};
    evaluate(source, batch,
             plan.step == WARP && team_size == WARP && tile + SLOT_LENGTH <= how.length, values);
    add_batch(tally, kind, how.rule, values, {first, 1 << plan.spacing_bits, batch.count});
  }
  merge_lanes(tally, kind, how.rule, team_size);
  if (active && member == 0) {
    if (plan.parts > 1) {
      plan.partials[group * plan.parts + part] = tally;
    } else {
      finish(plan, group, tally);
    }
  }
}

// The most blocks to a multiprocessor that leave each kernel the registers that it needs.
#if __CUDA_ARCH__ == 750 // holds only 1024 threads
template <typename Source> constexpr int RESIDENT_BLOCKS = 8;
#else
template <typename Source> constexpr int RESIDENT_BLOCKS = 10;
#endif
template <bool CALLS> constexpr int RESIDENT_BLOCKS<Interpreted<CALLS>> = CALLS ? 4 : 5;

// The kernel with the long formulas is slow to compile, so one instance serves every kind.
template <cm_tally_kind KIND, typename Source>
static __global__ void __launch_bounds__(MAX_WARPS *WARP, RESIDENT_BLOCKS<Source>)
    tally_kernel(const __grid_constant__ Source source, const __grid_constant__ Plan plan) {
  const cm_tally_kind kind =
      std::is_same_v<Source, Interpreted<true>> ? cm_kind_of(plan.how.rule.reducer) : KIND;
  const int64_t teams_in_grid = int64_t(gridDim.x) * blockDim.x >> plan.team_bits;
  for (int64_t team = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) >> plan.team_bits;
       __any_sync(~0U, team < plan.teams); team += teams_in_grid) {
    tally_part(source, plan, kind, team);
  }
}

// Rows that take two batches, whose loads are all issued at once. The terms keep their order.
template <cm_tally_kind KIND>
static __global__ void __launch_bounds__(MAX_WARPS *WARP, 8)
    short_rows_kernel(const Stored source, const __grid_constant__ Plan plan) {
  const cm_reduction &how = plan.how;
  const int64_t row = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (row >= how.groups) {
    return;
  }
  const int rest = int(how.length) - BATCH;
  double head[BATCH], tail[BATCH];
  evaluate(source, {row, how.groups, BATCH}, false, head);
  evaluate(source, {row + BATCH * how.groups, how.groups, rest}, false, tail);
  cm_tally tally = cm_tally_start(KIND);
  add_batch(tally, KIND, how.rule, head, {0, 1, BATCH});
  add_batch(tally, KIND, how.rule, tail, {BATCH, 1, rest});
  finish(plan, row, tally);
}

// Each warp merges `count` tallies: into `merged`, or with none of those into a group's result.
template <cm_tally_kind KIND>
static __global__ void merge_kernel(const Plan plan, const cm_tally *tallies, int count,
                                    cm_tally *merged) {
  cm_tally tally = cm_tally_start(KIND);
#pragma unroll 4
  for (int k = threadIdx.x; k < count; k += WARP) {
    const cm_tally other = tallies[int64_t(blockIdx.x) * count + k];
    cm_tally_merge(&tally, KIND, plan.how.rule, &other);
  }
  merge_lanes(tally, KIND, plan.how.rule, WARP);
  if (threadIdx.x == 0 && merged != nullptr) {
    merged[blockIdx.x] = tally;
  } else if (threadIdx.x == 0) {
    finish(plan, blockIdx.x, tally);
  }
}

template <cm_tally_kind KIND> static void merge_parts(const Plan &plan) {
  const cm_tally *tallies = plan.partials;
  int count = int(plan.parts);
  if (count > MERGE_WIDTH) {
    cm_tally *merged = plan.partials + plan.teams;
    merge_kernel<KIND><<<unsigned(plan.teams / MERGE_WIDTH), WARP, 0, cm_cuda.stream>>>(
        plan, tallies, MERGE_WIDTH, merged);
    tallies = merged;
    count /= MERGE_WIDTH;
  }
  merge_kernel<KIND>
      <<<unsigned(plan.how.groups), WARP, 0, cm_cuda.stream>>>(plan, tallies, count, nullptr);
}

// Cutting rows into parts takes a second launch. For a small matrix that costs more than it does to
// let one team stride along each row, though its threads then read memory that is not adjacent.
static bool has_teams(const cm_reduction &how) {
  constexpr int64_t MOST_ELEMENTS = 1 << 18, TWO_PARTS = 2 * MIN_ROUNDS * BATCH;
  return !how.by_row || (how.length >= TWO_PARTS && how.length < TWO_PARTS * WARP &&
                         how.groups * how.length <= MOST_ELEMENTS);
}

static Plan make_plan(const cm_reduction &how, void *out, cm_type type) {
  Plan plan = {how, 1, 0, 0, out, type, nullptr};
  while (has_teams(how) && (1 << plan.team_bits) < WARP && (BATCH << plan.team_bits) < how.length) {
    plan.team_bits++;
  }
  const int64_t wanted = THREADS_WANTED * cm_cuda.multiprocessors / (how.groups << plan.team_bits);
  const int64_t worthwhile = how.length / (int64_t(MIN_ROUNDS * BATCH) << plan.team_bits);
  plan.parts = std::max<int64_t>(1, std::min(wanted, worthwhile));
  plan.parts -= plan.parts > MERGE_WIDTH ? plan.parts % MERGE_WIDTH : 0;
  plan.teams = how.groups * plan.parts;
  plan.turn_bits = how.by_row && how.groups < FEW_ROWS && plan.parts > MERGE_WIDTH ? WARP_BITS : 0;
  plan.spacing_bits = plan.team_bits + plan.turn_bits;
  plan.stride = how.by_row ? how.groups : 1;
  plan.step = plan.stride << plan.spacing_bits;
  plan.round = plan.parts * BATCH << plan.team_bits;
  return plan;
}

// The data are null if the program does more than read.
static Stored as_stored(const cm_program &program) {
  const cm_input &input = program.inputs[0];
  const cm_instruction &first = program.instructions[0];
  const bool only_reads = program.instruction_count == 1 && first.op == CM_OP_COPY &&
                          first.narrow_to == CM_DOUBLE && program.input_count == 1 &&
                          input.contiguous && input.type == CM_DOUBLE;
  return {only_reads ? static_cast<const double *>(input.data) + input.map.offset + program.start
                     : nullptr};
}

cm_status cm_cuda_reduce(const cm_program *program, const cm_reduction *how, void *out,
                         cm_type type) {
  Plan plan = make_plan(*how, out, type);
  Workspace partials;
  if (plan.parts > 1) {
    CM_TRY(partials.allocate(size_t(plan.teams + plan.teams / MERGE_WIDTH) * sizeof(cm_tally)));
    plan.partials = partials.as<cm_tally>();
  }
  const Stored stored = as_stored(*program);
  const BlockShape block(*program);
  const auto blocks =
      unsigned(divide_up(std::min(plan.teams << plan.team_bits, MOST_THREADS), block.threads));
  return with_kind(how->rule.reducer, [&](auto kind) {
    constexpr cm_tally_kind KIND = decltype(kind)::value;
    if (stored.data != nullptr && how->by_row && divide_up(how->length, BATCH) == 2) {
      short_rows_kernel<KIND>
          <<<unsigned(divide_up(how->groups, block.threads)), block.threads, 0, cm_cuda.stream>>>(
              stored, plan);
    } else if (stored.data != nullptr) {
      tally_kernel<KIND><<<blocks, block.threads, 0, cm_cuda.stream>>>(stored, plan);
    } else if (makes_calls(*program)) {
      tally_kernel<CM_TALLY_SUM><<<blocks, block.threads, block.shared_bytes, cm_cuda.stream>>>(
          Interpreted<true>{*program}, plan);
    } else {
      tally_kernel<KIND><<<blocks, block.threads, block.shared_bytes, cm_cuda.stream>>>(
          Interpreted<false>{*program}, plan);
    }
    if (plan.parts > 1) {
      merge_parts<KIND>(plan);
    }
    return launched();
  });
}
