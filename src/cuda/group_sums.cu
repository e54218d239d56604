// Sums by group, in a fixed order. The sorted rows are cut into chunks. A warp first sums each
// chunk that lies within one group, so that a large group spreads over the card. Then a team sums
// each group, from those chunks and from its two ends.
#include <algorithm>

#include "cuda/launch.cuh"
#include "cuda/reduce.cuh"

constexpr int THREADS = MAX_WARPS * WARP;
constexpr int CHUNK = 1024;
constexpr int64_t MOST_GRID_ROWS = 65535;

struct Grouping {
  cm_group_call call;
  int64_t chunk_count;
  cm_tally *chunks; // for each column
  int team_bits;

  __device__ cm_tally_rule rule() const { return {CM_REDUCE_SUM, call.skip_missing}; }
};

// Adds this member's share of the sorted rows from `first` up to `end`.
template <typename T>
static __device__ void add_rows(cm_tally &tally, const Grouping &plan, int64_t column,
                                int64_t first, int64_t end, int team_bits) {
  const T *values = static_cast<const T *>(plan.call.values) + column * plan.call.rows;
  for (first += threadIdx.x % (1 << team_bits); first < end; first += BATCH << team_bits) {
    const int count = batch_count(end - first, team_bits);
    T terms[BATCH];
    FOR_BATCH(v) {
      terms[v] = values[plan.call.order[first + (v < count ? v << team_bits : 0)] - 1];
    }
    add_batch(tally, CM_TALLY_SUM, plan.rule(), TYPE_OF<T>, terms, {0, 1, count});
  }
}

static __device__ bool is_in_one_group(const cm_group_call &call, int64_t first) {
  int64_t low = 0, high = call.groups;
  while (high - low > 1) {
    const int64_t middle = (low + high) / 2;
    (call.starts[middle] - 1 <= first ? low : high) = middle;
  }
  return call.starts[high] - 1 >= first + CHUNK;
}

template <typename T>
static __global__ void __launch_bounds__(THREADS) sum_chunks_kernel(const Grouping plan) {
  const int64_t chunk = int64_t(blockIdx.x) * MAX_WARPS + threadIdx.x / WARP;
  if (chunk >= plan.chunk_count || !is_in_one_group(plan.call, chunk * CHUNK)) {
    return;
  }
  for (int64_t column = blockIdx.y; column < plan.call.cols; column += gridDim.y) {
    cm_tally tally = cm_tally_start(CM_TALLY_SUM);
    add_rows<T>(tally, plan, column, chunk * CHUNK, (chunk + 1) * CHUNK, WARP_BITS);
    merge_lanes(tally, CM_TALLY_SUM, plan.rule(), WARP);
    if (threadIdx.x % WARP == 0) {
      plan.chunks[column * plan.chunk_count + chunk] = tally;
    }
  }
}

template <typename T>
static __global__ void __launch_bounds__(THREADS) sum_groups_kernel(const Grouping plan) {
  const cm_group_call &call = plan.call;
  const int team_size = 1 << plan.team_bits, member = threadIdx.x % team_size;
  const int64_t group = (int64_t(blockIdx.x) * THREADS + threadIdx.x) >> plan.team_bits;
  const bool active = group < call.groups;
  const int64_t first = active ? call.starts[group] - 1 : 0,
                end = active ? call.starts[group + 1] - 1 : 0;
  const int64_t first_chunk = (first + CHUNK - 1) / CHUNK,
                end_chunk = max(first_chunk, end / CHUNK);
  for (int64_t column = blockIdx.y; column < call.cols; column += gridDim.y) {
    cm_tally tally = cm_tally_start(CM_TALLY_SUM);
    add_rows<T>(tally, plan, column, first, min(end, first_chunk * CHUNK), plan.team_bits);
#pragma unroll 4
    for (int64_t chunk = first_chunk + member; chunk < end_chunk; chunk += team_size) {
      const cm_tally whole = plan.chunks[column * plan.chunk_count + chunk];
      cm_tally_merge(&tally, CM_TALLY_SUM, plan.rule(), &whole);
    }
    add_rows<T>(tally, plan, column, end_chunk * CHUNK, end, plan.team_bits);
    merge_lanes(tally, CM_TALLY_SUM, plan.rule(), team_size);
    if (active && member == 0) {
      call.out[column * call.groups + group] = cm_tally_result(&tally, plan.rule(), end - first);
    }
  }
}

cm_status cm_cuda_group_sums(const cm_group_call *call) {
  Grouping plan = {*call, call->rows / CHUNK, nullptr, 0};
  while (plan.team_bits < WARP_BITS && (BATCH << plan.team_bits) < call->rows / call->groups) {
    plan.team_bits++;
  }
  Workspace chunks;
  CM_TRY(chunks.allocate(size_t(plan.chunk_count * call->cols + 1) * sizeof(cm_tally)));
  plan.chunks = chunks.as<cm_tally>();
  const auto grid_for = [&](int64_t threads) {
    return dim3(unsigned(divide_up(threads, THREADS)),
                unsigned(std::min(call->cols, MOST_GRID_ROWS)));
  };
  return with_element(call->type, [&](auto element) {
    using T = decltype(element);
    if (plan.chunk_count > 0) {
      sum_chunks_kernel<T><<<grid_for(plan.chunk_count * WARP), THREADS, 0, cm_cuda.stream>>>(plan);
    }
    sum_groups_kernel<T>
        <<<grid_for(call->groups << plan.team_bits), THREADS, 0, cm_cuda.stream>>>(plan);
    return launched();
  });
}
