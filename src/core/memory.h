// Counts device bytes, enforces the limit, and decides when the host's collector should run.
#ifndef CM_MEMORY_H
#define CM_MEMORY_H

#include "core/device.h"

// `bytes` is a double so that an absurd request is reported and cannot wrap around.
cm_status cm_allocate(double bytes, void **data);
void cm_deallocate(void *data, double bytes);

// Runs the host's collector, and so releases the arrays that nothing refers to.
typedef void (*cm_collector)(bool full);

void cm_collect_if_due(cm_collector collect);
// After CM_OUT_OF_MEMORY: collects, ever harder, until the refused request would fit.
// Returns whether anything was freed.
bool cm_collect_for_refused(cm_collector collect);

#endif
