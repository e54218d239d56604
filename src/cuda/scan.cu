// Cumulative reductions in one pass. CUB's adds in an order that varies from run to run, and so
// would the last bits of the result. Here the order is fixed: 32 tiles make a set and 32 sets a
// stretch, and a tile merges the total before its stretch, the earlier sets of that, and the
// earlier tiles of its set.
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>

#include "cuda/launch.cuh"

constexpr int THREADS = 256;
// The number of consecutive elements that a thread scans.
template <typename T> constexpr int RUN_OF = 128 / sizeof(T);
enum Level { TILES, SETS, STRETCHES, LEVEL_COUNT };

// Each of the three rules has a State, which it can start, add an element to, merge and read.

template <typename T, cm_reducer REDUCER> struct Tallied {
  using Value = T;
  using State = cm_tally;

  static __device__ State start() { return cm_tally_start(cm_kind_of(REDUCER)); }
  static __device__ void add(State &state, T x) {
    cm_tally_add(&state, cm_kind_of(REDUCER), {REDUCER, false}, convert<double>(x), 0);
  }
  __device__ State operator()(State first, const State &second) const {
    cm_tally_merge(&first, cm_kind_of(REDUCER), {REDUCER, false}, &second);
    return first;
  }
  static __device__ T result(const State &state) {
    return convert<T>(cm_tally_result(&state, {REDUCER, false}, 0));
  }
};

// It keeps the range of the sums so far, to know of an overflow. NA counts as a term that makes
// one.
struct IntegerSum {
  using Value = int32_t;
  struct State {
    int64_t sum, lowest, highest;
  };

  static __device__ State start() { return {0, 0, 0}; }
  static __device__ void add(State &state, int32_t x) {
    const int64_t sum = state.sum + (is_na(x) ? int64_t(1) << 32 : x);
    state = {sum, min(state.lowest, sum), max(state.highest, sum)};
  }
  __device__ State operator()(const State &first, const State &second) const {
    return {first.sum + second.sum, min(first.lowest, first.sum + second.lowest),
            max(first.highest, first.sum + second.highest)};
  }
  static __device__ int32_t result(const State &state) {
    return state.lowest < -INT32_MAX || state.highest > INT32_MAX ? na<int32_t>()
                                                                  : int32_t(state.sum);
  }
};

template <typename T, cm_reducer REDUCER> struct Extreme {
  using Value = T;
  using State = T;
  static constexpr bool IS_MAX = REDUCER == CM_REDUCE_MAX;

  static __device__ T start() {
    if constexpr (SAME<T, int32_t>) {
      return IS_MAX ? -INT32_MAX : INT32_MAX;
    } else {
      return IS_MAX ? -INFINITY : INFINITY;
    }
  }
  static __device__ void add(T &state, T x) { state = Extreme()(state, x); }
  __device__ T operator()(T first, T second) const {
    const bool is_better = IS_MAX ? second > first : second < first;
    return is_na(second) || (!is_missing(first) && (is_missing(second) || is_better)) ? second
                                                                                      : first;
  }
  static __device__ T result(T state) { return state; }
};

// A total that one block leaves for later ones. Blocks start in order, so none waits in vain.
template <typename State> struct Notice {
  State total;
  int is_posted;

  __device__ auto flag() { return cuda::atomic_ref<int, cuda::thread_scope_device>(is_posted); }
  __device__ void post(const State &state) {
    total = state;
    flag().store(1, cuda::memory_order_release);
  }
  __device__ State await() {
    while (flag().load(cuda::memory_order_acquire) == 0) {
    }
    return total;
  }
};

// With one tile there are no notices.
template <typename State> struct Board { Notice<State> *levels[LEVEL_COUNT]; };

// The total of all the tiles before this one. A warp for each level waits for its notices.
template <typename Rule, typename State>
static __device__ State look_back(const Board<State> &board, const State &own) {
  __shared__ typename cub::WarpReduce<State>::TempStorage storage[LEVEL_COUNT];
  __shared__ State earlier[LEVEL_COUNT];
  const int level = threadIdx.x / WARP, lane = threadIdx.x % WARP;
  const unsigned tile = blockIdx.x;
  if (threadIdx.x == 0) {
    board.levels[TILES][tile].post(own);
  }
  if (level < LEVEL_COUNT) {
    const unsigned place = tile >> level * WARP_BITS;
    const int count = level == STRETCHES ? place > 0 : place % WARP;
    const State noticed =
        lane < count ? board.levels[level][place - count + lane].await() : Rule::start();
    __syncwarp();
    const State total = cub::WarpReduce<State>(storage[level]).Reduce(noticed, Rule());
    if (lane == 0) {
      earlier[level] = total;
    }
    if (threadIdx.x == 0 && (tile + 1) % WARP == 0) {
      board.levels[SETS][tile / WARP].post(Rule()(total, own));
    }
  }
  __syncthreads();
  const State before = Rule()(Rule()(earlier[STRETCHES], earlier[SETS]), earlier[TILES]);
  if (threadIdx.x == 0 && (tile + 1) % (WARP * WARP) == 0) {
    board.levels[STRETCHES][tile / (WARP * WARP)].post(Rule()(before, own));
  }
  return before;
}

// A warp's runs, in shared memory: in registers they would leave none for a tally. The padding
// puts each thread's next element in a bank of its own.
template <typename T> struct Runs {
  static constexpr int RUN = RUN_OF<T>;
  T of_lane[WARP][RUN + 1];

  __device__ T &operator[](unsigned i) { return of_lane[i / RUN][i % RUN]; }

  __device__ void load(const T *from, int count) {
    const int lane = threadIdx.x % WARP;
    T values[RUN];
    CM_UNROLL
    for (int v = 0; v < RUN; v++) {
      values[v] = v * WARP + lane < count ? from[v * WARP + lane] : T(0);
    }
    CM_UNROLL
    for (int v = 0; v < RUN; v++) {
      (*this)[v * WARP + lane] = values[v];
    }
    __syncwarp();
  }

  __device__ void save(T *to, int count) {
    const int lane = threadIdx.x % WARP;
    __syncwarp();
    CM_UNROLL
    for (int v = 0; v < RUN; v++) {
      if (v * WARP + lane < count) {
        to[v * WARP + lane] = (*this)[v * WARP + lane];
      }
    }
  }
};

template <typename Rule>
static __global__ void __launch_bounds__(THREADS, 4)
    scan_kernel(const cm_scan_call call,
                const __grid_constant__ Board<typename Rule::State> board) {
  using T = typename Rule::Value;
  using State = typename Rule::State;
  using Scan = cub::BlockScan<State, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr int RUN = RUN_OF<T>;
  __shared__ Runs<T> tile[THREADS / WARP];
  __shared__ typename Scan::TempStorage storage;

  Runs<T> &runs = tile[threadIdx.x / WARP];
  const int64_t first = (int64_t(blockIdx.x) * THREADS + threadIdx.x / WARP * WARP) * RUN;
  const int count = int(min(call.length - first, int64_t(WARP * RUN)));
  runs.load(static_cast<const T *>(call.in) + first, count);
  T *own = runs.of_lane[threadIdx.x % WARP];
  State state = Rule::start(), total = Rule::start();
#pragma unroll 8
  for (int v = 0; v < RUN; v++) {
    Rule::add(state, own[v]);
  }
  Scan(storage).ExclusiveScan(state, state, Rule::start(), Rule(), total);
  if (gridDim.x > 1) {
    state = Rule()(look_back<Rule>(board, total), state);
  }
#pragma unroll 8
  for (int v = 0; v < RUN; v++) {
    Rule::add(state, own[v]);
    own[v] = Rule::result(state);
  }
  runs.save(static_cast<T *>(call.out) + first, count);
}

template <typename Rule> static cm_status launch(const cm_scan_call &call) {
  using State = typename Rule::State;
  const int64_t tiles = divide_up(call.length, THREADS * RUN_OF<typename Rule::Value>),
                sets = tiles / WARP, stretches = sets / WARP;
  Workspace notices;
  Board<State> board = {};
  if (tiles > 1) {
    CM_TRY(notices.allocate_zeroed(size_t(tiles + sets + stretches) * sizeof(Notice<State>)));
    Notice<State> *first = notices.as<Notice<State>>();
    board = {{first, first + tiles, first + tiles + sets}};
  }
  scan_kernel<Rule><<<unsigned(tiles), THREADS, 0, cm_cuda.stream>>>(call, board);
  return launched();
}

cm_status cm_cuda_scan(const cm_scan_call *call) {
  return with_element(call->type, [&](auto element) {
    using T = decltype(element);
    if (cm_kind_of(call->reducer) == CM_TALLY_BOUNDS) {
      return call->reducer == CM_REDUCE_MAX ? launch<Extreme<T, CM_REDUCE_MAX>>(*call)
                                            : launch<Extreme<T, CM_REDUCE_MIN>>(*call);
    }
    if constexpr (SAME<T, int32_t>) {
      return launch<IntegerSum>(*call);
    } else {
      return call->reducer == CM_REDUCE_SUM ? launch<Tallied<T, CM_REDUCE_SUM>>(*call)
                                            : launch<Tallied<T, CM_REDUCE_PRODUCT>>(*call);
    }
  });
}
