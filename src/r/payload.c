// A payload's data1 is an external pointer to its `contents`, and its data2 is the host copy, or
// NULL. The host copy is never replaced, so a pointer that R was given stays valid.
//
// After `attr(x, a) <- v`, R discards a wrapper whose payload has no other reference. Later copies
// would then wrap the user's object itself, and an in-place write would change them too. So the
// external pointer holds a second reference, the pin, and R always takes a payload to be shared.
#include "r/payload.h"

#include <R_ext/Altrep.h>

#include "core/transfer.h"
#include "r/collector.h"
#include "r/device.h"
#include "r/guard.h"

typedef struct {
  cm_array *array; // NULL when only the host copy is current, or after freegpu()
  R_xlen_t length;
  cm_type type;
  bool host_is_current;
} contents;

static R_altrep_class_t classes[CM_DOUBLE + 1];
static SEXP sample_wrappers; // one of each type, to recognise R's wrapper classes by

static const char freed_message[] = "this array has been freed with freegpu()";

static SEXPTYPE host_type_for(cm_type type) {
  static const SEXPTYPE types[] = {LGLSXP, INTSXP, REALSXP, REALSXP};
  return types[type];
}

void *cm_writable_data(SEXP host) {
  return TYPEOF(host) == REALSXP ? (void *)REAL(host) : (void *)INTEGER(host);
}

static contents *contents_of(SEXP payload) { return R_ExternalPtrAddr(R_altrep_data1(payload)); }

static void set_array(contents *self, cm_array *array) {
  cm_array *old = self->array;
  self->array = cm_retain(array);
  cm_release(old);
}

static void finalize(SEXP pointer) {
  set_array(R_ExternalPtrAddr(pointer), NULL);
  cm_note_finalized();
}

// R owns the memory of `contents`, so even an object that a finalizer revives is safe to use.
static SEXP new_payload(cm_type type, R_xlen_t length, cm_array *array) {
  SEXP memory = PROTECT(Rf_allocVector(RAWSXP, sizeof(contents)));
  contents *self = (contents *)(void *)RAW(memory);
  *self = (contents){NULL, length, type, false};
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

bool cm_is_wrapper(SEXP x) {
  for (R_xlen_t k = 0; ALTREP(x) && k < XLENGTH(sample_wrappers); k++) {
    if (ALTREP_CLASS(x) == ALTREP_CLASS(VECTOR_ELT(sample_wrappers, k))) {
      return true;
    }
  }
  return false;
}

static SEXP unwrapped(SEXP x) {
  while (cm_is_wrapper(x)) {
    x = R_altrep_data1(x);
  }
  return x;
}

bool cm_has_payload(SEXP x) { return is_payload(unwrapped(x)); }

bool cm_shares_payload(SEXP wrapper) {
  SEXP inside = R_altrep_data1(wrapper);
  return !is_payload(inside) || is_shared(inside);
}

SEXP cm_new_wrapper(cm_array *array) {
  SEXP wrapper = R_tryWrap(PROTECT(new_payload(array->type, array->length, array)));
  UNPROTECT(1);
  return wrapper;
}

cm_array *cm_payload_array(SEXP x) {
  SEXP payload = unwrapped(x);
  contents *self = contents_of(payload);
  if (self->array == NULL && self->host_is_current) {
    const cm_scope scope = cm_open_scope();
    const cm_type host_type = self->type == CM_SINGLE ? CM_DOUBLE : self->type;
    set_array(self,
              cm_upload(DATAPTR_RO(R_altrep_data2(payload)), host_type, self->length, self->type));
    cm_close_scope(scope);
    // Rounding to single precision may have changed what R wrote.
    self->host_is_current = self->array == NULL || self->type != CM_SINGLE;
  } else if (self->array == NULL) {
    cm_fail(CM_INVALID, "%s", freed_message);
  }
  return self->array;
}

void cm_set_contents(SEXP wrapper, cm_array *array) {
  SEXP inside = R_altrep_data1(wrapper);
  if (cm_shares_payload(wrapper)) {
    cm_type type = TYPEOF(wrapper) == LGLSXP ? CM_LOGICAL : CM_INTEGER;
    type = TYPEOF(wrapper) == REALSXP ? CM_DOUBLE : type;
    SEXP payload =
        PROTECT(new_payload(array != NULL ? array->type : type, XLENGTH(wrapper), array));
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
    self->host_is_current = false;
  }
  // The wrapper may remember that the old values were sorted or had no NA.
  R_set_altrep_data2(wrapper, Rf_duplicate(R_altrep_data2(VECTOR_ELT(sample_wrappers, 0))));
}

void cm_note_implicit_download(R_xlen_t length) {
  if (length > 0) {
    cm_call_back("check_implicit_download", Rf_ScalarReal((double)length));
    cm_device.counters.implicit_downloads += 1;
  }
}

static cm_status download(cm_array *array, void *host) {
  // R cannot collect here, and these kinds may need memory before they can be read.
  if (array->kind == CM_SUPERSEDED || array->kind == CM_BANDED_PRODUCT) {
    cm_device.memory_limit = INFINITY;
  }
  const cm_scope scope = cm_open_scope();
  const cm_status status = cm_download(array, host);
  cm_close_scope(scope);
  return status;
}

static SEXP current_host_copy(SEXP payload) {
  contents *self = contents_of(payload);
  if (self->host_is_current) {
    return R_altrep_data2(payload);
  }
  PROTECT(payload);
  if (self->array != NULL) {
    cm_note_implicit_download(self->length);
    if (R_altrep_data2(payload) == R_NilValue) {
      R_set_altrep_data2(payload, Rf_allocVector(host_type_for(self->type), self->length));
    }
    if (cm_ready_device() != CM_OK) {
      cm_raise();
    }
  }
  SEXP host = R_altrep_data2(payload);
  cm_array *array = cm_payload_array(payload);
  if (array == NULL || download(array, cm_writable_data(host)) != CM_OK) {
    cm_raise();
  }
  self->host_is_current = true;
  UNPROTECT(1);
  return host;
}

static R_xlen_t payload_length(SEXP payload) { return contents_of(payload)->length; }

static void *payload_data(SEXP payload, Rboolean writable) {
  SEXP host = current_host_copy(payload);
  if (writable) {
    set_array(contents_of(payload), NULL);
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

// Because of the pin, a wrapper asks for a shallow copy before every write.
static SEXP duplicate_payload(SEXP payload, Rboolean deep) {
  if (!deep && !is_shared(payload)) {
    return payload;
  }
  const contents *self = contents_of(payload);
  SEXP out = PROTECT(new_payload(self->type, self->length, self->array));
  if (self->host_is_current) {
    R_set_altrep_data2(out, Rf_duplicate(R_altrep_data2(payload)));
    contents_of(out)->host_is_current = true;
  }
  UNPROTECT(1);
  return out;
}

// With no Serialized_state method R saves the plain values, which open without this package.
void cm_register_payload_classes(DllInfo *dll) {
  classes[CM_LOGICAL] = R_make_altlogical_class("gpu_logical", "cudamatrix", dll);
  classes[CM_INTEGER] = R_make_altinteger_class("gpu_integer", "cudamatrix", dll);
  classes[CM_DOUBLE] = R_make_altreal_class("gpu_real", "cudamatrix", dll);
  classes[CM_SINGLE] = classes[CM_DOUBLE];
  R_set_altlogical_Elt_method(classes[CM_LOGICAL], integer_element);
  R_set_altinteger_Elt_method(classes[CM_INTEGER], integer_element);
  R_set_altreal_Elt_method(classes[CM_DOUBLE], real_element);

  sample_wrappers = Rf_allocVector(VECSXP, CM_DOUBLE);
  R_PreserveObject(sample_wrappers);
  for (cm_type type = CM_LOGICAL; type < CM_DOUBLE; type++) {
    R_set_altrep_Length_method(classes[type], payload_length);
    R_set_altrep_Duplicate_method(classes[type], duplicate_payload);
    R_set_altvec_Dataptr_method(classes[type], payload_data);
    R_set_altvec_Dataptr_or_null_method(classes[type], payload_data_if_present);
    SET_VECTOR_ELT(sample_wrappers, type,
                   R_tryWrap(PROTECT(Rf_allocVector(host_type_for(type), 0))));
    UNPROTECT(1);
  }
}
