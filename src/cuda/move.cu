// Short copies. Their time is that of the launch, so several share one, with few bytes of
// arguments.
#include <algorithm>

#include "cuda/launch.cuh"

constexpr int THREADS = 128;

template <int COUNT> struct Moves { cm_move each[COUNT]; };

template <int COUNT>
static __global__ void move_kernel(const __grid_constant__ Moves<COUNT> moves) {
  const int64_t i = int64_t(blockIdx.x) * THREADS + threadIdx.x;
  CM_UNROLL
  for (int k = 0; k < COUNT; k++) {
    if (i < moves.each[k].length) {
      cm_move_element(&moves.each[k], i);
    }
  }
}

template <int COUNT> static cm_status launch(const cm_move *given, int count) {
  Moves<COUNT> moves = {};
  int64_t longest = 0;
  for (int k = 0; k < count; k++) {
    moves.each[k] = given[k];
    longest = std::max(longest, given[k].length);
  }
  move_kernel<<<unsigned(divide_up(longest, THREADS)), THREADS, 0, cm_cuda.stream>>>(moves);
  return launched();
}

cm_status cm_cuda_move(const cm_move *moves, int count) {
  return count <= 2 ? launch<2>(moves, count) : launch<CM_MOST_MOVES>(moves, count);
}
