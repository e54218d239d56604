// Short copies. Their time is that of the launch, so several share one.
#include <algorithm>

#include "cuda/launch.cuh"

constexpr int THREADS = 128, MOST_THREADS = 1024;

template <int MOST> struct Moves {
  cm_move each[MOST];
  int count;
};

// The barrier orders the moves if there is one block.
template <int MOST>
static __global__ void __launch_bounds__(MOST_THREADS)
    move_kernel(const __grid_constant__ Moves<MOST> moves) {
  for (int k = 0; k < moves.count; k++) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < moves.each[k].length;
         i += gridDim.x * blockDim.x) {
      cm_move_element(&moves.each[k], i);
    }
    __syncthreads();
  }
}

template <int MOST> static cm_status launch(const cm_move *given, int count) {
  Moves<MOST> moves = {{}, count};
  std::copy_n(given, count, moves.each);
  const int64_t longest = cm_longest_move(given, count);
  const bool ordered = longest <= CM_LONGEST_ORDERED_MOVE;
  const auto blocks = unsigned(ordered ? 1 : divide_up(longest, THREADS));
  const auto threads = unsigned(ordered ? std::min<int64_t>(longest, MOST_THREADS) : THREADS);
  move_kernel<<<blocks, threads, 0, cm_cuda.stream>>>(moves);
  return launched();
}

cm_status cm_cuda_move(const cm_move *moves, int count) {
  // A finalizer may get here in a forked child, which must leave CUDA alone.
  if (cm_cuda_is_lost()) {
    return CM_OK;
  }
  return count <= 2 ? launch<2>(moves, count) : launch<CM_MOST_MOVES>(moves, count);
}
