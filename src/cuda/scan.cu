// Cumulative reductions in three passes. CUB's one-pass scan adds in an order that varies from
// run to run, and so would the last bits of the result.
#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "cuda/launch.cuh"

constexpr int THREADS = 256;
constexpr int RUN = 8; // consecutive elements for each thread
constexpr int TILE = THREADS * RUN;
constexpr int MAX_STRETCHES = 1024;

template <int BLOCK> using Scan = cub::BlockScan<cm_tally, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;

// Each block walks one stretch of the data. The first pass leaves the stretch's total in
// `carries`; the last starts from what it finds there, and writes the results.
template <cm_tally_kind KIND, bool WRITE>
static __global__ void __launch_bounds__(THREADS)
    walk_kernel(cm_tally_rule rule, double *data, int64_t length, int64_t stretch,
                cm_tally *carries) {
  __shared__ typename Scan<THREADS>::TempStorage storage;
  const Merge<KIND> merge = {rule};
  const int64_t end = min(length, (blockIdx.x + 1) * stretch);
  cm_tally carry = WRITE ? carries[blockIdx.x] : cm_tally_start(KIND);
  for (int64_t tile = blockIdx.x * stretch; tile < end; tile += TILE) {
    const int64_t first = tile + threadIdx.x * RUN;
    double values[RUN];
    cm_tally own = cm_tally_start(KIND);
    CM_UNROLL
    for (int v = 0; v < RUN; v++) {
      values[v] = first + v < end ? data[first + v] : 0;
    }
    CM_UNROLL
    for (int v = 0; v < RUN; v++) {
      if (first + v < end) {
        cm_tally_add(&own, KIND, rule, values[v], first + v);
      }
    }
    cm_tally before;
    cm_tally total;
    Scan<THREADS>(storage).ExclusiveScan(own, before, carry, merge, total);
    __syncthreads();
    carry = merge(carry, total);
    CM_UNROLL
    for (int v = 0; v < RUN; v++) {
      if (WRITE && first + v < end) {
        cm_tally_add(&before, KIND, rule, values[v], first + v);
        data[first + v] = cm_tally_result(&before, rule, first + v + 1);
      }
    }
  }
  if (!WRITE && threadIdx.x == 0) {
    carries[blockIdx.x] = carry;
  }
}

template <cm_tally_kind KIND>
static __global__ void __launch_bounds__(MAX_STRETCHES)
    carry_kernel(cm_tally_rule rule, cm_tally *carries, int count) {
  __shared__ typename Scan<MAX_STRETCHES>::TempStorage storage;
  const int own = int(threadIdx.x);
  cm_tally tally = own < count - 1 ? carries[own] : cm_tally_start(KIND);
  Scan<MAX_STRETCHES>(storage).ExclusiveScan(tally, tally, cm_tally_start(KIND), Merge<KIND>{rule});
  if (own < count) {
    carries[own] = tally;
  }
}

cm_status cm_cuda_scan(cm_reducer reducer, double *data, int64_t length) {
  const cm_tally_rule rule = {reducer, false};
  const int64_t stretch = divide_up(divide_up(length, TILE), MAX_STRETCHES) * TILE;
  const int count = int(divide_up(length, stretch));
  Workspace workspace;
  CM_TRY(workspace.allocate(count * sizeof(cm_tally)));
  cm_tally *carries = workspace.as<cm_tally>();
  return with_kind(reducer, [&](auto kind) {
    constexpr cm_tally_kind KIND = decltype(kind)::value;
    const cudaStream_t stream = cm_cuda.stream;
    if (count > 1) {
      walk_kernel<KIND, false>
          <<<count - 1, THREADS, 0, stream>>>(rule, data, length, stretch, carries);
    }
    carry_kernel<KIND><<<1, MAX_STRETCHES, 0, stream>>>(rule, carries, count);
    walk_kernel<KIND, true><<<count, THREADS, 0, stream>>>(rule, data, length, stretch, carries);
    return launched();
  });
}
