// Finds the last of each repeated position, with no sort. Two bits for each place, which mostly
// stay in the cache, tell the contested places. Only those use the table of last writers.
#include "cuda/launch.cuh"

constexpr int THREADS = 256, EACH = 4;
constexpr int PLACES_IN_WORD = 16;
enum : uint32_t { SEEN = 1, CONTESTED = 2 };

struct Contest {
  cm_repeats_call call;
  uint32_t *any, *marks;
  int32_t *last_writers;

  __device__ uint32_t *word_of(int place) const { return marks + place / PLACES_IN_WORD; }
  static __device__ int shift_of(int place) { return place % PLACES_IN_WORD * 2; }
  __device__ bool is_contested(int place) const {
    return *word_of(place) >> shift_of(place) & CONTESTED;
  }
};

// Calls `visit` with each of the thread's element numbers, and its 0-based place or -1.
template <typename Visit>
static __device__ void for_places(const cm_repeats_call &call, Visit visit) {
  const int64_t first = int64_t(blockIdx.x) * THREADS * EACH + threadIdx.x;
  int32_t positions[EACH];
  CM_UNROLL
  for (int v = 0; v < EACH; v++) {
    positions[v] = call.positions[min(first + v * THREADS, call.length - 1)];
  }
  CM_UNROLL
  for (int v = 0; v < EACH; v++) {
    if (first + v * THREADS < call.length) {
      visit(int(first + v * THREADS),
            positions[v] >= 1 && positions[v] <= call.extent ? positions[v] - 1 : -1);
    }
  }
}

static __global__ void mark_places_kernel(const Contest contest) {
  for_places(contest.call, [&](int, int place) {
    const int shift = Contest::shift_of(place);
    if (place >= 0 &&
        (atomicOr(contest.word_of(place), SEEN << shift) >> shift & (SEEN | CONTESTED)) == SEEN) {
      atomicOr(contest.word_of(place), CONTESTED << shift);
      contest.last_writers[place] = 0;
      if (*contest.any == 0) {
        *contest.any = 1;
      }
    }
  });
}

static __global__ void find_last_kernel(const Contest contest) {
  if (*contest.any) {
    for_places(contest.call, [&](int k, int place) {
      if (place >= 0 && contest.is_contested(place)) {
        atomicMax(&contest.last_writers[place], k);
      }
    });
  }
}

static __global__ void keep_last_kernel(const Contest contest) {
  const bool any = *contest.any;
  for_places(contest.call, [&](int k, int place) {
    const bool loses =
        place < 0 || (any && contest.is_contested(place) && contest.last_writers[place] != k);
    contest.call.out[k] = loses ? na<int32_t>() : place + 1;
  });
}

cm_status cm_cuda_drop_repeats(const cm_repeats_call *call) {
  Workspace marks, last_writers;
  CM_TRY(marks.allocate_zeroed(size_t(1 + divide_up(call->extent, PLACES_IN_WORD)) *
                               sizeof(uint32_t)));
  CM_TRY(last_writers.allocate(size_t(call->extent) * sizeof(int32_t)));
  const Contest contest = {*call, marks.as<uint32_t>(), marks.as<uint32_t>() + 1,
                           last_writers.as<int32_t>()};
  const auto blocks = unsigned(divide_up(call->length, THREADS * EACH));
  for (const auto kernel : {mark_places_kernel, find_last_kernel, keep_last_kernel}) {
    kernel<<<blocks, THREADS, 0, cm_cuda.stream>>>(contest);
  }
  return launched();
}
