// Cumulative reductions in one pass. CUB's adds in an order that varies from run to run, and so
// would the last bits of the result. Here the order is fixed: 32 tiles make a set and 32 sets a
// stretch, and a tile merges the total before its stretch, the earlier sets of that, and the
// earlier tiles of its set.
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>

#include "cuda/launch.cuh"

constexpr int THREADS = 256;
enum Level { TILES, SETS, STRETCHES, LEVEL_COUNT };

// Each of the three rules has a State, which it can start, add an element to, merge and read. RUN
// is the number of consecutive elements for which a thread has registers.

template <typename T, cm_reducer REDUCER> struct Tallied {
  using Value = T;
  using State = cm_tally;
  static constexpr int RUN = 128 / sizeof(T);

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
  static constexpr int RUN = 32;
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
  static constexpr int RUN = 128 / sizeof(T);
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

template <typename Rule>
static __global__ void __launch_bounds__(THREADS, sizeof(typename Rule::State) > 8 ? 3 : 4)
    scan_kernel(const cm_scan_call call,
                const __grid_constant__ Board<typename Rule::State> board) {
  using T = typename Rule::Value;
  using State = typename Rule::State;
  constexpr int RUN = Rule::RUN, TILE = THREADS * RUN;
  using Load = cub::BlockLoad<T, THREADS, RUN, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<T, THREADS, RUN, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<State, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } exchange;
  __shared__ typename Scan::TempStorage storage;

  const int64_t first = int64_t(blockIdx.x) * TILE;
  const int count = int(min(call.length - first, int64_t(TILE)));
  T values[RUN];
  const T *in = static_cast<const T *>(call.in) + first;
  count == TILE ? Load(exchange.load).Load(in, values)
                : Load(exchange.load).Load(in, values, count, T(0));
  State state = Rule::start(), total = Rule::start();
  CM_UNROLL
  for (int v = 0; v < RUN; v++) {
    Rule::add(state, values[v]);
  }
  Scan(storage).ExclusiveScan(state, state, Rule::start(), Rule(), total);
  if (gridDim.x > 1) {
    state = Rule()(look_back<Rule>(board, total), state);
  }
  CM_UNROLL
  for (int v = 0; v < RUN; v++) {
    Rule::add(state, values[v]);
    values[v] = Rule::result(state);
  }
  __syncthreads();
  T *out = static_cast<T *>(call.out) + first;
  count == TILE ? Store(exchange.store).Store(out, values)
                : Store(exchange.store).Store(out, values, count);
}

template <typename Rule> static cm_status launch(const cm_scan_call &call) {
  using State = typename Rule::State;
  const int64_t tiles = divide_up(call.length, THREADS * Rule::RUN), sets = tiles / WARP,
                stretches = sets / WARP;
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
