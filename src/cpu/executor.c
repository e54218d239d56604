// Runs fused programs, a cache-sized block of elements at a time.
#include "cpu/cpu.h"

#define BLOCK 256

typedef struct {
  const cm_program *program;
  double accumulator[BLOCK];
  double operands[CM_FIRST_CONSTANT + CM_MAX_CONSTANTS][BLOCK];
} machine;

static machine *start(const cm_program *program) {
  static machine m;
  m.program = program;
  const int count = program->length < BLOCK ? (int)program->length : BLOCK;
  for (int k = 0; k < CM_MAX_CONSTANTS; k++) {
    for (int i = 0; i < count; i++) {
      m.operands[CM_FIRST_CONSTANT + k][i] = program->constants[k];
    }
  }
  return &m;
}

static void load(const cm_input *input, int64_t first, int count, double *slot) {
  if (input->contiguous) {
    for (int i = 0; i < count; i++) {
      slot[i] = cm_load(input->data, input->type, input->map.offset + first + i);
    }
    return;
  }
  for (int i = 0; i < count; i++) {
    const int64_t index = cm_map_index(&input->map, first + i);
    slot[i] = input->data != NULL ? cm_load(input->data, input->type, index) : (double)index;
  }
}

#define OPERATOR_LOOP(id, name, arity, rule, formula)                                              \
  case CM_OP_##id:                                                                                 \
    for (int i = 0; i < count; i++) {                                                              \
      const double a = in[0][i], b = in[1][i], c = in[2][i], d = in[3][i];                         \
      (void)b, (void)c, (void)d;                                                                   \
      out[i] = formula;                                                                            \
    }                                                                                              \
    break;

static void execute(machine *m, int number, int count) {
  const cm_instruction *instruction = &m->program->instructions[number];
  double *out = m->accumulator;
  const double *in[CM_MAX_OPERANDS];
  for (int k = 0; k < CM_MAX_OPERANDS; k++) {
    const int operand = instruction->operands[k];
    in[k] = operand == CM_ACCUMULATOR ? out : m->operands[operand];
  }
  switch ((cm_op)instruction->op) {
    CM_OPERATORS(OPERATOR_LOOP)
  case CM_OP_LOOKUP:
    for (int i = 0; i < count; i++) {
      out[i] = cm_look_up(&m->program->tables[number], in[0][i]);
    }
  }
  for (int i = 0; cm_needs_narrowing(*instruction) && i < count; i++) {
    out[i] = cm_narrow(out[i], (cm_type)instruction->type);
  }
  if (instruction->save_in != CM_NO_SLOT) {
    memcpy(m->operands[instruction->save_in], out, (size_t)count * sizeof *out);
  }
}

// Leaves up to BLOCK of the `left` elements from `first` in the accumulator, and returns how many.
static int evaluate(machine *m, int64_t first, int64_t left) {
  const cm_program *program = m->program;
  const int count = left < BLOCK ? (int)left : BLOCK;
  for (int k = 0; k < program->input_count; k++) {
    load(&program->inputs[k], program->start + first, count, m->operands[k]);
  }
  for (int k = 0; k < program->instruction_count; k++) {
    execute(m, k, count);
  }
  return count;
}

cm_status cm_cpu_store(const cm_program *program, const cm_destination *to) {
  machine *m = start(program);
  const bool contiguous = to->positions == NULL && cm_map_is_contiguous(&to->map);
  for (int64_t first = 0; first < program->length; first += BLOCK) {
    const int count = evaluate(m, first, program->length - first);
    for (int i = 0; i < count; i++) {
      if (contiguous) {
        cm_save(to->data, to->type, to->map.offset + first + i, m->accumulator[i]);
      } else {
        cm_deliver(to, first + i, m->accumulator[i]);
      }
    }
  }
  return CM_OK;
}

cm_status cm_cpu_move(const cm_move *moves, int count) {
  for (int k = 0; k < count; k++) {
    for (int64_t i = 0; i < moves[k].length; i++) {
      cm_move_element(&moves[k], i);
    }
  }
  return CM_OK;
}

static void reduce_columns(machine *m, const cm_reduction *how, void *out, cm_type type) {
  const cm_tally_kind kind = cm_kind_of(how->rule.reducer);
  for (int64_t column = 0; column < how->groups; column++) {
    cm_tally tally = cm_tally_start(kind);
    for (int64_t first = 0; first < how->length; first += BLOCK) {
      const int count = evaluate(m, column * how->length + first, how->length - first);
      for (int i = 0; i < count; i++) {
        cm_tally_add(&tally, kind, how->rule, m->accumulator[i], first + i);
      }
    }
    cm_save_tally(out, type, how, column, &tally);
  }
}

static void reduce_rows(machine *m, const cm_reduction *how, void *out, cm_type type) {
  const cm_tally_kind kind = cm_kind_of(how->rule.reducer);
  for (int64_t first = 0; first < how->groups; first += BLOCK) {
    cm_tally tallies[BLOCK];
    for (int i = 0; i < BLOCK && first + i < how->groups; i++) {
      tallies[i] = cm_tally_start(kind);
    }
    for (int64_t column = 0; column < how->length; column++) {
      const int count = evaluate(m, column * how->groups + first, how->groups - first);
      for (int i = 0; i < count; i++) {
        cm_tally_add(&tallies[i], kind, how->rule, m->accumulator[i], column);
      }
    }
    for (int i = 0; i < BLOCK && first + i < how->groups; i++) {
      cm_save_tally(out, type, how, first + i, &tallies[i]);
    }
  }
}

cm_status cm_cpu_reduce(const cm_program *program, const cm_reduction *how, void *out,
                        cm_type type) {
  (how->by_row ? reduce_rows : reduce_columns)(start(program), how, out, type);
  return CM_OK;
}
