#include "cuda/kernel_form.h"

#define WIDEST_LOAD 16

#define OPERATOR_ARITY(id, name, arity, rule, formula) arity,
static const uint8_t arities[] = {CM_OPERATORS(OPERATOR_ARITY)[CM_OP_LOOKUP] = 1};

typedef struct {
  const cm_program *program;
  cm_kernel_form *form;
  cm_kernel_argument *argument;
  // Over the accesses so far.
  bool all_runs;
  size_t largest_element;
  uintptr_t first_elements; // the union of the bits of their numbers, counted from address 0
} parting;

static void put(parting *self, const void *member, size_t bytes) {
  memcpy((char *)self->argument->words + self->argument->bytes, member, bytes);
  self->argument->bytes += bytes;
}

static void put_address(parting *self, const void *address) { put(self, &address, sizeof address); }

static cm_divisor divisor_of(int64_t d) {
  const uint64_t by = d < 2 ? 1 : d > INT32_MAX ? 1U << 31 : (uint64_t)d;
  const uint32_t shift = by == 1 ? 0 : 64 - (uint32_t)__builtin_clzll(by - 1);
  return (cm_divisor){(uint32_t)((((1ULL << shift) - by) << 32) / by + 1), shift};
}

// Returns the map's steps.
static uint8_t put_map(parting *self, const cm_index_map *map, int64_t start) {
  cm_quick_map quick = {.offset = map->offset, .start = start};
  int steps = 0;
  for (int k = 0; k < CM_MAP_TERMS && map->terms[k].stride != 0; k++) {
    const cm_map_term term = map->terms[k];
    quick.terms[k] = (cm_quick_term){divisor_of(term.divisor), divisor_of(term.modulus),
                                     term.modulus, term.stride};
    const int own = CM_TERM_ADDS | (term.divisor > 1 ? CM_TERM_DIVIDES : 0) |
                    (term.modulus > 0 ? CM_TERM_WRAPS : 0);
    steps |= own << k * CM_TERM_BITS;
  }
  put(self, &quick, sizeof quick);
  return (uint8_t)steps;
}

static cm_access put_access(parting *self, const void *data, cm_type type, const cm_index_map *map,
                            int64_t start) {
  const size_t size = cm_type_size(type);
  self->largest_element = size > self->largest_element ? size : self->largest_element;
  if (data != NULL && cm_map_is_contiguous(map)) {
    const char *first = (const char *)data + (map->offset + start) * (int64_t)size;
    self->first_elements |= (uintptr_t)first / size;
    put_address(self, first);
    return (cm_access){CM_RUN, (uint8_t)type, 0};
  }
  self->all_runs = false;
  if (data != NULL) {
    put_address(self, data);
  }
  return (cm_access){data != NULL ? CM_MAPPED : CM_INDICES, (uint8_t)type,
                     put_map(self, map, start)};
}

static void put_table(parting *self, const void *data, int64_t length) {
  put_address(self, data);
  put(self, &length, sizeof length);
}

static cm_access put_destination(parting *self, const cm_destination *to) {
  if (to->positions == NULL) {
    return put_access(self, to->data, to->type, &to->map, 0);
  }
  self->all_runs = false;
  put_table(self, to->data, to->length);
  put_address(self, to->positions);
  return (cm_access){CM_SCATTERED, (uint8_t)to->type, (uint8_t)to->position_type};
}

static bool is_location_scale(int op) { return op >= CM_OP_DNORM && op <= CM_OP_QUNIF; }

// The defaults of the location-scale families are part of the form, which spares a division and
// most branches. What a compiler may work out from 0 and 1 is exact, so the bits stay the same.
static uint8_t put_constant(parting *self, cm_instruction instruction, int k) {
  const double value = self->program->constants[instruction.operands[k] - CM_FIRST_CONSTANT];
  if (k > 0 && is_location_scale(instruction.op) &&
      (value == 1 || (value == 0 && !signbit(value)))) {
    return value == 1 ? CM_ONE : CM_ZERO;
  }
  double word = 0;
  cm_save(&word, (cm_type)instruction.domain, 0, value);
  put(self, &word, sizeof word);
  return CM_ARGUMENT;
}

// Follows the slots, to learn which input or result each operand is.
static void put_steps(parting *self) {
  const cm_program *program = self->program;
  uint8_t in_slot[CM_MAX_SLOTS];
  for (int slot = 0; slot < CM_MAX_SLOTS; slot++) {
    in_slot[slot] = (uint8_t)slot;
  }
  for (int n = 0; n < program->instruction_count; n++) {
    const cm_instruction instruction = program->instructions[n];
    cm_form_step *step = &self->form->steps[n];
    *step = (cm_form_step){instruction.op,
                           instruction.type,
                           instruction.domain,
                           {CM_ABSENT, CM_ABSENT, CM_ABSENT, CM_ABSENT}};
    if (instruction.op == CM_OP_LOOKUP) {
      put_table(self, program->tables[n].data, program->tables[n].length);
    }
    for (int k = 0; k < arities[instruction.op]; k++) {
      const int operand = instruction.operands[k];
      if (operand == CM_ACCUMULATOR) {
        step->operands[k] = (uint8_t)(CM_FIRST_RESULT + n - 1);
      } else {
        step->operands[k] =
            operand < CM_FIRST_CONSTANT ? in_slot[operand] : put_constant(self, instruction, k);
      }
    }
    if (instruction.save_in != CM_NO_SLOT) {
      in_slot[instruction.save_in] = (uint8_t)(CM_FIRST_RESULT + n);
    }
  }
}

static bool has_long_formula(const cm_program *program) {
  bool any = false;
  for (int n = 0; n < program->instruction_count; n++) {
    const int op = program->instructions[n].op;
    any = any || (op >= CM_OP_GAMMA && op != CM_OP_LOOKUP && !is_location_scale(op));
  }
  return any;
}

// Two of the widest loads for each thread keep the memory busy. Long formulas need no such help.
static void choose_packs(const parting *self) {
  const int64_t most = WIDEST_LOAD / (int64_t)self->largest_element;
  const bool is_long = has_long_formula(self->program);
  const bool is_wide = self->all_runs && !is_long && self->program->length >= most &&
                       self->first_elements % (uintptr_t)most == 0;
  self->form->width = (uint8_t)(is_wide ? most : 1);
  self->form->packs = (uint8_t)(is_long ? 1 : 2 * most / self->form->width);
}

void cm_part_program(const cm_program *program, const cm_destination *to, cm_tally_kind kind,
                     cm_kernel_form *form, cm_kernel_argument *argument) {
  parting self = {program, form, argument, true, sizeof(int32_t), 0};
  *form = (cm_kernel_form){.tally_kind = (uint8_t)kind,
                           .input_count = (uint8_t)program->input_count,
                           .step_count = (uint8_t)program->instruction_count};
  argument->bytes = 0;
  if (to != NULL) {
    form->destination = put_destination(&self, to);
  }
  for (int k = 0; k < program->input_count; k++) {
    const cm_input *input = &program->inputs[k];
    form->inputs[k] = put_access(&self, input->data, input->type, &input->map, program->start);
  }
  put_steps(&self);
  if (to != NULL) {
    choose_packs(&self);
  }
}
