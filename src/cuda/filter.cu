// Picks the elements at which a mask is true. The first kernel packs the mask into bits and counts
// them, and the second, once the result has its memory, moves the elements.
#include <cub/block/block_scan.cuh>

#include "cuda/launch.cuh"

constexpr int THREADS = 256;
constexpr int EACH = 16; // elements for a thread
constexpr int TILE = THREADS * EACH, WORDS = TILE / WARP;

struct Tile {
  int64_t start; // how many it keeps, and in the end how many the tiles before it keep
  uint32_t has_missing;
  uint32_t bits[WORDS];
};

struct Totals {
  int64_t count;
  bool has_missing;
};

static __device__ void add_up_tiles(Tile *tiles, Totals *totals) {
  using Scan = cub::BlockScan<int64_t, THREADS>;
  __shared__ Scan::TempStorage storage;
  const unsigned each = (gridDim.x + THREADS - 1) / THREADS;
  const unsigned first = min(threadIdx.x * each, gridDim.x), end = min(first + each, gridDim.x);
  int64_t start = 0, total = 0;
  int has_missing = 0;
#pragma unroll 8
  for (unsigned k = first; k < end; k++) {
    start += __ldcg(&tiles[k].start);
    has_missing |= __ldcg(&tiles[k].has_missing);
  }
  Scan(storage).ExclusiveSum(start, start, total);
#pragma unroll 8
  for (unsigned k = first; k < end; k++) {
    const int64_t count = __ldcg(&tiles[k].start);
    tiles[k].start = start;
    start += count;
  }
  has_missing = __syncthreads_or(has_missing);
  if (threadIdx.x == 0) {
    *totals = {total, has_missing != 0};
  }
}

static __global__ void __launch_bounds__(THREADS)
    pack_mask_kernel(const cm_filter_call call, Tile *tiles, Totals *totals, unsigned *ticket) {
  __shared__ int count;
  Tile &tile = tiles[blockIdx.x];
  const int64_t first = int64_t(blockIdx.x) * TILE + threadIdx.x;
  int32_t mask[EACH];
  CM_UNROLL
  for (int v = 0; v < EACH; v++) {
    mask[v] = first + v * THREADS < call.length ? call.mask[first + v * THREADS] : 0;
  }
  if (threadIdx.x == 0) {
    count = 0;
  }
  int kept = 0, has_missing = 0;
  CM_UNROLL
  for (int v = 0; v < EACH; v++) {
    const bool missing = call.keeps_missing && is_na(mask[v]);
    const uint32_t bits = __ballot_sync(~0U, missing || is_true(mask[v]));
    has_missing |= missing;
    kept += __popc(bits);
    if (threadIdx.x % WARP == 0) {
      tile.bits[(v * THREADS + threadIdx.x) / WARP] = bits;
    }
  }
  has_missing = __syncthreads_or(has_missing);
  if (threadIdx.x % WARP == 0) {
    atomicAdd(&count, kept);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    tile.start = count;
    tile.has_missing = has_missing;
  }
  if (ends_last(ticket)) {
    add_up_tiles(tiles, totals);
  }
}

template <typename T>
static __global__ void __launch_bounds__(THREADS)
    filter_kernel(const cm_filter_call call, const Tile *tiles) {
  using Scan = cub::BlockScan<int, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ uint32_t words[THREADS];
  __shared__ int before[THREADS];
  const Tile &tile = tiles[blockIdx.x];
  words[threadIdx.x] = threadIdx.x < WORDS ? tile.bits[threadIdx.x] : 0;
  Scan(storage).ExclusiveSum(__popc(words[threadIdx.x]), before[threadIdx.x]);
  __syncthreads();

  const int64_t first = int64_t(blockIdx.x) * TILE + threadIdx.x;
  const uint32_t own_bit = 1U << threadIdx.x % WARP;
  const auto word_of = [](int v) { return (v * THREADS + threadIdx.x) / WARP; };
  T values[EACH];
  CM_UNROLL
  for (int v = 0; v < EACH; v++) {
    const int64_t i = first + v * THREADS;
    const bool is_read = call.values != nullptr && (words[word_of(v)] & own_bit);
    values[v] = is_read ? static_cast<const T *>(call.values)[i] : T(i + 1);
  }
  T *out = static_cast<T *>(call.out) + tile.start;
  const bool has_missing = tile.has_missing;
  CM_UNROLL
  for (int v = 0; v < EACH; v++) {
    const uint32_t word = words[word_of(v)];
    if (word & own_bit) {
      const bool missing = has_missing && is_na(call.mask[first + v * THREADS]);
      out[before[word_of(v)] + __popc(word & (own_bit - 1))] = missing ? na<T>() : values[v];
    }
  }
}

cm_status cm_cuda_filter(cm_filter_call *call) {
  const auto blocks = unsigned(divide_up(call->length, TILE));
  Workspace tiles;
  CM_TRY(tiles.allocate(blocks * sizeof(Tile)));
  Totals *totals = static_cast<Totals *>(cm_cuda.mailbox);
  pack_mask_kernel<<<blocks, THREADS, 0, cm_cuda.stream>>>(*call, tiles.as<Tile>(), totals,
                                                           cm_cuda.tickets);
  CM_TRY(launched());
  CM_TRY(cm_cuda_synchronize());
  call->count = totals->count;
  call->has_missing = totals->has_missing;
  CM_TRY(call->provide(call));
  return with_element(call->type, [&](auto element) {
    filter_kernel<decltype(element)>
        <<<blocks, THREADS, 0, cm_cuda.stream>>>(*call, tiles.as<Tile>());
    return launched();
  });
}
