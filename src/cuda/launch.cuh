// What every kernel file needs.
#ifndef CM_CUDA_LAUNCH_CUH
#define CM_CUDA_LAUNCH_CUH

#include <type_traits>

#include "cuda/context.h"
#include "cuda/typed.cuh"

inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

inline cm_status launched() { return cm_cuda_check(cudaGetLastError(), "launching a kernel"); }

// The blocks that fit on one multiprocessor. It asks only while `*count` is 0.
template <typename Kernel> cm_status count_resident_blocks(Kernel kernel, int threads, int *count) {
  return *count > 0 ? CM_OK
                    : cm_cuda_check(
                          cudaOccupancyMaxActiveBlocksPerMultiprocessor(count, kernel, threads, 0),
                          "launching a kernel");
}

// Whether this block is the last of its grid to get here. It then sees what the others have
// written.
__device__ inline bool ends_last(unsigned *ticket) {
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(ticket, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  return __syncthreads_or(is_last);
}

// Device memory for the kernels that one primitive launches.
class Workspace {
public:
  Workspace() = default;
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace() { cm_cuda_release(data_); }

  cm_status allocate(size_t bytes) { return cm_cuda_allocate(bytes, &data_); }
  cm_status allocate_zeroed(size_t bytes) {
    CM_TRY(allocate(bytes));
    return cm_cuda_check(cudaMemsetAsync(data_, 0, bytes, cm_cuda.stream), "clearing memory");
  }
  template <typename T> T *as() const { return static_cast<T *>(data_); }

private:
  void *data_ = nullptr;
};

// Calls `launch` with the reducer's kind of tally as a compile-time constant.
template <typename Launch> cm_status with_kind(cm_reducer reducer, Launch launch) {
  switch (cm_kind_of(reducer)) {
  case CM_TALLY_SUM:
    return launch(std::integral_constant<cm_tally_kind, CM_TALLY_SUM>());
  case CM_TALLY_PRODUCT:
    return launch(std::integral_constant<cm_tally_kind, CM_TALLY_PRODUCT>());
  case CM_TALLY_BOUNDS:
    return launch(std::integral_constant<cm_tally_kind, CM_TALLY_BOUNDS>());
  default:
    return launch(std::integral_constant<cm_tally_kind, CM_TALLY_POSITION>());
  }
}

// Calls `launch` with a value of the C type of the elements.
template <typename Launch> cm_status with_element(cm_type type, Launch launch) {
  return CM_BY_FLOATING_TYPE(type, launch(float()), launch(double()), launch(int32_t()));
}

#endif
