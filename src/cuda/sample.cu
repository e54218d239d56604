// Random variates, with one kernel for each sampler.
#include "cuda/launch.cuh"
#include "math/samplers.h"

constexpr int THREADS = 256;
constexpr int INDICES_PER_THREAD = 16;

template <cm_sampler SAMPLER>
static __global__ void __launch_bounds__(THREADS)
    sample_kernel(const __grid_constant__ cm_sampling sampling, int64_t indices) {
  const int64_t first = int64_t(blockIdx.x) * THREADS * INDICES_PER_THREAD + threadIdx.x;
  const bool whole_block = (blockIdx.x + int64_t(1)) * THREADS * INDICES_PER_THREAD < indices;
  if (cm_variates_per_index(SAMPLER) == 2 && sampling.type == CM_DOUBLE && whole_block) {
    // With no bounds to check, the draws of a thread interleave, and each pair is one store.
#pragma unroll 8
    for (int k = 0; k < INDICES_PER_THREAD; k++) {
      double pair[CM_MOST_VARIATES];
      cm_source source = {&sampling, first + k * THREADS, 0};
      cm_try_variate(&source, SAMPLER, pair);
      static_cast<double2 *>(sampling.out)[first + k * THREADS] = {pair[0], pair[1]};
    }
    return;
  }
  const int64_t end = min(indices, first + THREADS * INDICES_PER_THREAD);
  cm_draw(&sampling, SAMPLER, first, end, THREADS);
}

#define SAMPLER_KERNEL(id, name) sample_kernel<CM_SAMPLE_##id>,

cm_status cm_cuda_sample(const cm_sampling *sampling) {
  static void (*const kernels[])(cm_sampling, int64_t) = {CM_SAMPLERS(SAMPLER_KERNEL)};
  const int64_t indices = divide_up(sampling->length, cm_variates_per_index(sampling->sampler));
  const auto blocks = unsigned(divide_up(indices, THREADS * INDICES_PER_THREAD));
  kernels[sampling->sampler]<<<blocks, THREADS, 0, cm_cuda.stream>>>(*sampling, indices);
  return launched();
}
