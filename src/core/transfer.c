#include "core/transfer.h"

#include "core/compile.h"
#include "core/evaluate.h"
#include "core/expression.h"

#define PIECE_LENGTH ((int64_t)(CM_STAGING_BYTES / sizeof(double)))

static int64_t piece_at(int64_t start, int64_t length) {
  return length - start < PIECE_LENGTH ? length - start : PIECE_LENGTH;
}

static cm_status send(void *data, const void *host, size_t bytes) {
  cm_device.counters.bytes_uploaded += (double)bytes;
  return bytes > 0 ? cm_device.backend->upload(data, host, bytes, cm_device.threads) : CM_OK;
}

static cm_status fetch(void *host, const void *data, size_t bytes) {
  cm_device.counters.bytes_downloaded += (double)bytes;
  return bytes > 0 ? cm_device.backend->download(host, data, bytes, cm_device.threads) : CM_OK;
}

static cm_status upload_converted(cm_array *out, const char *host, cm_type host_type) {
  const size_t size = cm_type_size(host_type);
  cm_array staged = {.kind = CM_STORED, .type = host_type, .data = cm_device.staging};
  cm_array converted = {
      .kind = CM_OPERATION, .type = out->type, .op = CM_OP_COPY, .inputs = {&staged}};
  cm_program program;
  cm_compile(&converted, &program);
  for (int64_t start = 0; start < out->length; start += PIECE_LENGTH) {
    program.length = piece_at(start, out->length);
    cm_destination to = cm_whole_of(out);
    to.map.offset = start;
    CM_TRY(send(staged.data, host + (size_t)start * size, (size_t)program.length * size));
    CM_TRY(cm_device.backend->store(&program, &to));
  }
  return CM_OK;
}

cm_array *cm_upload(const void *host, cm_type host_type, int64_t length, cm_type type) {
  cm_array *out = cm_new_stored(type, length);
  if (out == NULL) {
    return NULL;
  }
  const cm_status status = type == host_type ? send(out->data, host, (size_t)cm_bytes(out))
                                             : upload_converted(out, host, host_type);
  return status == CM_OK ? out : NULL;
}

cm_status cm_download(cm_array *x, void *host) {
  CM_TRY(cm_prepare(x));
  if (x->kind == CM_STORED && x->type != CM_SINGLE) {
    return fetch(host, x->data, (size_t)cm_bytes(x));
  }
  const cm_type host_type = x->type == CM_SINGLE ? CM_DOUBLE : x->type;
  const size_t size = cm_type_size(host_type);
  const cm_destination to = {cm_device.staging, PIECE_LENGTH, host_type, cm_identity_map(), NULL};
  cm_program program;
  cm_compile(x, &program);
  cm_device.counters.fused_passes += x->kind != CM_STORED;
  for (; program.start < x->length; program.start += PIECE_LENGTH) {
    program.length = piece_at(program.start, x->length);
    CM_TRY(cm_device.backend->store(&program, &to));
    CM_TRY(
        fetch((char *)host + (size_t)program.start * size, to.data, (size_t)program.length * size));
  }
  cm_mark_computed(x);
  return CM_OK;
}

double *cm_host_copy(cm_array *x) {
  double *out = x != NULL ? cm_scratch((size_t)x->length, sizeof *out) : NULL;
  return out != NULL && cm_download(cm_cast(x, CM_DOUBLE), out) == CM_OK ? out : NULL;
}
