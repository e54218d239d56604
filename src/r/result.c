// Turns arrays into R objects.
#include "graph/expression.h"
#include "r/handle.h"
#include "r/payload.h"

// Saved objects carry this attribute, so it must keep its name and value.
SEXP cm_precision_symbol(void) {
  static SEXP symbol;
  return symbol != NULL ? symbol : (symbol = Rf_install("gpuprecision"));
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
    Rf_setAttrib(fresh, cm_precision_symbol(), precision);
  }
}

void cm_declassify(SEXP fresh) {
  Rf_setAttrib(fresh, R_ClassSymbol, R_NilValue);
  Rf_setAttrib(fresh, cm_precision_symbol(), R_NilValue);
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
          name != cm_precision_symbol() && VECTOR_ELT(attributes, k) != R_NilValue) {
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
