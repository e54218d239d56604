#include "graph/transfer.h"

#include <sys/mman.h>

#include "graph/compile.h"
#include "graph/evaluate.h"
#include "graph/expression.h"

#define PIECE_LENGTH ((int64_t)(CM_STAGING_BYTES / sizeof(double)))
#define HUGE_PAGE_BYTES ((size_t)2 << 20)

cm_transfer cm_tile_transfer(cm_host_matrix host, cm_tile tile, const cm_array *stored,
                             bool to_host) {
  const size_t offset = (size_t)(tile.top + tile.left * host.rows) * cm_type_size(host.type);
  return (cm_transfer){(char *)host.data + offset,
                       stored->data,
                       host.type,
                       stored->type,
                       tile.rows,
                       tile.cols,
                       host.rows,
                       to_host};
}

cm_status cm_run_transfers(const cm_transfer *jobs, int count, bool from_mark) {
  cm_counters *counters = &cm_device.counters;
  bool downloads = false;
  for (const cm_transfer *job = jobs; job < jobs + count; job++) {
    downloads = downloads || job->to_host;
    *(job->to_host ? &counters->bytes_downloaded : &counters->bytes_uploaded) +=
        job->data != NULL ? (double)(job->rows * job->cols) * (double)cm_type_size(job->type) : 0;
  }
  const cm_backend *backend = downloads ? cm_backend_to_wait() : cm_backend_in_order();
  return count > 0 ? backend->transfer(jobs, count, from_mark, cm_device.threads) : CM_OK;
}

cm_status cm_read_mailbox(void *host, size_t bytes) {
  CM_TRY(cm_wait());
  memcpy(host, cm_device.backend->mailbox(), bytes);
  cm_device.counters.bytes_downloaded += (double)bytes;
  return CM_OK;
}

// Only a hint. Huge pages mean 512 times fewer faults.
void cm_advise_huge_pages(cm_host_matrix host) {
  const size_t bytes = (size_t)(host.rows * host.cols) * cm_type_size(host.type);
  const size_t skip = HUGE_PAGE_BYTES - (uintptr_t)host.data % HUGE_PAGE_BYTES;
  if (bytes >= 2 * HUGE_PAGE_BYTES) {
    madvise((char *)host.data + skip, (bytes - skip) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
            MADV_HUGEPAGE);
  }
}

static cm_status move(cm_host_matrix host, cm_tile tile, const cm_array *stored, bool to_host) {
  if (tile.rows * tile.cols == 0) {
    return CM_OK;
  }
  const cm_transfer job = cm_tile_transfer(host, tile, stored, to_host);
  return cm_run_transfers(&job, 1, false);
}

cm_array *cm_upload_tile(cm_host_matrix host, cm_tile tile, cm_type type) {
  cm_array *out = cm_new_stored(type, tile.rows * tile.cols);
  return out != NULL && move(host, tile, out, false) == CM_OK ? out : NULL;
}

cm_array *cm_upload(const void *host, cm_type host_type, int64_t length, cm_type type) {
  return cm_upload_tile((cm_host_matrix){(void *)host, host_type, length, 1},
                        (cm_tile){0, 0, length, 1}, type);
}

cm_status cm_upload_into(const cm_array *stored, const void *host) {
  return move((cm_host_matrix){(void *)host, stored->type, stored->length, 1},
              (cm_tile){0, 0, stored->length, 1}, stored, false);
}

cm_status cm_download(cm_array *x, void *host) {
  CM_TRY(cm_prepare(x));
  const cm_host_matrix out = {host, cm_traits(x->type)->on_host, x->length, 1};
  cm_advise_huge_pages(out);
  if (x->kind == CM_STORED) {
    return move(out, (cm_tile){0, 0, x->length, 1}, x, true);
  }
  const size_t bytes = (size_t)x->length * cm_type_size(out.type);
  if (bytes > 0 && bytes <= CM_MAILBOX_BYTES) {
    const cm_array mailbox = {
        .type = out.type, .length = x->length, .data = cm_device.backend->mailbox()};
    CM_TRY(cm_compute_over(&mailbox, x));
    return cm_read_mailbox(host, bytes);
  }
  const cm_array piece = {.type = out.type, .length = PIECE_LENGTH, .data = cm_device.staging};
  const cm_destination to = cm_whole_of(&piece);
  cm_program program;
  cm_compile(x, &program);
  cm_device.counters.fused_passes += 1;
  for (; program.start < x->length; program.start += PIECE_LENGTH) {
    program.length = cm_smaller(x->length - program.start, PIECE_LENGTH);
    CM_TRY(cm_backend_in_order()->store(&program, &to));
    CM_TRY(move(out, (cm_tile){program.start, 0, program.length, 1}, &piece, true));
  }
  cm_mark_computed(x);
  return CM_OK;
}

double *cm_host_copy(cm_array *x) {
  double *out = x != NULL ? cm_scratch((size_t)x->length, sizeof *out) : NULL;
  return out != NULL && cm_download(cm_cast(x, CM_DOUBLE), out) == CM_OK ? out : NULL;
}
