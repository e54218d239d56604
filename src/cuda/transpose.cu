// Transposition through tiles in shared memory. Elements move as bits, so NA survives.
#include "cuda/launch.cuh"

constexpr int TILE = 32;
constexpr int TILE_COLUMNS_AT_ONCE = 8;

enum Mode { TRANSPOSE, SYMMETRIZE, SYMMETRIZE_AND_CLEAR };

// To symmetrize, `from` and `to` are one matrix, and only what is below its diagonal moves.
template <typename Bits>
static __global__ void transpose_kernel(Bits *from, Bits *to, int64_t rows, int64_t cols,
                                        unsigned tiles_down, Mode mode) {
  __shared__ Bits tile[TILE][TILE + 1];
  const int64_t top = int64_t(blockIdx.x % tiles_down) * TILE;
  const int64_t left = int64_t(blockIdx.x / tiles_down) * TILE;
  if (mode != TRANSPOSE && top < left) {
    return;
  }
  const auto moves = [=](int64_t i, int64_t j) {
    return i < rows && j < cols && (mode == TRANSPOSE || i > j);
  };
  CM_UNROLL
  for (int step = 0; step < TILE; step += TILE_COLUMNS_AT_ONCE) {
    const int k = step + threadIdx.y;
    if (moves(top + threadIdx.x, left + k)) {
      tile[k][threadIdx.x] = from[top + threadIdx.x + (left + k) * rows];
    }
  }
  __syncthreads();
  CM_UNROLL
  for (int step = 0; step < TILE; step += TILE_COLUMNS_AT_ONCE) {
    const int k = step + threadIdx.y;
    if (moves(top + k, left + threadIdx.x)) {
      to[left + threadIdx.x + (top + k) * cols] = tile[threadIdx.x][k];
    }
    if (mode == SYMMETRIZE_AND_CLEAR && moves(top + threadIdx.x, left + k)) {
      from[top + threadIdx.x + (left + k) * rows] = 0;
    }
  }
}

template <typename Bits> static cm_status launch(cm_block from, void *to, Mode mode) {
  const auto tiles_down = unsigned(divide_up(from.rows, TILE));
  const auto tiles = unsigned(tiles_down * divide_up(from.cols, TILE));
  transpose_kernel<<<tiles, dim3(TILE, TILE_COLUMNS_AT_ONCE), 0, cm_cuda.stream>>>(
      static_cast<Bits *>(from.data), static_cast<Bits *>(to), from.rows, from.cols, tiles_down,
      mode);
  return launched();
}

static cm_status launch(cm_type type, cm_block from, void *to, Mode mode) {
  switch (cm_type_size(type)) {
  case sizeof(uint64_t):
    return launch<uint64_t>(from, to, mode);
  case sizeof(uint32_t):
    return launch<uint32_t>(from, to, mode);
  default:
    return cm_lacks_type(type);
  }
}

cm_status cm_cuda_transpose(cm_type type, cm_block from, void *to) {
  return launch(type, from, to, TRANSPOSE);
}

cm_status cm_cuda_symmetrize(cm_type type, cm_block a, bool clear_lower) {
  return launch(type, a, a.data, clear_lower ? SYMMETRIZE_AND_CLEAR : SYMMETRIZE);
}
