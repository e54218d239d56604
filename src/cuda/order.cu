// Sorting and compaction, on CUB.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "cuda/launch.cuh"

// CUB's calls run twice: first to size their workspace, then to do the work.
template <typename Call> static cm_status run_cub(const char *doing, Call call) {
  size_t bytes = 0;
  Workspace workspace;
  CM_TRY(cm_cuda_check(call(nullptr, bytes), doing));
  CM_TRY(workspace.allocate(bytes + 1));
  return cm_cuda_check(call(workspace.as<void>(), bytes), doing);
}

static cm_status move_result(cub::DoubleBuffer<double> &buffers, double *to, size_t bytes) {
  return buffers.Current() == to ? CM_OK : cm_cuda_copy(to, buffers.Current(), bytes);
}

cm_status cm_cuda_sort(double *keys, double *followers, int64_t length) {
  const size_t bytes = size_t(length) * sizeof(double);
  Workspace spare_keys;
  Workspace spare_followers;
  CM_TRY(spare_keys.allocate(bytes));
  if (followers != nullptr) {
    CM_TRY(spare_followers.allocate(bytes));
  }
  cub::DoubleBuffer<double> key_buffers(keys, spare_keys.as<double>());
  cub::DoubleBuffer<double> follower_buffers(followers, spare_followers.as<double>());
  CM_TRY(run_cub("sorting", [&](void *workspace, size_t &size) {
    return followers == nullptr
               ? cub::DeviceRadixSort::SortKeys(workspace, size, key_buffers, length, 0, 64,
                                                cm_cuda.stream)
               : cub::DeviceRadixSort::SortPairs(workspace, size, key_buffers, follower_buffers,
                                                 length, 0, 64, cm_cuda.stream);
  }));
  CM_TRY(move_result(key_buffers, keys, bytes));
  return move_result(follower_buffers, followers, bytes);
}

struct IsTrueAt {
  const int32_t *mask;

  __device__ bool operator()(int64_t position) const { return mask[position - 1] == 1; }
};

cm_status cm_cuda_which(const int32_t *mask, int64_t length, double *positions) {
  constexpr int64_t PIECE = 1 << 30; // CUDA 12's selection counts in 32 bits
  Workspace counter;
  CM_TRY(counter.allocate(sizeof(int)));
  for (int64_t start = 0; start < length; start += PIECE) {
    CM_TRY(run_cub("searching", [&](void *workspace, size_t &size) {
      return cub::DeviceSelect::If(
          workspace, size, thrust::counting_iterator<int64_t>(start + 1), positions,
          counter.as<int>(), int(std::min(PIECE, length - start)), IsTrueAt{mask}, cm_cuda.stream);
    }));
    if (start + PIECE < length) {
      int found = 0;
      CM_TRY(cm_cuda_download(&found, counter.as<int>(), sizeof found));
      positions += found;
    }
  }
  return CM_OK;
}
