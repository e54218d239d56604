// Distances from the differences themselves. A matrix product would be faster, but would lose the
// distance between points that are close together and far from the origin.
#include "cuda/launch.cuh"

constexpr int SIDE = 16; // threads along each side of a block
constexpr int EACH = 4;  // rows of each operand for one thread
constexpr int TILE = SIDE * EACH;
constexpr int DEPTH = 16; // coordinates in shared memory at once

static __device__ void stage(double (&tile)[DEPTH][TILE], const void *data, cm_type type,
                             int64_t rows, int64_t first_row, int64_t first_column, int depth) {
  for (int k = threadIdx.y * SIDE + threadIdx.x; k < depth * TILE; k += SIDE * SIDE) {
    const int64_t row = first_row + k % TILE;
    tile[k / TILE][k % TILE] =
        row < rows ? cm_load(data, type, (first_column + k / TILE) * rows + row) : 0;
  }
}

template <cm_metric METRIC>
static __global__ void __launch_bounds__(SIDE *SIDE)
    distance_kernel(const __grid_constant__ cm_distance_call call) {
  __shared__ double x[DEPTH][TILE], y[DEPTH][TILE];
  if (call.packed && blockIdx.x < blockIdx.y) {
    return;
  }
  const int64_t top = int64_t(blockIdx.x) * TILE, left = int64_t(blockIdx.y) * TILE;
  cm_distance own[EACH * EACH] = {};
  for (int64_t column = 0; column < call.cols; column += DEPTH) {
    const int depth = int(min(int64_t(DEPTH), call.cols - column));
    stage(x, call.x, call.type, call.x_rows, top, column, depth);
    stage(y, call.y, call.type, call.y_rows, left, column, depth);
    __syncthreads();
    for (int k = 0; k < depth; k++) {
      CM_UNROLL
      for (int v = 0; v < EACH * EACH; v++) {
        cm_add_coordinate(&own[v], METRIC, x[k][v % EACH * SIDE + threadIdx.x],
                          y[k][v / EACH * SIDE + threadIdx.y]);
      }
    }
    __syncthreads();
  }
  CM_UNROLL
  for (int v = 0; v < EACH * EACH; v++) {
    const int64_t i = top + v % EACH * SIDE + threadIdx.x, j = left + v / EACH * SIDE + threadIdx.y;
    if (i < call.x_rows && j < (call.packed ? i : call.y_rows)) {
      cm_save_distance(&call, i, j, own[v]);
    }
  }
}

cm_status cm_cuda_distances(const cm_distance_call *call) {
  const auto kernel = call->metric == CM_MAXIMUM     ? distance_kernel<CM_MAXIMUM>
                      : call->metric == CM_MANHATTAN ? distance_kernel<CM_MANHATTAN>
                                                     : distance_kernel<CM_EUCLIDEAN>;
  const dim3 grid(unsigned(divide_up(call->x_rows, TILE)), unsigned(divide_up(call->y_rows, TILE)));
  kernel<<<grid, dim3(SIDE, SIDE), 0, cm_cuda.stream>>>(*call);
  return launched();
}
