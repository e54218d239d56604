// The sentinel is an object that nothing refers to, so its finalizer tells us of a collection. R
// runs the newest finalizers first: the garbage made since the sentinel is gone by then, and older
// garbage follows.
#include "r/collector.h"

#include "graph/reclaim.h"
#include "r/guard.h"

static SEXP sentinel; // a null pointer from its finalizer until the next call

void cm_note_finalized(void) {
  if (sentinel == NULL) {
    cm_give_back_idle_memory();
  }
}

static void finalize_sentinel(SEXP pointer) {
  (void)pointer;
  sentinel = NULL;
  cm_note_finalized();
}

void cm_watch_collector(void) {
  if (sentinel == NULL) {
    SEXP fresh = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, R_NilValue));
    R_RegisterCFinalizer(fresh, finalize_sentinel);
    sentinel = fresh;
    UNPROTECT(1);
  }
}

// The sentinel survives our own collections, whose memory is about to be used again.
void cm_run_collector(bool full) {
  cm_watch_collector();
  PROTECT(sentinel);
  cm_call_back("collect_garbage", Rf_ScalarLogical(full));
  UNPROTECT(1);
}
