// Counts device bytes, enforces the limit, and decides when the host's collector should run.
#ifndef CM_MEMORY_H
#define CM_MEMORY_H

#include "core/device.h"

// `bytes` is a double so that an absurd request is reported and cannot wrap around.
cm_status cm_allocate(double bytes, void **data);
void cm_deallocate(void *data, double bytes);
// The bytes that arrays can still take, or `wanted` if that is less. A call's first attempt fails
// instead if garbage may be in the way, so that it is collected.
cm_status cm_find_room(double wanted, double *room);

// Call before any allocation, on the host or the device. Tests make it fail.
cm_status cm_may_allocate(void);
// Lets `granted` more allocations through, and refuses `refused` after them. Returns whether the
// last such ration was used up.
bool cm_ration_allocations(double granted, double refused);

// Runs the host's collector, and so releases the arrays that nothing refers to.
typedef void (*cm_collector)(bool full);

void cm_collect_if_due(cm_collector collect);
// After CM_OUT_OF_MEMORY: collects, ever harder, until the refused request would fit.
// Returns whether anything was freed.
bool cm_collect_for_refused(cm_collector collect);

#endif
