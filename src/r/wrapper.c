#include "r/wrapper.h"

// R saves a wrapper around plain data only if it knows something of their order. An array that is
// loaded and saved again needs its wrapper to be written in place, so it gets a code that R takes
// neither for an order nor for ignorance.
#define KEEPS_WRAPPER (UNKNOWN_SORTEDNESS + 1)

static const SEXPTYPE types[] = {LGLSXP, INTSXP, REALSXP};
enum { TYPE_COUNT = sizeof types / sizeof *types };

static SEXP samples;             // one of each type
static SEXP classes[TYPE_COUNT]; // theirs

void cm_learn_wrapper_classes(void) {
  samples = Rf_allocVector(VECSXP, TYPE_COUNT);
  R_PreserveObject(samples);
  for (int k = 0; k < TYPE_COUNT; k++) {
    SET_VECTOR_ELT(samples, k, R_tryWrap(PROTECT(Rf_allocVector(types[k], 0))));
    classes[k] = ALTREP_CLASS(VECTOR_ELT(samples, k));
    UNPROTECT(1);
  }
}

bool cm_is_wrapper(SEXP x) {
  SEXP class = ALTREP(x) ? ALTREP_CLASS(x) : NULL;
  for (int k = 0; k < TYPE_COUNT; k++) {
    if (class == classes[k]) {
      return true;
    }
  }
  return false;
}

SEXP cm_unwrapped(SEXP x) {
  while (cm_is_wrapper(x)) {
    x = R_altrep_data1(x);
  }
  return x;
}

static SEXP marked(SEXP wrapper) {
  INTEGER(R_altrep_data2(wrapper))[0] = KEEPS_WRAPPER;
  return wrapper;
}

SEXP cm_wrapper_around(SEXP inside) {
  SEXP wrapper = R_tryWrap(PROTECT(inside));
  UNPROTECT(1);
  return marked(wrapper);
}

void cm_reset_wrapper(SEXP wrapper) {
  R_set_altrep_data2(wrapper, Rf_duplicate(R_altrep_data2(VECTOR_ELT(samples, 0))));
  marked(wrapper);
}
