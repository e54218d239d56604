// The ALTREP vectors that show device data to R. Each sits inside a wrapper; see r/wrapper.h.
#ifndef CM_R_PAYLOAD_H
#define CM_R_PAYLOAD_H

#include "graph/array.h"
#include "r/wrapper.h"

void cm_register_payload_classes(DllInfo *dll);

// A wrapper with no attributes around a new payload.
SEXP cm_new_wrapper(cm_array *array);
bool cm_has_payload(SEXP x);
bool cm_shares_payload(SEXP wrapper);
// Whether the doubles of `x`, with a payload or not, are held in single precision or could be.
bool cm_fits_single(SEXP x);

// The array behind an object that has a payload, uploaded again if R has written to it.
// The payload keeps the reference.
cm_array *cm_payload_array(SEXP x);
// Makes `array` the contents of this wrapper and of no other. NULL marks the wrapper as freed.
void cm_set_contents(SEXP wrapper, cm_array *array);
// The same for a wrapper around host data, of which `array` is a copy.
void cm_adopt_contents(SEXP wrapper, cm_array *array);
// Records the failure for a use of a freed array.
cm_status cm_fail_as_freed(void);

// Counts a download that the user did not ask for, and applies option cudamatrix.implicit.
void cm_note_implicit_download(R_xlen_t length);
void *cm_writable_data(SEXP host);

#endif
