#include "dense/fallback.h"

#include "runtime/device.h"

bool cm_must_fall_back(cm_scope scope, cm_status status) {
  if (status != CM_INVALID && status != CM_DECLINED) {
    return false;
  }
  cm_close_scope(scope);
  cm_device.counters.fallbacks += 1;
  return true;
}
