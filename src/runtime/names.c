#include "runtime/names.h"

#include <string.h>

#include "runtime/status.h"

int cm_find_name(const char *name, const char *const *names, int count) {
  for (int k = 0; k < count; k++) {
    if (strcmp(names[k], name) == 0) {
      return k;
    }
  }
  cm_fail(CM_INVALID, "the engine does not know '%s'", name);
  return -1;
}
