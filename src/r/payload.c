// A payload's data1 is an external pointer to its `contents`, and its data2 is the host copy, or
// NULL. The host copy is never replaced, so a pointer that R was given stays valid. C code may keep
// a writable one while it calls back into R, so from then on the host copy is watched whenever the
// device has a copy too.
//
// After `attr(x, a) <- v`, R discards a wrapper whose payload has no other reference. Later copies
// would then wrap the user's object itself, and an in-place write would change them too. So the
// external pointer holds a second reference, the pin, and R always takes a payload to be shared.
#include "r/payload.h"

#include <R_ext/Altrep.h>

#include "graph/evaluate.h"
#include "graph/transfer.h"
#include "r/collector.h"
#include "r/device.h"
#include "r/guard.h"
#include "r/types.h"
#include "r/watch.h"

typedef struct {
  cm_array *array; // NULL when only the host copy is current, or after freegpu()
  R_xlen_t length;
  cm_type type;
  bool host_is_current;
  bool lent;      // whether a writable pointer to the current host copy may be in use
  bool finalized; // after which nothing would end a watch
  cm_watch *watch;
  const void *saver; // see stand_in_for_freed()
} contents;

static R_altrep_class_t classes[CM_TYPE_COUNT];

cm_status cm_fail_as_freed(void) {
  return cm_fail(CM_INVALID, "this array has been freed with freegpu()");
}

void *cm_writable_data(SEXP host) {
  return TYPEOF(host) == REALSXP ? (void *)REAL(host) : (void *)INTEGER(host);
}

static contents *contents_of(SEXP payload) { return R_ExternalPtrAddr(R_altrep_data1(payload)); }

static void set_array(contents *self, cm_array *array) {
  cm_array *old = self->array;
  cm_end_watch(self->watch);
  self->watch = NULL;
  self->array = cm_retain(array);
  cm_release(old);
}

static void finalize(SEXP pointer) {
  contents *self = R_ExternalPtrAddr(pointer);
  set_array(self, NULL);
  self->finalized = true;
  cm_note_finalized();
}

// R owns the memory of `contents`, so even an object that a finalizer revives is safe to use.
static SEXP new_payload(cm_type type, R_xlen_t length, cm_array *array) {
  SEXP memory = PROTECT(Rf_allocVector(RAWSXP, sizeof(contents)));
  contents *self = (contents *)(void *)RAW(memory);
  *self = (contents){.length = length, .type = type};
  SEXP pointer = PROTECT(R_MakeExternalPtr(self, memory, R_NilValue));
  R_RegisterCFinalizer(pointer, finalize);
  set_array(self, array);
  SEXP payload = R_new_altrep(classes[type], pointer, R_NilValue);
  R_SetExternalPtrProtected(pointer, payload);
  UNPROTECT(2);
  return payload;
}

static bool is_shared(SEXP payload) {
  SEXP pointer = R_altrep_data1(payload);
  R_SetExternalPtrProtected(pointer, R_NilValue);
  const bool shared = MAYBE_SHARED(payload);
  R_SetExternalPtrProtected(pointer, payload);
  return shared;
}

static bool is_payload(SEXP x) {
  return R_altrep_inherits(x, classes[CM_DOUBLE]) || R_altrep_inherits(x, classes[CM_INTEGER]) ||
         R_altrep_inherits(x, classes[CM_LOGICAL]);
}

bool cm_has_payload(SEXP x) { return is_payload(cm_unwrapped(x)); }

bool cm_shares_payload(SEXP wrapper) {
  SEXP inside = R_altrep_data1(wrapper);
  return !is_payload(inside) || is_shared(inside);
}

SEXP cm_new_wrapper(cm_array *array) {
  return cm_wrapper_around(new_payload(array->type, array->length, array));
}

static bool are_single(SEXP host) {
  const R_xlen_t length = XLENGTH(host);
  const double *values = REAL_RO(host);
  for (R_xlen_t i = 0; i < length; i++) {
    if (!isnan(values[i]) && cm_narrow(values[i], CM_SINGLE) != values[i]) {
      return false;
    }
  }
  return true;
}

static cm_host_matrix host_data(SEXP payload) {
  const contents *self = contents_of(payload);
  return (cm_host_matrix){cm_writable_data(R_altrep_data2(payload)), cm_traits(self->type)->on_host,
                          self->length, 1};
}

static void watch_host_copy(SEXP payload) {
  contents *self = contents_of(payload);
  const cm_host_matrix host = host_data(payload);
  if (self->array != NULL && !self->finalized) {
    self->watch = cm_start_watch(host.data, (size_t)host.rows * cm_type_size(host.type));
  }
}

// Drops a device copy that writes to the host have left behind. What they wrote is never rounded.
static contents *fresh_contents(SEXP payload) {
  contents *self = contents_of(payload);
  if (self->lent && cm_was_written(self->watch)) {
    set_array(self, NULL);
    const bool outgrown = self->type == CM_SINGLE && !are_single(R_altrep_data2(payload));
    self->type = outgrown ? CM_DOUBLE : self->type;
  }
  return self;
}

bool cm_fits_single(SEXP x) {
  return cm_has_payload(x) ? fresh_contents(cm_unwrapped(x))->type == CM_SINGLE : are_single(x);
}

cm_array *cm_payload_array(SEXP x) {
  SEXP payload = cm_unwrapped(x);
  contents *self = fresh_contents(payload);
  if (self->array == NULL && self->host_is_current) {
    const cm_scope scope = cm_open_scope();
    const cm_host_matrix host = host_data(payload);
    set_array(self, cm_upload(host.data, host.type, self->length, self->type));
    cm_close_scope(scope);
    self->lent = true;
    watch_host_copy(payload);
  } else if (self->array == NULL) {
    cm_fail_as_freed();
  }
  return self->array;
}

void cm_set_contents(SEXP wrapper, cm_array *array) {
  SEXP inside = R_altrep_data1(wrapper);
  if (cm_shares_payload(wrapper)) {
    const cm_type type = array != NULL ? array->type : cm_host_type(wrapper);
    SEXP payload = PROTECT(new_payload(type, XLENGTH(wrapper), array));
    // Host data that only this wrapper held may be behind a pointer that R still uses.
    if (array != NULL && !ALTREP(inside) && !MAYBE_SHARED(inside)) {
      R_set_altrep_data2(payload, inside);
    }
    R_set_altrep_data1(wrapper, payload);
    UNPROTECT(1);
  } else {
    contents *self = contents_of(inside);
    set_array(self, array);
    self->type = array != NULL ? array->type : self->type;
    self->host_is_current = self->lent = false;
  }
  cm_reset_wrapper(wrapper);
}

void cm_adopt_contents(SEXP wrapper, cm_array *array) {
  cm_set_contents(wrapper, array);
  SEXP payload = R_altrep_data1(wrapper);
  if (R_altrep_data2(payload) != R_NilValue) {
    contents_of(payload)->host_is_current = contents_of(payload)->lent = true;
    watch_host_copy(payload);
  }
}

void cm_note_implicit_download(R_xlen_t length) {
  if (length > 0) {
    cm_call_back("check_implicit_download", Rf_ScalarReal((double)length));
    cm_device.counters.implicit_downloads += 1;
  }
}

static cm_status download(cm_array *array, void *host) {
  // R suspends its collector inside an ALTREP method, so garbage must not count against the limit.
  if (cm_unready_source(array) != NULL) {
    cm_device.memory_limit = INFINITY;
  }
  const cm_scope scope = cm_open_scope();
  const cm_status status = cm_download(array, host);
  cm_close_scope(scope);
  return status;
}

static void *host_memory(SEXP payload) {
  if (R_altrep_data2(payload) == R_NilValue) {
    const contents *self = contents_of(payload);
    R_set_altrep_data2(payload, Rf_allocVector(cm_r_code(self->type), self->length));
  }
  return host_data(payload).data;
}

static void fetch_host_copy(SEXP payload) {
  void *host = host_memory(payload);
  cm_array *array = cm_ready_device() == CM_OK ? cm_payload_array(payload) : NULL;
  if (array == NULL || download(array, host) != CM_OK) {
    cm_raise();
  }
  contents_of(payload)->host_is_current = true;
}

// Version 2 of R's format has no hook, and reads the values like any other code. An error there
// would ruin the file, so it gets NA. It asks once for each element, always from one depth of the
// stack, and only the first is worth a call into R.
static void stand_in_for_freed(SEXP payload) {
  contents *self = contents_of(payload);
  if (self->saver == __builtin_frame_address(0)) {
    return;
  }
  if (!Rf_asLogical(cm_call_back("is_saving_without_hooks", R_NilValue))) {
    cm_fail_as_freed();
    cm_raise();
  }
  void *host = host_memory(payload);
  const cm_type type = host_data(payload).type;
  for (R_xlen_t i = 0; i < self->length; i++) {
    cm_save(host, type, i, cm_na());
  }
  self->saver = __builtin_frame_address(0);
}

static bool is_freed(const contents *self) { return self->array == NULL && !self->host_is_current; }

static SEXP current_host_copy(SEXP payload) {
  const contents *self = contents_of(payload);
  if (!self->host_is_current) {
    PROTECT(payload);
    if (is_freed(self)) {
      stand_in_for_freed(payload);
    } else {
      cm_note_implicit_download(self->length);
      fetch_host_copy(payload);
    }
    UNPROTECT(1);
  }
  return R_altrep_data2(payload);
}

static R_xlen_t payload_length(SEXP payload) { return contents_of(payload)->length; }

static void *payload_data(SEXP payload, Rboolean writable) {
  SEXP host = current_host_copy(payload);
  contents *self = contents_of(payload);
  if (writable && self->host_is_current) {
    set_array(self, NULL);
    self->lent = true;
  }
  return cm_writable_data(host);
}

static const void *payload_data_if_present(SEXP payload) {
  return contents_of(payload)->host_is_current ? DATAPTR_RO(R_altrep_data2(payload)) : NULL;
}

static double real_element(SEXP payload, R_xlen_t i) { return REAL(current_host_copy(payload))[i]; }

static int integer_element(SEXP payload, R_xlen_t i) {
  return INTEGER(current_host_copy(payload))[i];
}

// The pin makes every payload look shared, so R's wrapper asks for a shallow copy before each
// write. A payload that is not really shared returns itself.
static SEXP duplicate_payload(SEXP payload, Rboolean deep) {
  if (!deep && !is_shared(payload)) {
    return payload;
  }
  const contents *self = fresh_contents(payload);
  SEXP out = PROTECT(new_payload(self->type, self->length, self->array));
  if (self->host_is_current) {
    R_set_altrep_data2(out, Rf_duplicate(R_altrep_data2(payload)));
    contents_of(out)->host_is_current = true;
  }
  UNPROTECT(1);
  return out;
}

// With no state R saves the plain values, which open without this package. A freed array has none.
static SEXP state_to_save(SEXP payload) {
  const contents *self = contents_of(payload);
  if (!is_freed(self)) {
    if (!self->host_is_current) {
      fetch_host_copy(payload);
    }
    return NULL;
  }
  SEXP state = Rf_allocVector(REALSXP, 2);
  REAL(state)[0] = TYPEOF(payload);
  REAL(state)[1] = (double)self->length;
  return state;
}

static SEXP load_freed(SEXP class, SEXP state) {
  (void)class;
  const cm_type type = (cm_type)cm_type_with_code((SEXPTYPE)REAL_ELT(state, 0));
  return new_payload(type, (R_xlen_t)REAL_ELT(state, 1), NULL);
}

void cm_register_payload_classes(DllInfo *dll) {
  classes[CM_LOGICAL] = R_make_altlogical_class("gpu_logical", "cudamatrix", dll);
  classes[CM_INTEGER] = R_make_altinteger_class("gpu_integer", "cudamatrix", dll);
  classes[CM_DOUBLE] = R_make_altreal_class("gpu_real", "cudamatrix", dll);
  classes[CM_SINGLE] = classes[CM_DOUBLE];
  R_set_altlogical_Elt_method(classes[CM_LOGICAL], integer_element);
  R_set_altinteger_Elt_method(classes[CM_INTEGER], integer_element);
  R_set_altreal_Elt_method(classes[CM_DOUBLE], real_element);

  cm_learn_wrapper_classes();
  for (cm_type type = CM_LOGICAL; type < CM_DOUBLE; type++) {
    R_set_altrep_Length_method(classes[type], payload_length);
    R_set_altrep_Duplicate_method(classes[type], duplicate_payload);
    R_set_altvec_Dataptr_method(classes[type], payload_data);
    R_set_altvec_Dataptr_or_null_method(classes[type], payload_data_if_present);
    R_set_altrep_Serialized_state_method(classes[type], state_to_save);
    R_set_altrep_Unserialize_method(classes[type], load_freed);
  }
}
