#include "r/types.h"

#include "graph/expression.h"
#include "r/sparse.h"

#define R_CODE(id, name, element, on_host, r_code, ...) r_code,
static const SEXPTYPE codes[] = {CM_TYPES(R_CODE)};

SEXPTYPE cm_r_code(cm_type type) { return codes[type]; }

int cm_type_with_code(SEXPTYPE code) {
  for (int type = 0; type < CM_TYPE_COUNT; type++) {
    if (codes[type] == code) {
      return (int)cm_traits((cm_type)type)->on_host;
    }
  }
  return -1;
}

cm_type cm_type_named(SEXP name) {
  cm_type type = CM_LOGICAL;
  while (type < CM_DOUBLE && strcmp(cm_traits(type)->name, cm_as_name(name)) != 0) {
    type++;
  }
  return type;
}

SEXP cm_r_type_traits(SEXP name) {
  const cm_type_traits *traits = cm_traits(cm_type_named(name));
  SEXP out = PROTECT(cm_new_list((const char *[]){"epsilon", "smallest_normal", ""}));
  cm_put(out, 0, Rf_ScalarReal(traits->epsilon));
  cm_put(out, 1, Rf_ScalarReal(traits->smallest_normal));
  UNPROTECT(1);
  return out;
}

// All that the rules of promotion need to know of an operand. It moves no data.
static cm_array likeness(SEXP x) {
  if (cm_is_sparse(x)) {
    x = cm_field(x, Rf_inherits(x, "gpubanded") ? "diagonals" : "values");
  }
  const bool weak = cm_is_host_scalar(x);
  return (cm_array){.kind = weak ? CM_CONSTANT : CM_STORED,
                    .type = cm_holds_numbers(x) ? cm_type_of(x) : CM_DOUBLE,
                    .weak = weak,
                    .value = weak ? Rf_asReal(x) : 0};
}

// The name of the type that a list of operands yields under a rule: "common" and "holding" are
// those of graph/expression.h, and "real" is the common type made floating.
SEXP cm_r_result_type(SEXP operands, SEXP rule) {
  const int count = Rf_length(operands);
  cm_array *likenesses = (cm_array *)R_alloc((size_t)count, sizeof *likenesses);
  cm_array **arrays = (cm_array **)R_alloc((size_t)count, sizeof(cm_array *));
  for (int k = 0; k < count; k++) {
    likenesses[k] = likeness(VECTOR_ELT(operands, k));
    arrays[k] = &likenesses[k];
  }
  const bool holding = strcmp(cm_as_name(rule), "holding") == 0;
  const cm_type type = (holding ? cm_holding_type : cm_common_type)(arrays, count);
  const bool real = strcmp(cm_as_name(rule), "real") == 0;
  return Rf_mkString(cm_traits(real ? cm_real_type(type) : type)->name);
}
