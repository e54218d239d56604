// Moves elements between host and device, converting them on the way.
#ifndef CM_TRANSFER_H
#define CM_TRANSFER_H

#include "graph/array.h"

typedef struct {
  void *data;
  cm_type type;
  int64_t rows, cols;
} cm_host_matrix;

typedef struct {
  int64_t top, left, rows, cols;
} cm_tile;

// Between a tile of `host` and the start of `stored`.
cm_transfer cm_tile_transfer(cm_host_matrix host, cm_tile tile, const cm_array *stored,
                             bool to_host);
// See `transfer` in runtime/backend.h.
cm_status cm_run_transfers(const cm_transfer *jobs, int count, bool from_mark);
// Makes the first write to a large new host matrix cheaper.
void cm_advise_huge_pages(cm_host_matrix host);

cm_array *cm_upload_tile(cm_host_matrix host, cm_tile tile, cm_type type);
cm_array *cm_upload(const void *host, cm_type host_type, int64_t length, cm_type type);
cm_status cm_upload_into(const cm_array *stored, const void *host);
// Computes an expression piece by piece, so it needs no device memory of its own. The host gets
// single precision as double.
cm_status cm_download(cm_array *x, void *host);
// The same into doubles that last as long as the current scope.
double *cm_host_copy(cm_array *x);
// Waits for the work that has been issued, and copies what it wrote to the back end's mailbox.
cm_status cm_read_mailbox(void *host, size_t bytes);

#endif
