// Order statistics by radix selection. Each pass counts the next digit of the elements that still
// agree with a wanted one, and its last block learns from the counts what that digit is.
#include <algorithm>
#include <cub/warp/warp_scan.cuh>

#include "cuda/batch.cuh"
#include "cuda/launch.cuh"

constexpr int THREADS = 256, BLOCKS_EACH = 6; // for a multiprocessor
constexpr int DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS;
using Count = unsigned long long;

// Unsigned keys in the order of the values, with all that is missing as the largest.
template <typename T> struct Keys {
  using Key = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  static constexpr int BITS = 8 * sizeof(T);
  static constexpr Key SIGN = Key(1) << (BITS - 1);

  static __device__ Key of(T x) {
    Key bits;
    memcpy(&bits, &x, sizeof bits);
    const Key ordered = SAME<T, int32_t> ? (bits ^ SIGN) - 1 : bits & SIGN ? ~bits : bits | SIGN;
    return is_missing(x) ? ~Key(0) : ordered;
  }
  static __device__ T value(Key key) {
    const Key bits = SAME<T, int32_t> ? (key + 1) ^ SIGN : key & SIGN ? key ^ SIGN : ~key;
    T x;
    memcpy(&x, &bits, sizeof x);
    return x;
  }
};

// All zero is the state before the first pass. Ranks that share their leading digits share a
// bucket.
struct Search {
  int last_bucket;
  int bucket_of[CM_MOST_RANKS];
  Count passed[CM_MOST_RANKS];     // how many elements are below each rank's bucket
  uint64_t leading[CM_MOST_RANKS]; // the digits of each bucket
  Count counts[CM_MOST_RANKS * DIGITS];
};

// A warp finds the leading digits of one rank, with the next.
static __device__ void extend(Search *search, int k, Count rank, uint64_t *extended) {
  constexpr int EACH = DIGITS / WARP;
  __shared__ cub::WarpScan<Count>::TempStorage storage[THREADS / WARP];
  const int bucket = search->bucket_of[k], first = threadIdx.x % WARP * EACH;
  const Count passed = search->passed[k];
  Count counts[EACH], below = 0;
  for (int d = 0; d < EACH; d++) {
    counts[d] = __ldcg(&search->counts[bucket * DIGITS + first + d]);
    below += counts[d];
  }
  cub::WarpScan<Count>(storage[threadIdx.x / WARP]).ExclusiveSum(below, below);
  below += passed;
  __syncwarp();
  for (int d = 0; d < EACH; d++) {
    if (below <= rank && rank < below + counts[d]) {
      *extended = search->leading[bucket] << DIGIT_BITS | (first + d);
      search->passed[k] = below;
    }
    below += counts[d];
  }
}

template <typename T>
static __device__ void end_pass(const cm_rank_call &call, Search *search, int shift) {
  __shared__ uint64_t extended[CM_MOST_RANKS];
  for (int k = threadIdx.x / WARP; k < call.count; k += THREADS / WARP) {
    extend(search, k, call.ranks[k], &extended[k]);
  }
  __syncthreads();
  for (int k = threadIdx.x; k < call.count * DIGITS; k += THREADS) {
    search->counts[k] = 0;
  }
  if (shift == 0 && threadIdx.x < call.count) {
    call.out[threadIdx.x] = convert<double>(Keys<T>::value(extended[threadIdx.x]));
  }
  if (threadIdx.x == 0) {
    int bucket = 0;
    for (int k = 0; k < call.count; k++) {
      bucket += k > 0 && extended[k] != extended[k - 1];
      search->bucket_of[k] = bucket;
      search->leading[bucket] = extended[k];
    }
    search->last_bucket = bucket;
  }
}

template <typename T>
static __global__ void __launch_bounds__(THREADS)
    select_kernel(const __grid_constant__ cm_rank_call call, Search *search, int shift,
                  unsigned *ticket) {
  using Key = typename Keys<T>::Key;
  extern __shared__ unsigned counts[];
  __shared__ Key leading[CM_MOST_RANKS];
  const int buckets = search->last_bucket + 1;
  for (int k = threadIdx.x; k < buckets * DIGITS; k += THREADS) {
    counts[k] = 0;
  }
  if (threadIdx.x < buckets) {
    leading[threadIdx.x] = Key(search->leading[threadIdx.x]);
  }
  __syncthreads();
  for (int64_t first = int64_t(blockIdx.x) * THREADS * BATCH + threadIdx.x; first < call.length;
       first += int64_t(gridDim.x) * THREADS * BATCH) {
    const int count = batch_count(call.length - first, __ffs(THREADS) - 1);
    Key keys[BATCH];
    FOR_BATCH(v) {
      keys[v] =
          Keys<T>::of(static_cast<const T *>(call.data)[first + (v < count ? v * THREADS : 0)]) >>
          shift;
    }
    for (int bucket = 0; bucket < buckets; bucket++) {
      FOR_BATCH(v) {
        if (v < count && keys[v] >> DIGIT_BITS == leading[bucket]) {
          atomicAdd(&counts[bucket * DIGITS + keys[v] % DIGITS], 1U);
        }
      }
    }
  }
  __syncthreads();
  for (int k = threadIdx.x; k < buckets * DIGITS; k += THREADS) {
    if (counts[k] > 0) {
      atomicAdd(&search->counts[k], Count(counts[k]));
    }
  }
  if (ends_last(ticket)) {
    end_pass<T>(call, search, shift);
  }
}

cm_status cm_cuda_select(const cm_rank_call *call) {
  Workspace search;
  CM_TRY(search.allocate_zeroed(sizeof(Search)));
  const auto blocks = unsigned(std::min<int64_t>(divide_up(call->length, THREADS * BATCH),
                                                 BLOCKS_EACH * cm_cuda.multiprocessors));
  const size_t shared_bytes = size_t(call->count) * DIGITS * sizeof(unsigned);
  return with_element(call->type, [&](auto element) {
    using T = decltype(element);
    for (int shift = Keys<T>::BITS - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
      select_kernel<T><<<blocks, THREADS, shared_bytes, cm_cuda.stream>>>(
          *call, search.as<Search>(), shift, cm_cuda.tickets);
    }
    return launched();
  });
}
