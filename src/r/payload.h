// The ALTREP vectors that show device data to R.
//
// Users hold R's own ALTREP wrapper, which carries the attributes; the payload sits inside it. R
// copies only the wrapper when attributes change, so several objects may share one payload.
#ifndef CM_R_PAYLOAD_H
#define CM_R_PAYLOAD_H

#include "core/array.h"
#include "r/api.h"

void cm_register_payload_classes(DllInfo *dll);

// A wrapper with no attributes around a new payload.
SEXP cm_new_wrapper(cm_array *array);
bool cm_is_wrapper(SEXP x);
bool cm_has_payload(SEXP x);
bool cm_shares_payload(SEXP wrapper);

// The array behind an object that has a payload, uploaded again if R may have written to it.
// The payload keeps the reference.
cm_array *cm_payload_array(SEXP x);
// Makes `array` the contents of this wrapper and of no other. NULL marks the wrapper as freed.
void cm_set_contents(SEXP wrapper, cm_array *array);

// Counts a download that the user did not ask for, and applies option cudamatrix.implicit.
void cm_note_implicit_download(R_xlen_t length);
void *cm_writable_data(SEXP host);

#endif
