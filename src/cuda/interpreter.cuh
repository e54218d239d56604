// Runs a fused program inside a kernel.
//
// A thread works on BATCH elements at once, which spreads the cost of decoding an instruction.
// Its accumulator is in registers and its slots are in shared memory. All inputs are requested
// before the first is awaited, which keeps enough bytes in flight to saturate the memory.
#ifndef CM_CUDA_INTERPRETER_CUH
#define CM_CUDA_INTERPRETER_CUH

#include <algorithm>
#include <cuda_pipeline_primitives.h>

#include "cuda/batch.cuh"
#include "cuda/launch.cuh"

constexpr int SLOT_LENGTH = BATCH * WARP; // of one warp; element v of a lane is at v * WARP + lane

// The long formulas need so many registers that their mere presence slows a kernel down. So each
// kernel comes with them, and without them for the programs that call none.
template <bool CALLS> struct Interpreted {
  using Value = double;
  static constexpr int BATCHES_AT_ONCE = 0; // the lanes of a warp must stay together
  cm_program program;

  __device__ cm_type type() const { return cm_result_type(&program); }
};

#define IS_OPERATOR(id, function) || instruction.op == CM_OP_##id

inline __host__ __device__ bool calls_single_function(cm_instruction instruction) {
  return instruction.domain == CM_SINGLE && (false CM_SINGLE_FUNCTIONS(IS_OPERATOR));
}

inline bool makes_calls(const cm_program &program) {
  return std::any_of(
      program.instructions, program.instructions + program.instruction_count,
      [](cm_instruction i) { return cm_is_called(i.op) || calls_single_function(i); });
}

// Programs with many slots get smaller blocks, to stay in the shared memory that every card has.
struct BlockShape {
  int threads;
  size_t shared_bytes;

  explicit BlockShape(const cm_program &program) {
    const size_t per_warp = size_t(program.slot_count) * SLOT_LENGTH * sizeof(double);
    int warps = MAX_WARPS;
    while (warps * per_warp > 48 * 1024) {
      warps /= 2;
    }
    threads = warps * WARP;
    shared_bytes = warps * per_warp;
  }
};

__device__ inline double *own_slots(const cm_program &program) {
  extern __shared__ __align__(16) double shared_slots[];
  return shared_slots + threadIdx.x / WARP * program.slot_count * SLOT_LENGTH + threadIdx.x % WARP;
}

// Whether the batch's indices are evenly spaced, as they are unless it crosses the end of a row or
// a column. Then one division serves them all.
__device__ inline bool is_evenly_spaced(const cm_index_map &map, Batch batch, int64_t &spacing) {
  spacing = 0;
#pragma unroll 1
  for (int k = 0; k < CM_MAP_TERMS && map.terms[k].stride != 0; k++) {
    const cm_map_term &term = map.terms[k];
    const uint64_t period = term.divisor > 1 ? term.divisor : term.modulus;
    if (period > 0 && uint64_t(batch.first) % period + (BATCH - 1) * batch.step >= period) {
      return false;
    }
    spacing += term.divisor > 1 ? 0 : batch.step * term.stride;
  }
  return true;
}

// `whole_tile`: the warp's batches together are SLOT_LENGTH consecutive elements.
__device__ inline void request(const cm_input &input, Batch batch, bool whole_tile, double *slot) {
  if (input.contiguous && input.type == CM_DOUBLE) {
    const double *from = static_cast<const double *>(input.data) + input.map.offset + batch.first;
    const int lane = threadIdx.x % WARP;
    if (whole_tile && reinterpret_cast<uintptr_t>(from - lane) % 16 == 0) {
      // Copies of 16 bytes bypass the L1 cache, which the slots have left small.
      CM_UNROLL
      for (int v = 0; v < BATCH; v += 2) {
        __pipeline_memcpy_async(slot + v * WARP + lane, from + v * WARP + lane, 16);
      }
      return;
    }
    FOR_BATCH(v) {
      if (v < batch.count) {
        __pipeline_memcpy_async(slot + v * WARP, from + v * batch.step, 8);
      }
    }
    return;
  }
  int64_t index = 0, spacing = 0;
  const bool even = is_evenly_spaced(input.map, batch, spacing);
  // One value for the whole batch, such as a column's mean, takes one load.
  if (even && spacing == 0 && batch.count > 0 && input.data != nullptr && input.type == CM_DOUBLE) {
    const double value =
        static_cast<const double *>(input.data)[cm_map_index(&input.map, batch.first)];
    FOR_BATCH(v) {
      slot[v * WARP] = value;
    }
    return;
  }
#pragma unroll 1
  for (int v = 0; v < batch.count; v++) {
    index =
        even && v > 0 ? index + spacing : cm_map_index(&input.map, batch.first + v * batch.step);
    if (input.data == nullptr) {
      slot[v * WARP] = double(index);
    } else if (input.type == CM_DOUBLE) {
      __pipeline_memcpy_async(slot + v * WARP, static_cast<const double *>(input.data) + index, 8);
    } else {
      __pipeline_memcpy_async(slot + v * WARP, static_cast<const int32_t *>(input.data) + index, 4);
    }
  }
}

__device__ inline void load_inputs(const cm_program &program, Batch batch, bool whole_tile,
                                   double *slots) {
  __syncwarp();
  for (int k = 0; k < program.input_count; k++) {
    request(program.inputs[k], batch, whole_tile, slots + k * SLOT_LENGTH);
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncwarp();
  for (int k = 0; k < program.input_count; k++) {
    const cm_type type = program.inputs[k].type;
    if (type != CM_DOUBLE) {
      FOR_BATCH(v) {
        double *element = slots + k * SLOT_LENGTH + v * WARP;
        *element = cm_widen(__double2loint(*element), type);
      }
    }
  }
}

__device__ inline double operand_at(const cm_program &program, const double *slots, int operand,
                                    int v) {
  return operand < CM_FIRST_CONSTANT ? slots[operand * SLOT_LENGTH + v * WARP]
                                     : program.constants[operand - CM_FIRST_CONSTANT];
}

__device__ inline void fetch(const cm_program &program, const double *slots, int operand,
                             double (&out)[BATCH]) {
  if (operand < CM_FIRST_CONSTANT) {
    FOR_BATCH(v) {
      out[v] = slots[operand * SLOT_LENGTH + v * WARP];
    }
  } else {
    FOR_BATCH(v) {
      out[v] = program.constants[operand - CM_FIRST_CONSTANT];
    }
  }
}

#define RETURN_FORMULA(id, name, arity, rule, formula)                                             \
  case CM_OP_##id:                                                                                 \
    return formula;

static __device__ __noinline__ double call_operator(int op, double a, double b, double c,
                                                    double d) {
  switch (op) { CM_CALLED_OPERATORS(RETURN_FORMULA) }
  return NAN;
}

#define RETURN_SINGLE(id, function)                                                                \
  case CM_OP_##id:                                                                                 \
    return convert<double>(apply<CM_OP_##id, float, CM_SINGLE>(convert<float>(a)));

static __device__ __noinline__ double call_single_function(int op, double a) {
  switch (op) { CM_SINGLE_FUNCTIONS(RETURN_SINGLE) }
  return NAN;
}

#define INLINE_FORMULA(id, name, arity, rule, formula)                                             \
  case CM_OP_##id:                                                                                 \
    FOR_BATCH(v) {                                                                                 \
      [[maybe_unused]] const double a = values[v], b = second[v];                                  \
      [[maybe_unused]] const double c = operand_at(program, slots, instruction.operands[2], v);    \
      values[v] = formula;                                                                         \
    }                                                                                              \
    break;

template <bool CALLS>
__device__ inline void execute(const cm_program &program, int number, int count, double *slots,
                               double (&values)[BATCH]) {
  const cm_instruction instruction = program.instructions[number];
  double second[BATCH];
  if (instruction.operands[1] == CM_ACCUMULATOR) {
    FOR_BATCH(v) {
      second[v] = values[v];
    }
  } else {
    fetch(program, slots, instruction.operands[1], second);
  }
  if (instruction.operands[0] != CM_ACCUMULATOR) {
    fetch(program, slots, instruction.operands[0], values);
  }
  const bool in_single = CALLS && calls_single_function(instruction);
  switch (in_single ? -1 : instruction.op) {
    CM_INLINE_OPERATORS(INLINE_FORMULA)
  case CM_OP_LOOKUP:
    FOR_BATCH(v) {
      values[v] = cm_look_up(&program.tables[number], values[v]);
    }
    break;
  default:
    FOR_BATCH(v) {
      if (CALLS && v < count) {
        values[v] = in_single
                        ? call_single_function(instruction.op, values[v])
                        : call_operator(instruction.op, values[v], second[v],
                                        operand_at(program, slots, instruction.operands[2], v),
                                        operand_at(program, slots, instruction.operands[3], v));
      }
    }
  }
  if (cm_needs_narrowing(instruction)) {
    FOR_BATCH(v) {
      values[v] = cm_narrow(values[v], cm_type(instruction.type));
    }
  }
  if (instruction.save_in != CM_NO_SLOT) {
    FOR_BATCH(v) {
      slots[instruction.save_in * SLOT_LENGTH + v * WARP] = values[v];
    }
  }
}

// All lanes of a warp call this together. Values past the batch's count are meaningless.
template <bool CALLS>
__device__ inline void evaluate(const Interpreted<CALLS> &source, Batch batch, bool whole_tile,
                                double (&values)[BATCH]) {
  const cm_program &program = source.program;
  double *slots = own_slots(program);
  batch.first += program.start;
  load_inputs(program, batch, whole_tile, slots);
  for (int k = 0; k < program.instruction_count; k++) {
    execute<CALLS>(program, k, batch.count, slots, values);
  }
}

#endif
