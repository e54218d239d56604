// When an algorithm hands over: to a more robust one, or to base R.
#ifndef CM_FALLBACK_H
#define CM_FALLBACK_H

#include "runtime/scope.h"
#include "runtime/status.h"

// The libraries' answers vary for input that is not finite, so it is left to base R.
static inline cm_status cm_decline_unless(bool finite) {
  return finite ? CM_OK : cm_fail(CM_DECLINED, "the matrix has missing or infinite values");
}

// Whether a fast method, tried in `scope`, has found the input beyond it. If so this closes the
// scope, and the caller goes on to a robust method.
bool cm_must_fall_back(cm_scope scope, cm_status status);

#endif
