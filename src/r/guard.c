#include "r/guard.h"

#include "graph/evaluate.h"
#include "graph/reclaim.h"
#include "r/collector.h"
#include "r/device.h"

SEXP cm_call_back(const char *function, SEXP argument) {
  PROTECT(argument);
  SEXP call = PROTECT(Rf_lang2(Rf_install(function), argument));
  SEXP package = PROTECT(Rf_mkString("cudamatrix"));
  SEXP out = Rf_eval(call, R_FindNamespace(package));
  UNPROTECT(3);
  return out;
}

void cm_raise(void) {
  const cm_failure failure = *cm_last_failure();
  const char *function = "abort";
  if (failure.status == CM_OUT_OF_MEMORY) {
    function = "abort_out_of_memory";
  } else if (failure.status == CM_DEVICE_ERROR) {
    function = "abort_device_error";
  }
  cm_call_back(function, Rf_mkString(failure.message));
  Rf_error("%s", failure.message);
}

typedef struct {
  SEXP (*entry)(const void *arguments);
  const void *arguments;
  cm_scope scope;
  bool failed;
} attempt;

static SEXP run_attempt(void *data) {
  attempt *self = data;
  SEXP out = self->entry(self->arguments);
  self->failed = out == NULL;
  return self->failed ? R_NilValue : out;
}

static void end_attempt(void *data) { cm_close_scope(((const attempt *)data)->scope); }

// Collecting runs arbitrary finalizers, so it happens only here, between attempts, when the layers
// below hold nothing.
SEXP cm_run_entry(SEXP (*entry)(const void *arguments), const void *arguments) {
  if (cm_ready_device() != CM_OK) {
    return NULL;
  }
  cm_watch_collector();
  cm_collect_if_due(cm_run_collector);
  for (bool first = true;; first = false) {
    attempt current = {entry, arguments, cm_open_scope(), false};
    cm_device.has_collected = !first;
    SEXP out = R_ExecWithCleanup(run_attempt, &current, end_attempt, &current);
    if (!current.failed) {
      return out;
    }
    const cm_failure failure = *cm_last_failure();
    // A library's failure may be the first sign of a fault of the device, which is the real cause.
    if (cm_device.backend == NULL || cm_backend_in_order()->synchronize() != CM_OK ||
        failure.status != CM_OUT_OF_MEMORY) {
      return NULL;
    }
    const bool freed = cm_make_room(cm_run_collector) || cm_settle_expressions();
    // Giving idle memory back may have made room, so there is always a second attempt.
    if (!freed && !first) {
      cm_fail(failure.status, "%s", failure.message);
      return NULL;
    }
  }
}

SEXP cm_guard(SEXP (*entry)(const void *arguments), const void *arguments) {
  SEXP out = cm_run_entry(entry, arguments);
  if (out == NULL) {
    cm_raise();
  }
  return out;
}
