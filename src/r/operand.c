// Finds the arrays of R objects.
#include "graph/assign.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "r/handle.h"
#include "r/payload.h"

bool cm_is_operand(SEXP x) { return cm_holds_numbers(x) && !cm_has_foreign_class(x); }

bool cm_are_operands(SEXP list, bool or_null) {
  for (R_xlen_t k = 0; k < XLENGTH(list); k++) {
    SEXP x = VECTOR_ELT(list, k);
    if (!cm_is_operand(x) && !(or_null && x == R_NilValue)) {
      return false;
    }
  }
  return true;
}

SEXP cm_r_are_operands(SEXP values) { return Rf_ScalarLogical(cm_are_operands(values, false)); }

SEXP cm_r_is_same_object(SEXP x, SEXP y) { return Rf_ScalarLogical(x == y); }

static bool has_our_class(SEXP x) { return Rf_inherits(x, "gpuarray"); }

bool cm_is_device_array(SEXP x) { return cm_holds_numbers(x) && has_our_class(x); }

SEXP cm_r_any_has_class(SEXP values) {
  bool any = false;
  for (R_xlen_t k = 0; k < XLENGTH(values); k++) {
    any = any || has_our_class(VECTOR_ELT(values, k)) ||
          Rf_inherits(VECTOR_ELT(values, k), "gpusparse");
  }
  return Rf_ScalarLogical(any);
}

static bool holds_device_array(SEXP x) {
  R_CheckStack();
  bool found = has_our_class(x);
  for (R_xlen_t k = 0; !found && TYPEOF(x) == VECSXP && k < XLENGTH(x); k++) {
    found = holds_device_array(VECTOR_ELT(x, k));
  }
  return found;
}

SEXP cm_r_holds_device_array(SEXP x) { return Rf_ScalarLogical(holds_device_array(x)); }

// Base code copies the mark to results of its own, so it counts only where the values bear it out.
static bool is_single(SEXP x) {
  return TYPEOF(x) == REALSXP && Rf_getAttrib(x, cm_precision_symbol()) != R_NilValue &&
         has_our_class(x) && cm_fits_single(x);
}

bool cm_is_host_scalar(SEXP x) {
  return cm_holds_numbers(x) && XLENGTH(x) == 1 && !has_our_class(x) && !cm_has_payload(x);
}

bool cm_is_rising_sequence(SEXP x) {
  static SEXP model;
  if (model == NULL) {
    model = R_ParseEvalString("1:2", R_BaseEnv);
    R_PreserveObject(model);
  }
  return ALTREP(x) && ALTREP_CLASS(x) == ALTREP_CLASS(model) && DATAPTR_OR_NULL(x) == NULL &&
         INTEGER_ELT(x, 0) < INTEGER_ELT(x, XLENGTH(x) - 1);
}

cm_type cm_type_of(SEXP x) { return is_single(x) ? CM_SINGLE : cm_host_type(x); }

// Saved objects carry this attribute, so it must keep its name.
static SEXP freed_symbol(void) { return Rf_install("gpufreed"); }

void cm_free_handle(SEXP x) {
  // Anything else with our class holds no device memory.
  if (cm_is_wrapper(x)) {
    cm_set_contents(x, NULL);
    Rf_setAttrib(x, freed_symbol(), Rf_ScalarLogical(TRUE));
  }
}

cm_status cm_check_not_freed(SEXP x) {
  return has_our_class(x) && Rf_getAttrib(x, freed_symbol()) != R_NilValue ? cm_fail_as_freed()
                                                                           : CM_OK;
}

static cm_array *upload(SEXP x, cm_type type) {
  if (!cm_holds_numbers(x)) {
    cm_fail(CM_INVALID, "a device array cannot hold data of type '%s'", Rf_type2char(TYPEOF(x)));
    return NULL;
  }
  if (cm_check_not_freed(x) != CM_OK) {
    return NULL;
  }
  return cm_upload(XLENGTH(x) > 0 ? DATAPTR_RO(x) : NULL, cm_host_type(x), XLENGTH(x), type);
}

// A device array that was saved and loaded is a wrapper around host data until its first use.
static cm_status adopt(SEXP x) {
  if (cm_is_wrapper(x) && !cm_has_payload(x) && has_our_class(x)) {
    const cm_scope scope = cm_open_scope();
    cm_array *array = upload(x, cm_type_of(x));
    CM_NEED(array);
    cm_adopt_contents(x, array);
    cm_close_scope(scope);
  }
  return CM_OK;
}

cm_array *cm_operand(SEXP x) {
  if (adopt(x) != CM_OK) {
    return NULL;
  }
  if (cm_has_payload(x)) {
    cm_array *array = cm_hold(cm_payload_array(x));
    return cm_cast(array, cm_type_of(x));
  }
  if (cm_is_host_scalar(x)) {
    return cm_scalar(Rf_asReal(x), cm_type_of(x));
  }
  if (cm_is_rising_sequence(x)) {
    cm_index_map counting = cm_identity_map();
    counting.offset = INTEGER_ELT(x, 0);
    return cm_cast(cm_view(NULL, counting, XLENGTH(x)), CM_INTEGER);
  }
  return upload(x, cm_type_of(x));
}

cm_array **cm_operands(SEXP list) {
  cm_array **out = cm_scratch((size_t)XLENGTH(list), sizeof(cm_array *));
  for (R_xlen_t k = 0; out != NULL && k < XLENGTH(list); k++) {
    SEXP x = VECTOR_ELT(list, k);
    out[k] = x != R_NilValue ? cm_operand(x) : cm_constant(0, CM_LOGICAL, 0);
    if (out[k] == NULL) {
      return NULL;
    }
  }
  return out;
}

cm_array *cm_operand_as(SEXP x, cm_type type) {
  return cm_has_payload(x) ? cm_store(cm_cast(cm_operand(x), type)) : upload(x, type);
}

cm_matrix cm_matrix_operand(SEXP x) {
  const bool is_matrix = Rf_isMatrix(x);
  return cm_shaped(cm_operand(x), is_matrix ? Rf_nrows(x) : XLENGTH(x),
                   is_matrix ? Rf_ncols(x) : 1);
}

cm_host_matrix cm_host_operand(SEXP x) {
  const bool is_matrix = Rf_isMatrix(x);
  return (cm_host_matrix){XLENGTH(x) > 0 ? (void *)DATAPTR_RO(x) : NULL, cm_host_type(x),
                          is_matrix ? Rf_nrows(x) : XLENGTH(x), is_matrix ? Rf_ncols(x) : 1};
}

cm_target cm_target_of(SEXP x, const char *argument) {
  cm_target out = {NULL, false};
  if (!has_our_class(x) || !cm_is_wrapper(x)) {
    cm_fail(CM_INVALID, "'%s' is written in place, so it must be on the device: use creategpu()",
            argument);
  } else if (TYPEOF(x) != REALSXP) {
    cm_fail(CM_INVALID, "'%s' is written in place, so it must be double or single, not %s",
            argument, Rf_type2char(TYPEOF(x)));
  } else if (adopt(x) == CM_OK) {
    cm_array *array = cm_payload_array(x);
    out.writable = array != NULL && !cm_shares_payload(x) && cm_is_writable(array);
    out.array = cm_hold(array);
  }
  return out;
}

SEXP cm_commit(SEXP x, cm_array *written) {
  if (written == NULL) {
    return NULL;
  }
  cm_set_contents(x, written);
  return x;
}

SEXP cm_field(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); k++) {
    if (strcmp(CHAR(STRING_ELT(names, k)), name) == 0) {
      return VECTOR_ELT(list, k);
    }
  }
  return R_NilValue;
}

cm_status cm_take_flag(SEXP x, const char *argument, bool *out) {
  const int value = cm_holds_numbers(x) && XLENGTH(x) == 1 ? Rf_asLogical(x) : NA_LOGICAL;
  *out = value == TRUE;
  return value != NA_LOGICAL
             ? CM_OK
             : cm_fail(CM_INVALID, "invalid '%s' argument: it must be TRUE or FALSE", argument);
}
