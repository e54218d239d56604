// Entry points that make, move and free arrays.
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/transfer.h"
#include "r/handle.h"
#include "r/payload.h"

SEXP cm_r_create(SEXP x, SEXP type) { return cm_wrap(cm_operand_as(x, cm_type_named(type))); }

static SEXP host_values(SEXP x, bool implicit) {
  const void *present = XLENGTH(x) > 0 ? DATAPTR_OR_NULL(x) : NULL;
  cm_array *array = present == NULL ? cm_operand(x) : NULL;
  if (present == NULL && array == NULL) {
    return NULL;
  }
  if (array != NULL && implicit) {
    cm_note_implicit_download(XLENGTH(x));
  }
  SEXP out = Rf_allocVector(TYPEOF(x), XLENGTH(x));
  if (array != NULL) {
    return cm_download(array, cm_writable_data(out)) == CM_OK ? out : NULL;
  }
  const size_t size = cm_type_size(cm_host_type(x));
  memcpy(cm_writable_data(out), present, (size_t)XLENGTH(x) * size);
  return out;
}

SEXP cm_r_gather(SEXP x, SEXP with_attributes, SEXP implicit) {
  SEXP out = cm_check_not_freed(x) == CM_OK ? host_values(x, cm_as_flag(implicit)) : NULL;
  if (out != NULL && cm_as_flag(with_attributes)) {
    PROTECT(out);
    SHALLOW_DUPLICATE_ATTRIB(out, x);
    cm_declassify(out);
    UNPROTECT(1);
  }
  return out;
}

SEXP cm_r_free(SEXP x) {
  cm_free_handle(x);
  return R_NilValue;
}

SEXP cm_r_constant(SEXP value, SEXP type, SEXP length) {
  return cm_wrap(cm_constant(Rf_asReal(value), cm_type_named(type), cm_as_count(length)));
}

SEXP cm_r_identity(SEXP n, SEXP type) {
  return cm_wrap(cm_identity(cm_as_count(n), cm_type_named(type)));
}

SEXP cm_r_sequence(SEXP length) { return cm_wrap(cm_sequence(cm_as_count(length))); }
