// The elements that one thread of a reduction or of the interpreter takes at once.
#ifndef CM_CUDA_BATCH_CUH
#define CM_CUDA_BATCH_CUH

#include "cuda/typed.cuh"

constexpr int BATCH = 8;
constexpr int MAX_WARPS = 4; // of a block

#define FOR_BATCH(v) CM_UNROLL for (int v = 0; v < BATCH; v++)

// They are first + v * step for each v below count.
struct Batch {
  int64_t first, step;
  int count;
};

// How many of 0, step, 2 step, ... lie below `left`, up to BATCH, for a step of 2^step_bits.
__device__ inline int batch_count(int64_t left, int step_bits) {
  return left <= 0                            ? 0
         : left > int64_t(BATCH) << step_bits ? BATCH
                                              : int((left - 1) >> step_bits) + 1;
}

#endif
