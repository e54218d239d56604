#include "r/classes.h"

#include "r/handle.h"
#include "r/payload.h"

typedef enum { NUMERIC_VECTOR, INTEGER_VECTOR, LOGICAL_VECTOR, MATRIX, ARRAY, KIND_COUNT } kind;

// S4 dispatch reads only the first class, so each kind that it must tell apart has its own.
static const char *const class_names[KIND_COUNT][6] = {
    [NUMERIC_VECTOR] = {"gpuvector", "gpuarray", "numeric"},
    [INTEGER_VECTOR] = {"gpuinteger", "gpuvector", "gpuarray", "integer", "numeric"},
    [LOGICAL_VECTOR] = {"gpulogical", "gpuvector", "gpuarray", "logical"},
    [MATRIX] = {"gpumatrix", "gpuarray", "matrix", "array"},
    [ARRAY] = {"gpundarray", "gpuarray", "array"}};

// `values` ends with a null pointer.
static SEXP kept_strings(const char *const *values) {
  int count = 0;
  while (values[count] != NULL) {
    count++;
  }
  SEXP out = Rf_allocVector(STRSXP, count);
  R_PreserveObject(out);
  for (int k = 0; k < count; k++) {
    SET_STRING_ELT(out, k, Rf_mkChar(values[k]));
  }
  MARK_NOT_MUTABLE(out);
  return out;
}

static SEXP class_of_kind(kind which) {
  static SEXP classes[KIND_COUNT];
  return classes[which] != NULL ? classes[which]
                                : (classes[which] = kept_strings(class_names[which]));
}

static kind kind_of(SEXP x) {
  const int rank = Rf_length(Rf_getAttrib(x, R_DimSymbol));
  if (rank > 0) {
    return rank == 2 ? MATRIX : ARRAY;
  }
  if (TYPEOF(x) == LGLSXP) {
    return LOGICAL_VECTOR;
  }
  return TYPEOF(x) == INTSXP ? INTEGER_VECTOR : NUMERIC_VECTOR;
}

SEXP cm_r_fitting_class(SEXP x) { return class_of_kind(kind_of(x)); }

// Saved objects carry this attribute, so it must keep its name and value.
SEXP cm_precision_symbol(void) {
  static SEXP symbol;
  return symbol != NULL ? symbol : (symbol = Rf_install("gpuprecision"));
}

SEXP cm_classify(SEXP fresh) {
  static SEXP mark;
  PROTECT(fresh);
  mark = mark != NULL ? mark : kept_strings((const char *[]){"single", NULL});
  const bool single = TYPEOF(fresh) == REALSXP && cm_has_payload(fresh) && cm_fits_single(fresh);
  Rf_setAttrib(fresh, R_ClassSymbol, cm_r_fitting_class(fresh));
  Rf_setAttrib(fresh, cm_precision_symbol(), single ? mark : R_NilValue);
  UNPROTECT(1);
  return fresh;
}

void cm_declassify(SEXP fresh) {
  Rf_setAttrib(fresh, R_ClassSymbol, R_NilValue);
  Rf_setAttrib(fresh, cm_precision_symbol(), R_NilValue);
}

static bool is_own_class(SEXP name) {
  for (kind which = 0; which < KIND_COUNT; which++) {
    for (const char *const *own = class_names[which]; *own != NULL; own++) {
      if (strcmp(*own, CHAR(name)) == 0) {
        return true;
      }
    }
  }
  return false;
}

bool cm_has_foreign_class(SEXP x) {
  SEXP classes = Rf_getAttrib(x, R_ClassSymbol);
  if (classes == R_NilValue || classes == cm_r_fitting_class(x)) {
    return false;
  }
  for (R_xlen_t k = 0; k < XLENGTH(classes); k++) {
    if (!is_own_class(STRING_ELT(classes, k))) {
      return true;
    }
  }
  return !Rf_inherits(x, "gpuarray");
}

bool cm_is_last_to_dispatch(SEXP x) {
  SEXP classes = Rf_getAttrib(x, R_ClassSymbol);
  return cm_is_device_array(x) && (classes == cm_r_fitting_class(x) ||
                                   is_own_class(STRING_ELT(classes, XLENGTH(classes) - 1)));
}

// For each class of a device array, whether it is not one that cm_classify() gives.
SEXP cm_r_are_foreign_classes(SEXP classes) {
  SEXP out = Rf_allocVector(LGLSXP, XLENGTH(classes));
  for (R_xlen_t k = 0; k < XLENGTH(classes); k++) {
    LOGICAL(out)[k] = !is_own_class(STRING_ELT(classes, k));
  }
  return out;
}
