#include "r/handle.h"

#include "core/assign.h"
#include "core/evaluate.h"
#include "core/expression.h"
#include "r/payload.h"

// Saved objects carry this attribute, so it must keep its name and value.
static SEXP precision_symbol(void) {
  static SEXP symbol;
  return symbol != NULL ? symbol : (symbol = Rf_install("gpuprecision"));
}

static bool holds_numbers(SEXP x) {
  return TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP;
}

bool cm_is_operand(SEXP x) {
  SEXP class = Rf_getAttrib(x, R_ClassSymbol);
  if (!holds_numbers(x) || class == R_NilValue) {
    return holds_numbers(x);
  }
  const char *first = cm_as_name(class);
  return strcmp(first, "gpumatrix") == 0 || strcmp(first, "gpuvector") == 0 ||
         strcmp(first, "gpuarray") == 0;
}

SEXP cm_r_are_operands(SEXP values) {
  bool all = true;
  for (R_xlen_t k = 0; k < XLENGTH(values); k++) {
    all = all && cm_is_operand(VECTOR_ELT(values, k));
  }
  return Rf_ScalarLogical(all);
}

SEXP cm_r_is_same_object(SEXP x, SEXP y) { return Rf_ScalarLogical(x == y); }

static cm_type host_type_of(SEXP x) {
  if (TYPEOF(x) == REALSXP) {
    return CM_DOUBLE;
  }
  return TYPEOF(x) == INTSXP ? CM_INTEGER : CM_LOGICAL;
}

static bool has_our_class(SEXP x) { return Rf_inherits(x, "gpuarray"); }

bool cm_is_device_array(SEXP x) { return holds_numbers(x) && has_our_class(x); }

SEXP cm_r_any_has_class(SEXP values) {
  bool any = false;
  for (R_xlen_t k = 0; k < XLENGTH(values); k++) {
    any = any || has_our_class(VECTOR_ELT(values, k)) ||
          Rf_inherits(VECTOR_ELT(values, k), "gpusparse");
  }
  return Rf_ScalarLogical(any);
}

static bool is_single(SEXP x) {
  return TYPEOF(x) == REALSXP && Rf_getAttrib(x, precision_symbol()) != R_NilValue &&
         has_our_class(x);
}

static cm_type type_of(SEXP x) { return is_single(x) ? CM_SINGLE : host_type_of(x); }

static cm_array *upload(SEXP x, cm_type type) {
  if (!holds_numbers(x)) {
    cm_fail(CM_INVALID, "a device array cannot hold data of type '%s'", Rf_type2char(TYPEOF(x)));
    return NULL;
  }
  return cm_upload(XLENGTH(x) > 0 ? DATAPTR_RO(x) : NULL, host_type_of(x), XLENGTH(x), type);
}

// A device array that was saved and loaded is a wrapper around host data until its first use.
static cm_status adopt(SEXP x) {
  if (cm_is_wrapper(x) && !cm_has_payload(x) && has_our_class(x)) {
    const cm_scope scope = cm_open_scope();
    cm_array *array = upload(x, type_of(x));
    CM_NEED(array);
    cm_set_contents(x, array);
    cm_close_scope(scope);
  }
  return CM_OK;
}

cm_array *cm_operand(SEXP x) {
  if (adopt(x) != CM_OK) {
    return NULL;
  }
  if (cm_has_payload(x)) {
    return cm_cast(cm_hold(cm_payload_array(x)), type_of(x));
  }
  if (holds_numbers(x) && XLENGTH(x) == 1 && !has_our_class(x)) {
    return cm_scalar(Rf_asReal(x), type_of(x));
  }
  return upload(x, type_of(x));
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
  return (cm_host_matrix){XLENGTH(x) > 0 ? (void *)DATAPTR_RO(x) : NULL, host_type_of(x),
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

static SEXP kept_strings(const char *const *values, int count) {
  SEXP out = Rf_allocVector(STRSXP, count);
  R_PreserveObject(out);
  for (int k = 0; k < count; k++) {
    SET_STRING_ELT(out, k, Rf_mkChar(values[k]));
  }
  MARK_NOT_MUTABLE(out);
  return out;
}

void cm_classify(SEXP fresh, bool single) {
  static SEXP numeric, logical, matrix, array, precision;
  if (precision == NULL) {
    numeric = kept_strings((const char *[]){"gpuvector", "gpuarray", "numeric"}, 3);
    logical = kept_strings((const char *[]){"gpuvector", "gpuarray", "logical"}, 3);
    matrix = kept_strings((const char *[]){"gpumatrix", "gpuarray", "matrix", "array"}, 4);
    array = kept_strings((const char *[]){"gpuarray", "array"}, 2);
    precision = kept_strings((const char *[]){"single"}, 1);
  }
  const int rank = Rf_length(Rf_getAttrib(fresh, R_DimSymbol));
  SEXP vector = TYPEOF(fresh) == LGLSXP ? logical : numeric;
  SEXP shaped = rank == 2 ? matrix : array;
  Rf_setAttrib(fresh, R_ClassSymbol, rank == 0 ? vector : shaped);
  if (single) {
    Rf_setAttrib(fresh, precision_symbol(), precision);
  }
}

void cm_declassify(SEXP fresh) {
  Rf_setAttrib(fresh, R_ClassSymbol, R_NilValue);
  Rf_setAttrib(fresh, precision_symbol(), R_NilValue);
}

SEXP cm_wrap(cm_array *array) {
  // Only what stands for a host scalar may be weak.
  array = array != NULL ? cm_cast(array, array->type) : NULL;
  if (array == NULL) {
    return NULL;
  }
  SEXP out = PROTECT(cm_new_wrapper(array));
  cm_classify(out, array->type == CM_SINGLE);
  UNPROTECT(1);
  return out;
}

SEXP cm_wrap_matrix(cm_matrix x) {
  SEXP out = cm_wrap(cm_elements(x));
  if (out == NULL) {
    return NULL;
  }
  PROTECT(out);
  SEXP dim = PROTECT(Rf_allocVector(INTSXP, 2));
  INTEGER(dim)[0] = (int)cm_rows(x);
  INTEGER(dim)[1] = (int)cm_cols(x);
  Rf_setAttrib(out, R_DimSymbol, dim);
  cm_classify(out, false);
  UNPROTECT(2);
  return out;
}

SEXP cm_new_list(const char *const *names) { return Rf_mkNamed(VECSXP, (const char **)names); }

bool cm_put(SEXP list, int k, SEXP value) {
  if (value != NULL) {
    SET_VECTOR_ELT(list, k, value);
  }
  return value != NULL;
}

SEXP cm_failed(void) { return cm_last_failure()->status == CM_DECLINED ? R_NilValue : NULL; }

void cm_set_attributes(SEXP fresh, SEXP attributes) {
  SEXP names = PROTECT(Rf_getAttrib(attributes, R_NamesSymbol));
  // `dim` goes first, as the others are checked against it.
  for (int pass = 0; pass < 2; pass++) {
    for (R_xlen_t k = 0; k < Rf_xlength(attributes); k++) {
      SEXP name = Rf_installTrChar(STRING_ELT(names, k));
      if ((name == R_DimSymbol) == (pass == 0) && name != R_ClassSymbol &&
          name != precision_symbol() && VECTOR_ELT(attributes, k) != R_NilValue) {
        Rf_setAttrib(fresh, name, VECTOR_ELT(attributes, k));
      }
    }
  }
  UNPROTECT(1);
}

// Changes `fresh` itself: a copy would count as a second owner of the data until it was collected.
SEXP cm_r_set_attributes(SEXP fresh, SEXP attributes) {
  if (fresh != NULL && Rf_xlength(attributes) > 0) {
    cm_set_attributes(PROTECT(fresh), attributes);
    cm_classify(fresh, false);
    UNPROTECT(1);
  }
  return fresh;
}

cm_type cm_type_named(SEXP name) {
  static const char *const names[] = {"logical", "integer", "single"};
  cm_type type = CM_LOGICAL;
  while (type < CM_DOUBLE && strcmp(names[type], cm_as_name(name)) != 0) {
    type++;
  }
  return type;
}
