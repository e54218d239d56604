// Moves elements between host and device. The host holds single precision as double.
#ifndef CM_TRANSFER_H
#define CM_TRANSFER_H

#include "core/array.h"

// `host_type` is logical, integer or double; the elements are converted to `type`.
cm_array *cm_upload(const void *host, cm_type host_type, int64_t length, cm_type type);
// Computes an expression piece by piece, so it needs no device memory of its own.
cm_status cm_download(cm_array *x, void *host);
// The same into doubles that last as long as the current scope.
double *cm_host_copy(cm_array *x);

#endif
