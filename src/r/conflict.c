#include "r/conflict.h"

#include <R_ext/Altrep.h>

#include "r/guard.h"

static R_altrep_class_t tripwire_class;

static R_xlen_t no_length(SEXP tripwire) {
  (void)tripwire;
  return 0;
}

static void *no_data(SEXP tripwire, Rboolean writable) {
  static int nothing;
  (void)tripwire;
  (void)writable;
  return &nothing;
}

static SEXP report_copy(SEXP tripwire, Rboolean deep) {
  if (deep) {
    cm_call_back("check_method_conflict", R_NilValue);
  }
  return tripwire;
}

SEXP cm_r_tripwire(void) { return R_new_altrep(tripwire_class, R_NilValue, R_NilValue); }

void cm_register_tripwire_class(DllInfo *dll) {
  tripwire_class = R_make_altinteger_class("tripwire", "cudamatrix", dll);
  R_set_altrep_Length_method(tripwire_class, no_length);
  R_set_altvec_Dataptr_method(tripwire_class, no_data);
  R_set_altrep_Duplicate_method(tripwire_class, report_copy);
}
