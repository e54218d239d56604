#include "runtime/packing.h"

static inline void convert_each(void *to, cm_type to_type, const void *from, cm_type from_type,
                                int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    const double x = cm_load(from, from_type, i);
    cm_save(to, to_type, i, to_type == CM_LOGICAL ? cm_narrow(x, CM_LOGICAL) : x);
  }
}

// The usual conversions get loops in which the types are constants.
static void convert(void *to, cm_type to_type, const void *from, cm_type from_type, int64_t count) {
  if (to_type == from_type) {
    memcpy(to, from, (size_t)count * cm_type_size(to_type));
  } else if (to_type == CM_SINGLE && from_type == CM_DOUBLE) {
    convert_each(to, CM_SINGLE, from, CM_DOUBLE, count);
  } else if (to_type == CM_DOUBLE && from_type == CM_SINGLE) {
    convert_each(to, CM_DOUBLE, from, CM_SINGLE, count);
  } else {
    convert_each(to, to_type, from, from_type, count);
  }
}

void cm_move_packed(const cm_transfer *job, int64_t first, int64_t count, void *packed) {
  const int64_t rows = job->rows == job->host_stride ? job->rows * job->cols : job->rows;
  int64_t row = first % rows;
  for (int64_t col = first / rows; count > 0; col++, row = 0) {
    const int64_t run = rows - row < count ? rows - row : count;
    char *host =
        (char *)job->host + (size_t)(row + col * job->host_stride) * cm_type_size(job->host_type);
    if (job->to_host) {
      convert(host, job->host_type, packed, job->type, run);
    } else {
      convert(packed, job->type, host, job->host_type, run);
    }
    packed = (char *)packed + (size_t)run * cm_type_size(job->type);
    count -= run;
  }
}
