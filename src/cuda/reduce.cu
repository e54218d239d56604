// Plans a reduction, and runs it on a stored array, a compiled program or the interpreter.
#include <algorithm>

#include "cuda/compiled.h"
#include "cuda/interpreter.cuh"
#include "cuda/reduce.cuh"

constexpr int THREADS = MAX_WARPS * WARP;
// For each multiprocessor: a whole number of waves of every kernel below, so that none ends with
// the card half idle.
constexpr int64_t THREADS_WANTED = 8 * THREADS;
constexpr int MIN_ROUNDS = 4; // of work for a thread, before a group is cut
constexpr int64_t MOST_THREADS = 1 << 21;
constexpr int FEW_ROWS = 128;

// Stands in for a program that only reads an array.
template <typename T> struct Stored {
  using Value = T;
  static constexpr int BATCHES_AT_ONCE = sizeof(double) / sizeof(T);
  const T *data;

  __device__ cm_type type() const { return TYPE_OF<T>; }
};

template <typename T>
static __device__ void evaluate(const Stored<T> &source, Batch batch, bool, T (&values)[BATCH]) {
  const T *from = source.data + batch.first;
  FOR_BATCH(v) {
    // Keeps the compiler from working each address out anew, at ten times the cost of the step.
    asm volatile("" : "+l"(from));
    values[v] = v < batch.count ? __ldg(from) : 0;
    from += batch.step;
  }
}

// The most blocks to a multiprocessor that leave each kernel the registers that it needs.
template <typename Source> constexpr int RESIDENT_BLOCKS = 8;
template <bool CALLS> constexpr int RESIDENT_BLOCKS<Interpreted<CALLS>> = 4;

// The kernel with the long formulas is slow to compile, so one instance serves every kind.
template <cm_tally_kind KIND, typename Source>
static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS<Source>)
    tally_kernel(const __grid_constant__ Source source, const __grid_constant__ Plan plan) {
  const cm_tally_kind kind =
      std::is_same_v<Source, Interpreted<true>> ? cm_kind_of(plan.how.rule.reducer) : KIND;
  tally_parts(source, plan, kind);
}

// Rows that take two batches, whose loads are all issued at once. The terms keep their order.
template <cm_tally_kind KIND, typename T>
static __global__ void __launch_bounds__(THREADS, 8)
    short_rows_kernel(const Stored<T> source, const __grid_constant__ Plan plan) {
  const cm_reduction &how = plan.how;
  const int64_t row = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (row >= how.groups) {
    return;
  }
  const int rest = int(how.length) - BATCH;
  T head[BATCH], tail[BATCH];
  evaluate(source, {row, how.groups, BATCH}, false, head);
  evaluate(source, {row + BATCH * how.groups, how.groups, rest}, false, tail);
  cm_tally tally = cm_tally_start(KIND);
  add_batch(tally, KIND, how.rule, source.type(), head, {0, 1, BATCH});
  add_batch(tally, KIND, how.rule, source.type(), tail, {BATCH, 1, rest});
  finish(plan, row, tally);
}

// Each warp merges `count` tallies: into `merged`, or with none of those into a row's result.
template <cm_tally_kind KIND>
static __global__ void merge_kernel(const Plan plan, const cm_tally *tallies, int count,
                                    int64_t sets, cm_tally *merged) {
  const int64_t set = int64_t(blockIdx.x) * MAX_WARPS + threadIdx.x / WARP;
  if (set >= sets) {
    return;
  }
  const cm_tally tally = merge_tallies(KIND, plan.how.rule, tallies + set * count, count);
  if (threadIdx.x % WARP == 0 && merged != nullptr) {
    merged[set] = tally;
  } else if (threadIdx.x % WARP == 0) {
    finish(plan, set, tally);
  }
}

// With few parts, a thread for each row does it.
template <cm_tally_kind KIND> static __global__ void merge_few_kernel(const Plan plan) {
  const int64_t row = int64_t(blockIdx.x) * THREADS + threadIdx.x;
  if (row >= plan.how.groups) {
    return;
  }
  cm_tally tally = cm_tally_start(KIND);
#pragma unroll 8
  for (int part = 0; part < plan.parts; part++) {
    const cm_tally other = load_fresh(plan.partials + row * plan.parts + part);
    cm_tally_merge(&tally, KIND, plan.how.rule, &other);
  }
  finish(plan, row, tally);
}

template <cm_tally_kind KIND> static cm_status merge_rows(const Plan &plan) {
  const auto merge = [&](const cm_tally *tallies, int64_t count, int64_t sets, cm_tally *merged) {
    merge_kernel<KIND><<<unsigned(divide_up(sets, MAX_WARPS)), THREADS, 0, cm_cuda.stream>>>(
        plan, tallies, int(count), sets, merged);
  };
  if (plan.parts <= WARP / 2) {
    merge_few_kernel<KIND>
        <<<unsigned(divide_up(plan.how.groups, THREADS)), THREADS, 0, cm_cuda.stream>>>(plan);
  } else if (plan.parts <= MERGE_WIDTH) {
    merge(plan.partials, plan.parts, plan.how.groups, nullptr);
  } else {
    merge(plan.partials, MERGE_WIDTH, plan.teams / MERGE_WIDTH, plan.partials + plan.teams);
    merge(plan.partials + plan.teams, plan.parts / MERGE_WIDTH, plan.how.groups, nullptr);
  }
  return launched();
}

// Cutting rows into parts takes a second launch. For a small matrix that costs more than it does to
// let one team stride along each row, though its threads then read memory that is not adjacent.
static bool has_teams(const cm_reduction &how) {
  constexpr int64_t MOST_ELEMENTS = 1 << 18, TWO_PARTS = 2 * MIN_ROUNDS * BATCH;
  return !how.by_row || (how.length >= TWO_PARTS && how.length < TWO_PARTS * WARP &&
                         how.groups * how.length <= MOST_ELEMENTS);
}

static Plan make_plan(const cm_reduction &how, void *out, cm_type type) {
  Plan plan = {how, 1, 0, 0, out, type, nullptr, cm_cuda.tickets};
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

static bool only_reads(const cm_program &program) {
  const cm_instruction &first = program.instructions[0];
  const cm_input &input = program.inputs[0];
  return program.instruction_count == 1 && first.op == CM_OP_COPY && program.input_count == 1 &&
         input.contiguous && input.type == first.type;
}

static unsigned blocks_for(const Plan &plan, int threads) {
  return unsigned(divide_up(std::min(plan.teams << plan.team_bits, MOST_THREADS), threads));
}

template <cm_tally_kind KIND, typename T>
static cm_status tally_stored(const cm_input &input, const Plan &plan) {
  const Stored<T> stored = {static_cast<const T *>(input.data) + input.map.offset};
  if (plan.how.by_row && divide_up(plan.how.length, BATCH) == 2) {
    short_rows_kernel<KIND>
        <<<unsigned(divide_up(plan.how.groups, THREADS)), THREADS, 0, cm_cuda.stream>>>(stored,
                                                                                        plan);
  } else {
    tally_kernel<KIND><<<blocks_for(plan, THREADS), THREADS, 0, cm_cuda.stream>>>(stored, plan);
  }
  return launched();
}

template <cm_tally_kind KIND> static cm_status tally(const cm_program &program, Plan &plan) {
  if (only_reads(program)) {
    return with_element(program.inputs[0].type, [&](auto element) {
      return tally_stored<KIND, decltype(element)>(program.inputs[0], plan);
    });
  }
  const cm_status status =
      cm_cuda_reduce_compiled(&program, KIND, &plan, blocks_for(plan, THREADS), THREADS);
  if (status != CM_DECLINED) {
    return status;
  }
  const BlockShape block(program);
  const unsigned blocks = blocks_for(plan, block.threads);
  if (makes_calls(program)) {
    tally_kernel<CM_TALLY_SUM><<<blocks, block.threads, block.shared_bytes, cm_cuda.stream>>>(
        Interpreted<true>{program}, plan);
  } else {
    tally_kernel<KIND><<<blocks, block.threads, block.shared_bytes, cm_cuda.stream>>>(
        Interpreted<false>{program}, plan);
  }
  return launched();
}

cm_status cm_cuda_reduce(const cm_program *program, const cm_reduction *how, void *out,
                         cm_type type) {
  Plan plan = make_plan(*how, out, type);
  Workspace partials;
  if (plan.parts > 1) {
    CM_TRY(partials.allocate(size_t(plan.teams + plan.teams / MERGE_WIDTH) * sizeof(cm_tally)));
    plan.partials = partials.as<cm_tally>();
  }
  return with_kind(how->rule.reducer, [&](auto kind) {
    constexpr cm_tally_kind KIND = decltype(kind)::value;
    CM_TRY(tally<KIND>(*program, plan));
    return plan.parts > 1 && how->by_row ? merge_rows<KIND>(plan) : CM_OK;
  });
}
