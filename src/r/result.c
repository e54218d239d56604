// Turns arrays into R objects.
#include "graph/expression.h"
#include "r/handle.h"
#include "r/payload.h"
#include "r/shape.h"

SEXP cm_new_handle(cm_array *array) {
  // A host scalar loses its weakness here: once R holds it as a device array, it promotes like any
  // other.
  array = array != NULL ? cm_cast(array, array->type) : NULL;
  return array != NULL ? cm_new_wrapper(array) : NULL;
}

SEXP cm_wrap(cm_array *array) {
  SEXP out = cm_new_handle(array);
  return out != NULL ? cm_classify(out) : NULL;
}

SEXP cm_wrap_like(cm_array *array, SEXP model) {
  SEXP out = cm_new_handle(array);
  if (out == NULL) {
    return NULL;
  }
  PROTECT(out);
  if (XLENGTH(out) == XLENGTH(model)) {
    SHALLOW_DUPLICATE_ATTRIB(out, model);
  } else {
    Rf_copyMostAttrib(model, out);
  }
  UNPROTECT(1);
  return cm_classify(out);
}

SEXP cm_wrap_matrix(cm_matrix x) {
  SEXP out = cm_new_handle(cm_elements(x));
  if (out == NULL) {
    return NULL;
  }
  cm_set_matrix_dim(PROTECT(out), cm_rows(x), cm_cols(x));
  UNPROTECT(1);
  return cm_classify(out);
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
    cm_classify(fresh);
    UNPROTECT(1);
  }
  return fresh;
}
