// Runs a fused program and writes its values.
#include "cuda/compiled.h"
#include "cuda/interpreter.cuh"

template <bool CALLS>
static __global__ void __launch_bounds__(MAX_WARPS *WARP, CALLS ? 5 : 6)
    store_kernel(const __grid_constant__ Interpreted<CALLS> source,
                 const __grid_constant__ cm_destination to) {
  const cm_program &program = source.program;
  const int64_t tile = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) / WARP * SLOT_LENGTH;
  if (tile >= program.length) {
    return;
  }
  const int64_t first = tile + threadIdx.x % WARP;
  const Batch batch = {first, WARP, batch_count(program.length - first, WARP_BITS)};
  double values[BATCH] = {};
  evaluate(source, batch, tile + SLOT_LENGTH <= program.length, values);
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

template <bool CALLS> static cm_status launch(const cm_program *program, const cm_destination *to) {
  const BlockShape block(*program);
  const unsigned blocks = unsigned(divide_up(program->length, block.threads * BATCH));
  store_kernel<<<blocks, block.threads, block.shared_bytes, cm_cuda.stream>>>(
      Interpreted<CALLS>{*program}, *to);
  return launched();
}

cm_status cm_cuda_store(const cm_program *program, const cm_destination *to) {
  const cm_status status = cm_cuda_store_compiled(program, to);
  if (status != CM_DECLINED) {
    return status;
  }
  return makes_calls(*program) ? launch<true>(program, to) : launch<false>(program, to);
}

cm_status cm_cuda_check_kernels(void) {
  cudaFuncAttributes attributes;
  return cm_cuda_check(cudaFuncGetAttributes(&attributes, store_kernel<false>),
                       "loading the kernels (reinstall the package to build for this card)");
}
