// What every kernel file needs.
#ifndef CM_CUDA_LAUNCH_CUH
#define CM_CUDA_LAUNCH_CUH

#include <type_traits>

#include "cuda/context.h"

constexpr int WARP_BITS = 5;
constexpr int WARP = 1 << WARP_BITS;

// The C type of an element.
template <cm_type TYPE> struct Element;
#define ELEMENT(id, name, element, ...)                                                            \
  template <> struct Element<CM_##id> { using Type = element; };
CM_TYPES(ELEMENT)
#undef ELEMENT

inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

inline cm_status launched() { return cm_cuda_check(cudaGetLastError(), "launching a kernel"); }

// The blocks that fit on one multiprocessor. It asks only while `*count` is 0.
template <typename Kernel> cm_status count_resident_blocks(Kernel kernel, int threads, int *count) {
  return *count > 0 ? CM_OK
                    : cm_cuda_check(
                          cudaOccupancyMaxActiveBlocksPerMultiprocessor(count, kernel, threads, 0),
                          "launching a kernel");
}

// Device memory for the kernels that one primitive launches.
class Workspace {
public:
  Workspace() = default;
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace() { cm_cuda_release(data_); }

  cm_status allocate(size_t bytes) { return cm_cuda_allocate(bytes, &data_); }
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
  default:
    return launch(std::integral_constant<cm_tally_kind, CM_TALLY_EXTREME>());
  }
}

template <cm_tally_kind KIND> struct Merge {
  cm_tally_rule rule;

  __device__ cm_tally operator()(cm_tally first, const cm_tally &second) const {
    cm_tally_merge(&first, KIND, rule, &second);
    return first;
  }
};

#endif
