#include "runtime/status.h"

#include <stdarg.h>
#include <stdio.h>

static cm_failure last;

cm_status cm_fail(cm_status status, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(last.message, sizeof last.message, format, values);
  va_end(values);
  last.status = status;
  return status;
}

cm_status cm_no_host_memory(void) {
  return cm_fail(CM_OUT_OF_MEMORY, "cannot allocate host memory");
}

const cm_failure *cm_last_failure(void) { return &last; }
