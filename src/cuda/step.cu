// Runs the solvers' steps. Blocks' sums are always added in a fixed order.
#include <algorithm>
#include <cooperative_groups.h>

#include "cuda/launch.cuh"

constexpr int THREADS = 256;
constexpr int MOST_BLOCKS = 4096;
constexpr int RESIDENT_THREADS = 512;
constexpr int MOST_CACHED_BANDS = 7;
// How many of the blocks' partial sums one lane loads at a time.
constexpr int LOADS_AT_ONCE = 12, RESIDENT_LOADS = 5;

using Sums = double[CM_MOST_SUMS];
using PartialSums = double[CM_MOST_SUMS][MOST_BLOCKS];

// Two sets, so that a block may start on the next step while others still read the last.
static __device__ PartialSums partial_sums[2];

// A warp adds up `count` terms, of which each lane requests LOADS at once.
template <int LOADS> static __device__ double warp_sum(const double *terms, unsigned count) {
  double sum = 0;
  for (unsigned first = threadIdx.x % WARP; first < count; first += LOADS * WARP) {
    double loaded[LOADS];
    CM_UNROLL
    for (unsigned k = 0; k < LOADS; k++) {
      loaded[k] = first + k * WARP < count ? terms[first + k * WARP] : 0;
    }
    CM_UNROLL
    for (unsigned k = 0; k < LOADS; k++) {
      sum += loaded[k];
    }
  }
  for (int distance = WARP / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
  }
  return sum;
}

// Here and in conclude(), warp k takes sum k. Shuffles by all warps would take longer.
template <int BLOCK>
static __device__ void post_block_sums(int count, const Sums &own, PartialSums &partials) {
  __shared__ double terms[CM_MOST_SUMS][BLOCK];
  CM_UNROLL
  for (int k = 0; k < CM_MOST_SUMS; k++) {
    if (k < count) {
      terms[k][threadIdx.x] = own[k];
    }
  }
  __syncthreads();
  const int warp = threadIdx.x / WARP;
  if (warp < count) {
    const double sum = warp_sum<BLOCK / WARP>(terms[warp], BLOCK);
    if (threadIdx.x % WARP == 0) {
      partials[warp][blockIdx.x] = sum;
    }
  }
}

template <int LOADS>
static __device__ void conclude(cm_step step, cm_solver_scalars *scalars,
                                const PartialSums &partials) {
  __shared__ Sums sums;
  const int warp = threadIdx.x / WARP;
  if (warp < cm_step_sums(step)) {
    const double sum = warp_sum<LOADS>(partials[warp], gridDim.x);
    if (threadIdx.x % WARP == 0) {
      sums[warp] = sum;
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    cm_conclude_step(step, scalars, sums);
  }
}

template <int BLOCK, cm_step STEP, cm_type TYPE>
static __device__ void sweep(const cm_step_call &call, const cm_solver_scalars *scalars,
                             bool backwards, Sums &sums) {
  const cm_weights weights = cm_step_weights(STEP, scalars);
  const int64_t last_tile = (call.length - 1) / BLOCK * BLOCK;
  for (int64_t place = int64_t(blockIdx.x) * BLOCK; place < call.length;
       place += gridDim.x * BLOCK) {
    const int64_t i = (backwards ? last_tile - place : place) + threadIdx.x;
    if (i < call.length) {
      cm_step_element(STEP, TYPE, &call, weights, i, sums);
    }
  }
}

// The last block to finish concludes the step.
template <cm_step STEP, cm_type TYPE>
static __global__ void __launch_bounds__(THREADS)
    step_kernel(const __grid_constant__ cm_step_call call, bool backwards) {
  __shared__ bool is_last;
  if (call.scalars->state != CM_RUNNING) {
    return;
  }
  Sums own = {};
  sweep<THREADS, STEP, TYPE>(call, call.scalars, backwards, own);
  if (cm_step_sums(STEP) == 0) {
    return;
  }
  post_block_sums<THREADS>(cm_step_sums(STEP), own, partial_sums[0]);
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(&call.scalars->arrivals, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (is_last) {
    conclude<LOADS_AT_ONCE>(STEP, call.scalars, partial_sums[0]);
  }
}

struct Cycle {
  cm_step_call calls[CM_LONGEST_CYCLE];
};

// Copies the block's rows to shared memory. The result serves for those rows only.
template <cm_type TYPE> static __device__ cm_bands cache_rows(const cm_bands &a) {
  using Real = typename Element<TYPE>::Type;
  __shared__ Real diagonals[MOST_CACHED_BANDS * RESIDENT_THREADS];
  __shared__ int32_t offsets[MOST_CACHED_BANDS];
  const int64_t first = int64_t(blockIdx.x) * RESIDENT_THREADS, row = first + threadIdx.x;
  for (int k = 0; k < a.count && row < a.rows; k++) {
    diagonals[k * RESIDENT_THREADS + threadIdx.x] =
        static_cast<const Real *>(a.diagonals)[k * a.rows + row];
  }
  if (threadIdx.x < a.count) {
    offsets[threadIdx.x] = a.offsets[threadIdx.x];
  }
  return {RESIDENT_THREADS, a.cols, a.count, offsets, diagonals - first, false};
}

// Every block keeps the scalars for itself, and comes to the same conclusions. If CACHED, each
// thread has one row.
template <cm_type TYPE, bool CACHED>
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
  cm_bands bands = cycle.calls[0].bands;
  if constexpr (CACHED) {
    bands = cache_rows<TYPE>(bands);
  }
  __syncthreads();
  for (int k = 0, phase = 0; k < count && own.scalars.state == CM_RUNNING; k++) {
    cm_step_call call = cycle.calls[phase];
    call.bands = bands;
    phase = phase + 1 < period ? phase + 1 : 0;
    Sums sums = {};
    switch (call.step) {
#define RUN(id, multiplies)                                                                        \
  case CM_STEP_##id:                                                                               \
    sweep<RESIDENT_THREADS, CM_STEP_##id, TYPE>(call, &own.scalars, false, sums);                  \
    break;
      CM_STEPS(RUN)
    default:
      break;
    }
    post_block_sums<RESIDENT_THREADS>(cm_step_sums(call.step), sums, partial_sums[k % 2]);
    cooperative_groups::this_grid().sync();
    if (cm_step_sums(call.step) > 0) {
      conclude<RESIDENT_LOADS>(call.step, &own.scalars, partial_sums[k % 2]);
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

template <cm_type TYPE>
static cm_status launch_resident(const cm_step_call *calls, int period, int count) {
  Cycle cycle = {};
  std::copy_n(calls, period, cycle.calls);
  const int64_t tiles = divide_up(calls->length, RESIDENT_THREADS);
  const int64_t blocks = std::min<int64_t>(tiles, cm_cuda.multiprocessors);
  const bool cached = tiles == blocks && calls->bands.count <= MOST_CACHED_BANDS;
  const auto kernel = cached ? resident_kernel<TYPE, true> : resident_kernel<TYPE, false>;
  void *arguments[] = {&cycle, &period, &count};
  return cm_cuda_check(cudaLaunchCooperativeKernel(reinterpret_cast<const void *>(kernel),
                                                   unsigned(blocks), RESIDENT_THREADS, arguments, 0,
                                                   cm_cuda.stream),
                       "launching a kernel");
}

#define LAUNCHER(id, multiplies) launch<CM_STEP_##id, TYPE>,

template <cm_type TYPE>
static cm_status run_steps(const cm_step_call *calls, int period, int count) {
  static cm_status (*const launchers[])(const cm_step_call &, bool) = {CM_STEPS(LAUNCHER)};
  if (count > 1 && calls->length <= CM_LONGEST_RESIDENT) {
    return launch_resident<TYPE>(calls, period, count);
  }
  for (int k = 0; k < count; k++) {
    const cm_step_call &call = calls[k % period];
    // Each step starts where the last one ended, which the cache still holds.
    CM_TRY(launchers[call.step](call, k % 2 != 0));
  }
  return CM_OK;
}

cm_status cm_cuda_steps(const cm_step_call *calls, int period, int count) {
  return CM_BY_FLOATING_TYPE(calls->type, run_steps<CM_SINGLE>(calls, period, count),
                             run_steps<CM_DOUBLE>(calls, period, count),
                             cm_lacks_type(calls->type));
}
