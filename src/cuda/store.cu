// Runs a fused program and writes its values.
#include "cuda/interpreter.cuh"

// Caps the registers, which the long formulas would otherwise raise for every program.
constexpr int MIN_RESIDENT_BLOCKS = 6;

static __global__ void __launch_bounds__(MAX_WARPS *WARP, MIN_RESIDENT_BLOCKS)
    store_kernel(const __grid_constant__ cm_program program,
                 const __grid_constant__ cm_destination to) {
  const int64_t tile = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) / WARP * SLOT_LENGTH;
  if (tile >= program.length) {
    return;
  }
  const int64_t first = tile + threadIdx.x % WARP;
  const Batch batch = {first, WARP, batch_count(program.length - first, WARP_BITS)};
  double values[BATCH] = {};
  evaluate(program, batch, tile + SLOT_LENGTH <= program.length, values);
  if (to.positions == nullptr && cm_map_is_contiguous(&to.map)) {
    FOR_BATCH(v) {
      if (v < batch.count) {
        cm_save(to.data, to.type, to.map.offset + first + v * WARP, values[v]);
      }
    }
    return;
  }
  FOR_BATCH(v) {
    if (v < batch.count) {
      cm_deliver(&to, first + v * WARP, values[v]);
    }
  }
}

cm_status cm_cuda_store(const cm_program *program, const cm_destination *to) {
  const BlockShape block(*program);
  const unsigned blocks = unsigned(divide_up(program->length, block.threads * BATCH));
  store_kernel<<<blocks, block.threads, block.shared_bytes, cm_cuda.stream>>>(*program, *to);
  return launched();
}

cm_status cm_cuda_check_kernels(void) {
  cudaFuncAttributes attributes;
  return cm_cuda_check(cudaFuncGetAttributes(&attributes, store_kernel),
                       "loading the kernels (reinstall the package to build for this card)");
}
