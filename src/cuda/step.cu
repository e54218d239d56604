// Runs the solvers' steps. Blocks' sums are always added in a fixed order.
#include <algorithm>
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "cuda/launch.cuh"

constexpr int THREADS = 256;
constexpr int MOST_BLOCKS = 4096;
constexpr unsigned LOADS_AT_ONCE = 5;
// Up to this length a launch costs more than a step, so one kernel runs them all.
constexpr int64_t LONGEST_RESIDENT = 1 << 19;
constexpr int RESIDENT_THREADS = 512;

// Two sets, so that a block may start on the next step while others still read the last.
static __device__ double2 partial_sums[2][MOST_BLOCKS];

static __device__ double2 add(double2 a, double2 b) { return make_double2(a.x + b.x, a.y + b.y); }

template <int BLOCK, int WHICH> static __device__ double reduce(double own) {
  using Reduce =
      std::conditional_t<BLOCK == WARP, cub::WarpReduce<double>, cub::BlockReduce<double, BLOCK>>;
  __shared__ typename Reduce::TempStorage storage;
  return Reduce(storage).Sum(own);
}

// Thread 0 gets the sums that the step forms.
template <int BLOCK> static __device__ double2 block_sum(cm_step step, double2 own) {
  return make_double2(reduce<BLOCK, 0>(own.x),
                      cm_step_sums(step) == 2 ? reduce<BLOCK, 1>(own.y) : 0);
}

// Done by the first BLOCK threads of a block, which are all of them or one warp.
template <int BLOCK>
static __device__ void conclude(cm_step step, cm_solver_scalars *scalars, const double2 *partials) {
  double2 own = make_double2(0, 0);
  if (threadIdx.x >= BLOCK) {
    return;
  }
  for (unsigned first = threadIdx.x; first < gridDim.x; first += BLOCK * LOADS_AT_ONCE) {
    CM_UNROLL
    for (unsigned k = 0; k < LOADS_AT_ONCE; k++) {
      const unsigned block = first + k * BLOCK;
      own = add(own, block < gridDim.x ? __ldcg(&partials[block]) : make_double2(0, 0));
    }
  }
  own = block_sum<BLOCK>(step, own);
  if (threadIdx.x == 0) {
    const double sums[] = {own.x, own.y};
    cm_conclude_step(step, scalars, sums);
  }
}

template <cm_step STEP, cm_type TYPE>
static __device__ double2 sweep(const cm_step_call &call, const cm_solver_scalars *scalars,
                                bool backwards) {
  const cm_weights weights = cm_step_weights(STEP, scalars);
  const int64_t tiles = (call.length + blockDim.x - 1) / blockDim.x;
  double sums[2] = {0, 0};
  for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const int64_t i = (backwards ? tiles - 1 - tile : tile) * blockDim.x + threadIdx.x;
    if (i < call.length) {
      cm_step_element(STEP, TYPE, &call, weights, i, sums);
    }
  }
  return make_double2(sums[0], sums[1]);
}

// The last block to finish concludes the step.
template <cm_step STEP, cm_type TYPE>
static __global__ void __launch_bounds__(THREADS)
    step_kernel(const __grid_constant__ cm_step_call call, bool backwards) {
  __shared__ bool is_last;
  if (call.scalars->state != CM_RUNNING) {
    return;
  }
  double2 own = sweep<STEP, TYPE>(call, call.scalars, backwards);
  if (cm_step_sums(STEP) == 0) {
    return;
  }
  own = block_sum<THREADS>(STEP, own);
  if (threadIdx.x == 0) {
    partial_sums[0][blockIdx.x] = own;
    __threadfence();
    is_last = atomicInc(&call.scalars->arrivals, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (is_last) {
    conclude<THREADS>(STEP, call.scalars, partial_sums[0]);
  }
}

struct Cycle {
  cm_step_call calls[CM_LONGEST_CYCLE];
};

// Every block keeps the scalars for itself, and comes to the same conclusions.
template <cm_type TYPE>
static __global__ void __launch_bounds__(RESIDENT_THREADS, 1)
    resident_kernel(const __grid_constant__ Cycle cycle, int period, int count) {
  constexpr int WORDS = sizeof(cm_solver_scalars) / sizeof(uint64_t);
  static_assert(WORDS <= RESIDENT_THREADS, "one thread copies each word");
  __shared__ union {
    cm_solver_scalars scalars;
    uint64_t words[WORDS];
  } own;
  uint64_t *const words = reinterpret_cast<uint64_t *>(cycle.calls[0].scalars);
  if (threadIdx.x < WORDS) {
    own.words[threadIdx.x] = words[threadIdx.x];
  }
  __syncthreads();
  for (int k = 0; k < count && own.scalars.state == CM_RUNNING; k++) {
    const cm_step_call &call = cycle.calls[k % period];
    double2 sums = make_double2(0, 0);
    switch (call.step) {
#define RUN(id, multiplies)                                                                        \
  case CM_STEP_##id:                                                                               \
    sums = sweep<CM_STEP_##id, TYPE>(call, &own.scalars, false);                                   \
    break;
      CM_STEPS(RUN)
    default:
      break;
    }
    const bool summing = cm_step_sums(call.step) > 0;
    sums = summing ? block_sum<RESIDENT_THREADS>(call.step, sums) : sums;
    if (summing && threadIdx.x == 0) {
      partial_sums[k % 2][blockIdx.x] = sums;
    }
    cooperative_groups::this_grid().sync();
    if (summing) {
      conclude<WARP>(call.step, &own.scalars, partial_sums[k % 2]);
    }
    __syncthreads();
  }
  if (blockIdx.x == 0 && threadIdx.x < WORDS) {
    words[threadIdx.x] = own.words[threadIdx.x];
  }
}

template <cm_step STEP, cm_type TYPE>
static cm_status launch(const cm_step_call &call, bool backwards) {
  static int resident;
  CM_TRY(count_resident_blocks(step_kernel<STEP, TYPE>, THREADS, &resident));
  const int64_t one_wave = std::min(resident * cm_cuda.multiprocessors, MOST_BLOCKS);
  const unsigned blocks = unsigned(std::min(divide_up(call.length, THREADS), one_wave));
  step_kernel<STEP, TYPE><<<blocks, THREADS, 0, cm_cuda.stream>>>(call, backwards);
  return launched();
}

static cm_status launch_resident(const cm_step_call *calls, int period, int count) {
  Cycle cycle = {};
  std::copy_n(calls, period, cycle.calls);
  const auto kernel =
      calls->type == CM_DOUBLE ? resident_kernel<CM_DOUBLE> : resident_kernel<CM_SINGLE>;
  const int64_t blocks =
      std::min<int64_t>(divide_up(calls->length, RESIDENT_THREADS), cm_cuda.multiprocessors);
  void *arguments[] = {&cycle, &period, &count};
  return cm_cuda_check(cudaLaunchCooperativeKernel(reinterpret_cast<const void *>(kernel),
                                                   unsigned(blocks), RESIDENT_THREADS, arguments, 0,
                                                   cm_cuda.stream),
                       "launching a kernel");
}

#define LAUNCHERS(id, multiplies)                                                                  \
  {launch<CM_STEP_##id, CM_SINGLE>, launch<CM_STEP_##id, CM_DOUBLE>},

cm_status cm_cuda_steps(const cm_step_call *calls, int period, int count) {
  static cm_status (*const launchers[][2])(const cm_step_call &, bool) = {CM_STEPS(LAUNCHERS)};
  if (count > 1 && calls->length <= LONGEST_RESIDENT) {
    return launch_resident(calls, period, count);
  }
  for (int k = 0; k < count; k++) {
    const cm_step_call &call = calls[k % period];
    // Each step starts where the last one ended, which the cache still holds.
    CM_TRY(launchers[call.step][call.type == CM_DOUBLE](call, k % 2 != 0));
  }
  return CM_OK;
}
