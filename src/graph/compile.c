#include "graph/compile.h"

typedef struct {
  cm_array *array;
  int last_reader; // the step that reads it last
  bool needs_slot;
  uint8_t operand; // how an instruction names it
} step;

// The distinct arrays of a graph, each after its operands.
typedef struct {
  step steps[CM_MAX_SLOTS + CM_MAX_CONSTANTS];
  int count, constant_count;
} schedule;

static int operand_count(const cm_array *x) {
  if (x->kind != CM_OPERATION) {
    return 0;
  }
  int count = 1;
  while (x->op != CM_OP_LOOKUP && count < CM_MAX_OPERANDS && x->inputs[count] != NULL) {
    count++;
  }
  return count;
}

static step *find(schedule *plan, const cm_array *x) {
  for (int s = plan->count - 1; s >= 0; s--) {
    if (plan->steps[s].array == x) {
      return &plan->steps[s];
    }
  }
  return NULL;
}

// Returns false when the graph is too large.
static bool visit(schedule *plan, cm_array *x) {
  if (find(plan, x) != NULL) {
    return true;
  }
  for (int k = 0; k < operand_count(x); k++) {
    if (!visit(plan, x->inputs[k])) {
      return false;
    }
  }
  const bool constant = x->kind == CM_CONSTANT;
  if (constant ? plan->constant_count == CM_MAX_CONSTANTS
               : plan->count - plan->constant_count == CM_MAX_SLOTS) {
    return false;
  }
  plan->constant_count += constant;
  plan->steps[plan->count++] = (step){.array = x};
  return true;
}

bool cm_fits_one_program(cm_array *root) {
  schedule plan;
  plan.count = plan.constant_count = 0;
  return visit(&plan, root);
}

int cm_list_nodes(cm_array *root, cm_array *nodes[CM_MAX_SLOTS]) {
  schedule plan;
  plan.count = plan.constant_count = 0;
  visit(&plan, root);
  int count = 0;
  for (int s = plan.count - 1; s >= 0; s--) {
    if (plan.steps[s].array->kind != CM_CONSTANT) {
      nodes[count++] = plan.steps[s].array;
    }
  }
  return count;
}

int cm_list_operations(cm_array *root, cm_array *operations[CM_MAX_SLOTS]) {
  const int all = cm_list_nodes(root, operations);
  int count = 0;
  for (int n = 0; n < all; n++) {
    if (operations[n]->kind == CM_OPERATION) {
      operations[count++] = operations[n];
    }
  }
  return count;
}

static void place_leaves(schedule *plan, cm_program *program) {
  int constant_count = 0;
  for (step *s = plan->steps; s < plan->steps + plan->count; s++) {
    const cm_array *x = s->array;
    if (x->kind == CM_CONSTANT) {
      s->operand = (uint8_t)(CM_FIRST_CONSTANT + constant_count);
      program->constants[constant_count++] = x->value;
    } else if (x->kind != CM_OPERATION) {
      const cm_array *source = x->kind == CM_VIEW ? x->inputs[0] : x;
      cm_input *input = &program->inputs[program->input_count];
      input->data = source != NULL ? source->data : NULL;
      input->type = source != NULL ? source->type : CM_DOUBLE;
      input->map = x->kind == CM_VIEW ? x->map : cm_identity_map();
      input->contiguous = source != NULL && cm_map_is_contiguous(&input->map);
      s->operand = (uint8_t)program->input_count++;
    }
  }
}

static bool in_accumulator(const step *operand, const step *previous, int k) {
  return operand == previous && k < 2;
}

static void find_lifetimes(schedule *plan) {
  const step *previous = NULL;
  for (int s = 0; s < plan->count; s++) {
    const cm_array *x = plan->steps[s].array;
    for (int k = 0; k < operand_count(x); k++) {
      step *operand = find(plan, x->inputs[k]);
      operand->last_reader = s;
      operand->needs_slot |= !in_accumulator(operand, previous, k);
    }
    if (x->kind == CM_OPERATION) {
      previous = &plan->steps[s];
    }
  }
}

static bool is_held_by(const cm_array *x, cm_type type) {
  if (x->kind != CM_CONSTANT) {
    return x->type == type || x->type == CM_LOGICAL;
  }
  const double narrowed = cm_narrow(x->value, type);
  const bool same_number = narrowed == x->value && !signbit(narrowed) == !signbit(x->value);
  return same_number || cm_is_na(x->value) || (isnan(x->value) && cm_is_floating(type));
}

static bool holds_operands(cm_type type, const cm_array *x) {
  bool all = true;
  for (int k = 0; k < operand_count(x); k++) {
    all = all && is_held_by(x->inputs[k], type);
  }
  return all;
}

static cm_type domain_of(const cm_array *x) {
  if (x->op == CM_OP_LOOKUP) {
    return holds_operands(CM_INTEGER, x) ? CM_INTEGER : CM_DOUBLE;
  }
  if (!cm_is_floating(x->type) && holds_operands(CM_INTEGER, x)) {
    return CM_INTEGER;
  }
  return x->type != CM_DOUBLE && holds_operands(CM_SINGLE, x) ? CM_SINGLE : CM_DOUBLE;
}

static cm_instruction *append(cm_program *program, cm_op op, cm_type type, cm_type domain) {
  cm_instruction *out = &program->instructions[program->instruction_count++];
  *out = (cm_instruction){
      .op = (uint8_t)op,
      .type = (uint8_t)type,
      .domain = (uint8_t)domain,
      .save_in = CM_NO_SLOT,
      .operands = {CM_ACCUMULATOR, CM_FIRST_CONSTANT, CM_FIRST_CONSTANT, CM_FIRST_CONSTANT}};
  return out;
}

static void emit_operations(schedule *plan, cm_program *program) {
  uint32_t busy = (1U << program->input_count) - 1;
  const step *previous = NULL;
  for (int s = 0; s < plan->count; s++) {
    step *current = &plan->steps[s];
    const cm_array *x = current->array;
    if (x->kind != CM_OPERATION) {
      continue;
    }
    if (x->op == CM_OP_LOOKUP) {
      const cm_array *table = x->inputs[1];
      program->tables[program->instruction_count] =
          (cm_table){table->data, table->length, table->type};
    }
    cm_instruction *instruction = append(program, x->op, x->type, domain_of(x));
    for (int k = 0; k < operand_count(x); k++) {
      const step *operand = find(plan, x->inputs[k]);
      instruction->operands[k] =
          in_accumulator(operand, previous, k) ? CM_ACCUMULATOR : operand->operand;
      if (operand->last_reader == s && operand->operand < CM_MAX_SLOTS) {
        busy &= ~(1U << operand->operand);
      }
    }
    current->operand = CM_NO_SLOT;
    if (current->needs_slot) {
      const int slot = __builtin_ctz(~busy);
      busy |= 1U << slot;
      current->operand = instruction->save_in = (uint8_t)slot;
      program->slot_count = slot < program->slot_count ? program->slot_count : slot + 1;
    }
    previous = current;
  }
}

void cm_compile(cm_array *root, cm_program *program) {
  schedule plan = {.count = 0};
  visit(&plan, root);
  *program = (cm_program){.length = root->length};
  place_leaves(&plan, program);
  program->slot_count = program->input_count;
  find_lifetimes(&plan);
  emit_operations(&plan, program);
  if (root->kind != CM_OPERATION) {
    const cm_type domain = root->type == CM_LOGICAL ? CM_INTEGER : root->type;
    append(program, CM_OP_COPY, root->type, domain)->operands[0] = plan.steps[0].operand;
  }
}
