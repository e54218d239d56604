// Distances from the differences themselves. A matrix product would be faster, but would lose the
// distance between points that are close together and far from the origin.
#include "cuda/launch.cuh"

constexpr int SIDE = 16; // threads along each side of a block
constexpr int EACH = 4;  // rows of each operand for one thread
constexpr int TILE = SIDE * EACH, PAIRS = EACH * EACH;
constexpr int DEPTH = 16; // coordinates in shared memory at once

template <typename T> using Tile = T[DEPTH][TILE];

template <typename T>
static __device__ void stage(Tile<T> &tile, const void *data, int64_t rows, int64_t first_row,
                             int64_t first_column, int depth) {
  for (int k = threadIdx.y * SIDE + threadIdx.x; k < depth * TILE; k += SIDE * SIDE) {
    const int64_t row = first_row + k % TILE;
    tile[k / TILE][k % TILE] =
        row < rows ? static_cast<const T *>(data)[(first_column + k / TILE) * rows + row] : 0;
  }
}

// The rows of the two tiles that make this thread's pair v.
static __device__ int x_row(int v) { return v % EACH * SIDE + threadIdx.x; }
static __device__ int y_row(int v) { return v / EACH * SIDE + threadIdx.y; }

template <cm_metric METRIC>
static __device__ void add_tiles(cm_distance (&own)[PAIRS], const Tile<double> &x,
                                 const Tile<double> &y, int depth) {
  for (int k = 0; k < depth; k++) {
    CM_UNROLL
    for (int v = 0; v < PAIRS; v++) {
      cm_add_coordinate(&own[v], METRIC, x[k][x_row(v)], y[k][y_row(v)]);
    }
  }
}

// Singles add up in their own type, a tile at a time. A subtotal that is missing, or near an end of
// that type's range, is worked out again in double.
template <cm_metric METRIC>
static __device__ void add_tiles(cm_distance (&own)[PAIRS], const Tile<float> &x,
                                 const Tile<float> &y, int depth) {
  float subtotals[PAIRS] = {};
  for (int k = 0; k < depth; k++) {
    CM_UNROLL
    for (int v = 0; v < PAIRS; v++) {
      const float gap = fabsf(x[k][x_row(v)] - y[k][y_row(v)]), before = subtotals[v];
      subtotals[v] = METRIC == CM_MAXIMUM     ? (gap > before || isnan(gap) ? gap : before)
                     : METRIC == CM_MANHATTAN ? before + gap
                                              : fmaf(gap, gap, before);
    }
  }
  CM_UNROLL
  for (int v = 0; v < PAIRS; v++) {
    const bool is_ordinary = subtotals[v] > 1e-30F && subtotals[v] < 1e37F;
    if (is_ordinary) {
      cm_add_coordinate(&own[v], METRIC == CM_MAXIMUM ? METRIC : CM_MANHATTAN, subtotals[v], 0);
    }
#pragma unroll 1
    for (int k = 0; k < depth && !is_ordinary; k++) {
      cm_add_coordinate(&own[v], METRIC, x[k][x_row(v)], y[k][y_row(v)]);
    }
  }
}

template <cm_metric METRIC, typename T>
static __global__ void __launch_bounds__(SIDE *SIDE)
    distance_kernel(const __grid_constant__ cm_distance_call call) {
  __shared__ Tile<T> x, y;
  if (call.packed && blockIdx.x < blockIdx.y) {
    return;
  }
  const int64_t top = int64_t(blockIdx.x) * TILE, left = int64_t(blockIdx.y) * TILE;
  cm_distance own[PAIRS] = {};
  for (int64_t column = 0; column < call.cols; column += DEPTH) {
    const int depth = int(min(int64_t(DEPTH), call.cols - column));
    stage(x, call.x, call.x_rows, top, column, depth);
    stage(y, call.y, call.y_rows, left, column, depth);
    __syncthreads();
    add_tiles<METRIC>(own, x, y, depth);
    __syncthreads();
  }
  CM_UNROLL
  for (int v = 0; v < PAIRS; v++) {
    const int64_t i = top + x_row(v), j = left + y_row(v);
    if (i < call.x_rows && j < (call.packed ? i : call.y_rows)) {
      cm_save_distance(&call, i, j, own[v]);
    }
  }
}

template <typename T> static cm_status launch(const cm_distance_call &call) {
  const auto kernel = call.metric == CM_MAXIMUM     ? distance_kernel<CM_MAXIMUM, T>
                      : call.metric == CM_MANHATTAN ? distance_kernel<CM_MANHATTAN, T>
                                                    : distance_kernel<CM_EUCLIDEAN, T>;
  const dim3 grid(unsigned(divide_up(call.x_rows, TILE)), unsigned(divide_up(call.y_rows, TILE)));
  kernel<<<grid, dim3(SIDE, SIDE), 0, cm_cuda.stream>>>(call);
  return launched();
}

cm_status cm_cuda_distances(const cm_distance_call *call) {
  return CM_BY_FLOATING_TYPE(call->type, launch<float>(*call), launch<double>(*call),
                             cm_lacks_type(call->type));
}
