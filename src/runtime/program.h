// A fused element-wise program, as the executors of both back ends run it.
//
// The machine has an accumulator and a file of slots. Input k is loaded into slot k, then each
// instruction leaves its result in the accumulator, and also in a slot if it is needed later.
// A program holds no host pointer, so it travels to the GPU as a kernel argument.
#ifndef CM_PROGRAM_H
#define CM_PROGRAM_H

#include "math/index_map.h"
#include "math/operators.h"

// The most arrays and operations in one program. Each needs one slot at worst.
#define CM_MAX_SLOTS 24
#define CM_MAX_CONSTANTS 32

// An operand is a slot number, CM_FIRST_CONSTANT plus a constant's number, or, for the first two
// operands only, the accumulator.
#define CM_FIRST_CONSTANT CM_MAX_SLOTS
#define CM_ACCUMULATOR 255
#define CM_NO_SLOT 255

typedef struct {
  const void *data; // NULL when the value is the mapped index itself
  cm_index_map map;
  cm_type type;
  bool contiguous;
} cm_input;

typedef struct {
  const void *data;
  int64_t length;
  cm_type type;
} cm_table;

typedef struct __attribute__((aligned(8))) {
  uint8_t op;
  uint8_t type;   // the cm_type of the result
  uint8_t domain; // a cm_type that holds each operand exactly, in which an executor may compute
  uint8_t save_in;
  uint8_t operands[CM_MAX_OPERANDS];
} cm_instruction;

// Whether a result that was computed as a double may not be a value of the instruction's type.
CM_SHARED bool cm_needs_narrowing(cm_instruction instruction) {
  return instruction.type != CM_DOUBLE && instruction.op != CM_OP_LOOKUP &&
         (instruction.type != CM_LOGICAL || instruction.op == CM_OP_COPY);
}

typedef struct {
  int64_t start, length; // the elements to compute; the first is element 0 of the destination
  int input_count, instruction_count, slot_count;
  cm_instruction instructions[CM_MAX_SLOTS];
  double constants[CM_MAX_CONSTANTS];
  cm_input inputs[CM_MAX_SLOTS];
  cm_table tables[CM_MAX_SLOTS]; // one for each instruction, if that is a lookup
} cm_program;

CM_SHARED cm_type cm_result_type(const cm_program *program) {
  return (cm_type)program->instructions[program->instruction_count - 1].type;
}

// Element i goes to index map(i), or to the 1-based positions[i] if those are given.
typedef struct {
  void *data;
  int64_t length;
  cm_type type;
  cm_index_map map;
  const void *positions;
  cm_type position_type;
} cm_destination;

// A position that is missing or out of range reads as NA.
CM_FORMULA double cm_look_up(const cm_table *table, double position) {
  if (position >= 1 && position <= (double)table->length) {
    return cm_load(table->data, table->type, (int64_t)position - 1);
  }
  return cm_na();
}

// A position that is missing or out of range is skipped.
CM_FORMULA void cm_deliver(const cm_destination *to, int64_t i, double x) {
  if (to->positions == NULL) {
    cm_save(to->data, to->type, cm_map_index(&to->map, i), x);
    return;
  }
  const double position = cm_load(to->positions, to->position_type, i);
  if (position >= 1 && position <= (double)to->length) {
    cm_save(to->data, to->type, (int64_t)position - 1, x);
  }
}

// A plain copy of `length` elements, which needs no program. With no data it writes `constant`.
typedef struct {
  int64_t length;
  const void *data;
  cm_type type;
  cm_index_map map;
  double constant;
  cm_destination to;
} cm_move;

#define CM_MOST_MOVES 16
// See `move` in runtime/backend.h.
#define CM_LONGEST_ORDERED_MOVE 2048

static inline int64_t cm_longest_move(const cm_move *moves, int count) {
  int64_t longest = 0;
  for (int k = 0; k < count; k++) {
    longest = moves[k].length > longest ? moves[k].length : longest;
  }
  return longest;
}

CM_FORMULA void cm_move_element(const cm_move *move, int64_t i) {
  const double x = move->data != NULL ? cm_load(move->data, move->type, cm_map_index(&move->map, i))
                                      : move->constant;
  cm_deliver(&move->to, i, x);
}

#endif
