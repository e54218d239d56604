#include "compiler/kernel_source.h"

#include "cuda/compilation.h"

#define OPERATOR_ID(id, ...) "CM_OP_" #id,
static const char *const operator_ids[] = {CM_OPERATORS(OPERATOR_ID)};

#define TYPE_NAMES(id, name, element, ...) {"CM_" #id, #element},
static const struct { const char *id, *element; } types[] = {CM_TYPES(TYPE_NAMES)};

static void write_access(FILE *out, cm_access access) {
  const char *element = types[access.type].element;
  if (access.kind == CM_RUN) {
    fprintf(out, "Run<%s>", element);
  } else if (access.kind == CM_INDICES) {
    fprintf(out, "Indices<%d>", access.detail);
  } else if (access.kind == CM_MAPPED) {
    fprintf(out, "Mapped<%s, %d>", element, access.detail);
  } else {
    fprintf(out, "Scattered<%s, %s>", element, types[access.detail].element);
  }
}

// In the order of cm_kernel_argument.
static void write_members(FILE *out, const cm_kernel_form *form) {
  if (form->destination.kind != CM_NO_ACCESS) {
    fputs("using Destination = ", out);
    write_access(out, form->destination);
    fputs(";\nDestination destination;\n", out);
  }
  for (int k = 0; k < form->input_count; k++) {
    write_access(out, form->inputs[k]);
    fprintf(out, " input%d;\n", k);
  }
  for (int n = 0; n < form->step_count; n++) {
    const cm_form_step *step = &form->steps[n];
    if (step->op == CM_OP_LOOKUP) {
      fprintf(out, "Table<%s> table%d;\n", types[step->type].element, n);
    }
    for (int k = 0; k < CM_MAX_OPERANDS; k++) {
      if (step->operands[k] == CM_ARGUMENT) {
        fprintf(out, "alignas(8) %s constant%d_%d;\n", types[step->domain].element, n, k);
      }
    }
  }
}

static void write_load(FILE *out, const cm_kernel_form *form) {
  fputs("template <int W> struct Loaded {\n", out);
  for (int k = 0; k < form->input_count; k++) {
    fprintf(out, "Pack<%s, W> input%d;\n", types[form->inputs[k].type].element, k);
  }
  fputs("};\ntemplate <int W> __device__ Loaded<W> load(uint32_t i) const {\nreturn {", out);
  for (int k = 0; k < form->input_count; k++) {
    fprintf(out, "input%d.load<W>(i), ", k);
  }
  fputs("};\n}\n", out);
}

static void write_operands(FILE *out, const cm_form_step *step, int n) {
  for (int k = 0; k < CM_MAX_OPERANDS && step->operands[k] != CM_ABSENT; k++) {
    const int operand = step->operands[k];
    fputs(k > 0 ? ", " : "", out);
    if (operand < CM_FIRST_RESULT) {
      fprintf(out, "in.input%d.at[w]", operand);
    } else if (operand < CM_ARGUMENT) {
      fprintf(out, "result%d", operand - CM_FIRST_RESULT);
    } else if (operand == CM_ARGUMENT) {
      fprintf(out, "constant%d_%d", n, k);
    } else {
      fprintf(out, "%d", operand == CM_ONE);
    }
  }
}

static void write_compute(FILE *out, const cm_kernel_form *form) {
  const int last = form->step_count - 1;
  fprintf(out, "using Value = %s;\n", types[form->steps[last].type].element);
  fputs("template <int W> __device__ Value compute(const Loaded<W> &in, int w) const {\n", out);
  for (int n = 0; n <= last; n++) {
    const cm_form_step *step = &form->steps[n];
    fprintf(out, "const auto result%d = ", n);
    if (step->op == CM_OP_LOOKUP) {
      fprintf(out, "table%d.look_up(", n);
    } else {
      fprintf(out, "apply<%s, %s, %s>(", operator_ids[step->op], types[step->domain].element,
              types[step->type].id);
    }
    write_operands(out, step, n);
    fputs(");\n", out);
  }
  fprintf(out, "return result%d;\n}\n", last);
}

// Whether a reduction can do with few registers, and so have more threads in flight.
static bool is_light(const cm_kernel_form *form) {
  bool light = form->input_count <= 2;
  for (int n = 0; n < form->step_count; n++) {
    const int op = form->steps[n].op;
    light = light && !cm_is_called(op) && op != CM_OP_EXP && op != CM_OP_LOG && op != CM_OP_LOG1P;
  }
  return light;
}

void cm_write_kernel(FILE *out, const cm_kernel_form *form) {
  fputs("#include \"cuda/standard.cuh\"\n#include \"cuda/compiled.cuh\"\nstruct Program {\n", out);
  fprintf(out, "static constexpr bool IS_LIGHT = %d;\n", is_light(form));
  write_members(out, form);
  write_load(out, form);
  write_compute(out, form);
  fputs("};\n", out);
  if (form->destination.kind != CM_NO_ACCESS) {
    fprintf(out, "STORING_KERNEL(" CM_COMPILED_KERNEL ", %d, %d)\n", form->width, form->packs);
  } else {
    fprintf(out, "REDUCING_KERNEL(" CM_COMPILED_KERNEL ", %d)\n", form->tally_kind);
  }
}
