// Sorting, on CUB.
#include <cub/device/device_radix_sort.cuh>

#include "cuda/launch.cuh"

// CUB's calls run twice: first to size their workspace, then to do the work.
template <typename Call> static cm_status run_cub(Call call) {
  size_t bytes = 0;
  Workspace workspace;
  CM_TRY(cm_cuda_check(call(nullptr, bytes), "sorting"));
  CM_TRY(workspace.allocate(bytes + 1));
  return cm_cuda_check(call(workspace.as<void>(), bytes), "sorting");
}

template <typename Key> static cm_status sort_keys(const cm_sort_call &call) {
  return run_cub([&](void *workspace, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, static_cast<const Key *>(call.keys),
                                          static_cast<Key *>(call.sorted_keys), call.length, 0,
                                          call.bits, cm_cuda.stream);
  });
}

template <typename Key, typename Follower> static cm_status sort_pairs(const cm_sort_call &call) {
  return run_cub([&](void *workspace, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(
        workspace, bytes, static_cast<const Key *>(call.keys), static_cast<Key *>(call.sorted_keys),
        static_cast<const Follower *>(call.followers),
        static_cast<Follower *>(call.sorted_followers), call.length, 0, call.bits, cm_cuda.stream);
  });
}

cm_status cm_cuda_sort(const cm_sort_call *call) {
  if (call->followers != nullptr && call->follower_type == CM_DOUBLE) {
    return sort_pairs<double, double>(*call);
  }
  return with_element(call->type, [&](auto key) {
    using Key = decltype(key);
    return call->followers == nullptr ? sort_keys<Key>(*call) : sort_pairs<Key, int32_t>(*call);
  });
}
