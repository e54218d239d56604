// Random variates, with one kernel for each sampler.
#include <algorithm>

#include "cuda/launch.cuh"
#include "math/samplers.h"

constexpr int THREADS = 256;
constexpr int MOST_EACH = 16; // indices for a thread, once there are enough to fill the card

// What cm_uniform() takes from two words beyond their first 24 bits, in units of 2^-32.
static __device__ float small_part(uint32_t first, uint32_t second) {
  return float(first & 0xFF) + float(second >> 11) * 0x1p-21F;
}

// A uniform in units of 2^-32, as two singles whose sum holds more digits than either.
struct Uniform {
  float high, low;

  __device__ Uniform(uint32_t first, uint32_t second)
      : high(float(first & ~0xFFU)), low(fmaxf(small_part(first, second), 0x1p-22F)) {}

  __device__ float value() const { return fminf((high + low) * 0x1p-32F, 1 - 0x1p-24F); }

  // Near 1 this depends on what the sum rounds away.
  __device__ float exponential() const {
    const float sum = high + low;
    return __fdividef(sum - high - low, sum) - logf(sum * 0x1p-32F);
  }
};

// As cm_normal_pair(), to single precision and with no double arithmetic. The angle keeps its small
// part near a quarter turn, where the result depends on it.
static __device__ float2 normal_pair_in_single(cm_bits bits) {
  const uint32_t *word = bits.word;
  const float radius = sqrtf(2 * Uniform(word[0], word[1]).exponential());
  const uint32_t quarter = (word[2] + (1U << 29)) >> 30;
  const int32_t beyond = int32_t(word[2] - (quarter << 30));
  float sine, cosine;
  sincospif((float(beyond & ~0xFF) + small_part(word[2], word[3])) * 0x1p-31F, &sine, &cosine);
  const float length = quarter & 2 ? -radius : radius;
  return quarter & 1 ? float2{-length * sine, length * cosine}
                     : float2{length * cosine, length * sine};
}

template <cm_sampler SAMPLER, typename Pair>
static __device__ Pair draw_pair(const cm_sampling &sampling, int64_t index) {
  cm_source source = {&sampling, index, 0};
  if constexpr (SAMPLER == CM_SAMPLE_NORMAL && SAME<Pair, float2>) {
    return normal_pair_in_single(cm_next_bits(&source));
  } else if constexpr (SAME<Pair, float2>) {
    const cm_bits bits = cm_next_bits(&source);
    const Uniform first(bits.word[0], bits.word[1]), second(bits.word[2], bits.word[3]);
    return SAMPLER == CM_SAMPLE_UNIFORM ? float2{first.value(), second.value()}
                                        : float2{first.exponential(), second.exponential()};
  } else {
    double pair[CM_MOST_VARIATES];
    cm_try_variate(&source, SAMPLER, pair);
    return {pair[0], pair[1]};
  }
}

// For the samplers that reject nothing. The draws of a thread interleave, and each pair is one
// store.
template <cm_sampler SAMPLER, typename Pair>
static __global__ void __launch_bounds__(THREADS)
    pair_kernel(const __grid_constant__ cm_sampling sampling, int each) {
  const int64_t first = int64_t(blockIdx.x) * THREADS * each + threadIdx.x,
                pairs = sampling.length / 2;
  Pair *out = static_cast<Pair *>(sampling.out);
  if (each == MOST_EACH && (blockIdx.x + int64_t(1)) * THREADS * MOST_EACH <= pairs) {
#pragma unroll 8
    for (int k = 0; k < MOST_EACH; k++) {
      out[first + k * THREADS] = draw_pair<SAMPLER, Pair>(sampling, first + k * THREADS);
    }
    return;
  }
  for (int64_t i = first; i < first + each * THREADS && 2 * i < sampling.length; i += THREADS) {
    const Pair pair = draw_pair<SAMPLER, Pair>(sampling, i);
    out[i].x = pair.x;
    if (i < pairs) {
      out[i].y = pair.y;
    }
  }
}

template <cm_sampler SAMPLER>
static __global__ void __launch_bounds__(THREADS)
    sample_kernel(const __grid_constant__ cm_sampling sampling, int each) {
  const int64_t first = int64_t(blockIdx.x) * THREADS * each + threadIdx.x;
  const int64_t indices = (sampling.length - 1) / cm_variates_per_index(SAMPLER) + 1;
  cm_draw(&sampling, SAMPLER, first, min(indices, first + THREADS * each), THREADS);
}

using Kernel = void (*)(cm_sampling, int);

template <cm_sampler SAMPLER> static Kernel kernel_for(cm_type type) {
  if constexpr (SAMPLER >= CM_SAMPLE_UNIFORM && SAMPLER <= CM_SAMPLE_NORMAL) {
    return type == CM_SINGLE ? pair_kernel<SAMPLER, float2> : pair_kernel<SAMPLER, double2>;
  } else {
    return sample_kernel<SAMPLER>;
  }
}

#define SAMPLER_KERNEL(id, name) kernel_for<CM_SAMPLE_##id>(sampling->type),

cm_status cm_cuda_sample(const cm_sampling *sampling) {
  const Kernel kernels[] = {CM_SAMPLERS(SAMPLER_KERNEL)};
  const int64_t indices = divide_up(sampling->length, cm_variates_per_index(sampling->sampler));
  const int each =
      int(std::min<int64_t>(divide_up(indices, 4 * THREADS * cm_cuda.multiprocessors), MOST_EACH));
  const auto blocks = unsigned(divide_up(indices, THREADS * each));
  kernels[sampling->sampler]<<<blocks, THREADS, 0, cm_cuda.stream>>>(*sampling, each);
  return launched();
}
