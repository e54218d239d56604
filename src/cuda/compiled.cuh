// What a compiled program is made of. compiler/kernel_source.c writes the program, as a struct
// whose members are the ways to memory below, and its constants. Element numbers are below 2^31.
#ifndef CM_CUDA_COMPILED_CUH
#define CM_CUDA_COMPILED_CUH

#include "cuda/quick_map.h"
#include "cuda/reduce.cuh"

// W adjacent elements, which one instruction moves.
template <typename T, int W> struct alignas(sizeof(T) * W) Pack { T at[W]; };

template <typename T> struct Run {
  using Value = T;
  T *data;

  template <int W> __device__ Pack<T, W> load(uint32_t i) const {
    return *reinterpret_cast<const Pack<T, W> *>(data + i);
  }
  template <int W> __device__ void save(uint32_t i, Pack<T, W> values) const {
    *reinterpret_cast<Pack<T, W> *>(data + i) = values;
  }
};

// The other three take one element at a time.

template <int STEPS> struct Indices {
  cm_quick_map map;

  template <int W> __device__ Pack<double, 1> load(uint32_t i) const {
    return {{double(cm_quick_index(&map, STEPS, i))}};
  }
};

template <typename T, int STEPS> struct Mapped {
  using Value = T;
  T *data;
  cm_quick_map map;

  template <int W> __device__ Pack<T, 1> load(uint32_t i) const {
    return {{data[cm_quick_index(&map, STEPS, i)]}};
  }
  __device__ void save(uint32_t i, Pack<T, 1> value) const {
    data[cm_quick_index(&map, STEPS, i)] = value.at[0];
  }
};

// As cm_look_up() and cm_deliver().
template <typename T> struct Table {
  T *data;
  int64_t length;

  __device__ bool has(int32_t position) const { return position >= 1 && position <= length; }
  __device__ bool has(double position) const { return position >= 1 && position <= double(length); }
  template <typename P> __device__ T look_up(P position) const {
    return has(position) ? data[int64_t(position) - 1] : na<T>();
  }
};

template <typename T, typename P> struct Scattered {
  using Value = T;
  Table<T> table;
  const P *positions;

  __device__ void save(uint32_t i, Pack<T, 1> value) const {
    const P position = __ldg(positions + i);
    if (table.has(position)) {
      table.data[int64_t(position) - 1] = value.at[0];
    }
  }
};

// Without this the compiler moves each load down to its use, and a thread waits for one after
// another.
__device__ inline void keep_loads_together() { __syncwarp(__activemask()); }

template <int W, typename Program, typename Loaded>
__device__ inline auto compute_pack(const Program &program, const Loaded &inputs) {
  Pack<typename Program::Destination::Value, W> out;
  CM_UNROLL
  for (int w = 0; w < W; w++) {
    out.at[w] = convert<typename Program::Destination::Value>(program.compute(inputs, w));
  }
  return out;
}

// A thread takes PACKS packs of W elements. It asks for all of them before it uses one, and past
// the end it reads the last pack again, so that no load waits for a branch. There is at least one
// pack.
template <int W, int PACKS, typename Program>
__device__ inline void store(const Program &program, uint32_t length) {
  const uint32_t whole = length - length % W, step = CM_COMPILED_THREADS * W;
  const uint32_t first = blockIdx.x * PACKS * step + threadIdx.x * W;
  typename Program::template Loaded<W> inputs[PACKS];
  Pack<typename Program::Destination::Value, W> results[PACKS];
  CM_UNROLL
  for (int p = 0; p < PACKS; p++) {
    inputs[p] = program.template load<W>(min(first + p * step, whole - W));
  }
  keep_loads_together();
  CM_UNROLL
  for (int p = 0; p < PACKS; p++) {
    results[p] = compute_pack<W>(program, inputs[p]);
  }
  CM_UNROLL
  for (int p = 0; p < PACKS; p++) {
    if (first + p * step < whole) {
      program.destination.save(first + p * step, results[p]);
    }
  }
  const uint32_t left_over = whole + threadIdx.x;
  if (W > 1 && blockIdx.x == 0 && left_over < length) {
    program.destination.save(left_over,
                             compute_pack<1>(program, program.template load<1>(left_over)));
  }
}

// A program as a source for cuda/reduce.cuh.
template <typename Program> struct Compiled {
  using Value = typename Program::Value;
  static constexpr bool IS_NARROW = sizeof(typename Program::template Loaded<1>) <= 4;
  static constexpr int BATCHES_AT_ONCE = Program::IS_LIGHT ? 1 + IS_NARROW : 0;
  const Program &program;

  __device__ cm_type type() const { return TYPE_OF<Value>; }
};

template <typename Program>
__device__ inline void evaluate(const Compiled<Program> &source, Batch batch, bool,
                                typename Program::Value (&values)[BATCH]) {
  typename Program::template Loaded<1> inputs[BATCH];
  FOR_BATCH(v) {
    const uint32_t i = uint32_t(batch.first) + v * uint32_t(batch.step);
    inputs[v] = source.program.template load<1>(v < batch.count ? i : 0);
  }
  keep_loads_together();
  FOR_BATCH(v) {
    values[v] = source.program.compute(inputs[v], 0);
  }
}

#define STORING_KERNEL(name, width, packs)                                                         \
  extern "C" __global__ void __launch_bounds__(CM_COMPILED_THREADS)                                \
      name(const __grid_constant__ Program program, uint32_t length) {                             \
    store<width, packs>(program, length);                                                          \
  }

#define REDUCING_KERNEL(name, kind)                                                                \
  extern "C" __global__ void __launch_bounds__(MAX_WARPS *WARP, Program::IS_LIGHT ? 8 : 4)         \
      name(const __grid_constant__ Program program, const __grid_constant__ Plan plan) {           \
    tally_parts(Compiled<Program>{program}, plan, cm_tally_kind(kind));                            \
  }

#endif
