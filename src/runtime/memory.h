// Counts the bytes of arrays, and enforces the limit on them.
#ifndef CM_MEMORY_H
#define CM_MEMORY_H

#include "runtime/device.h"

// `bytes` is a double so that an absurd request is reported and cannot wrap around.
cm_status cm_allocate(double bytes, void **data);
void cm_deallocate(void *data, double bytes);
// The most bytes that arrays may take.
double cm_memory_limit(void);
// The bytes that arrays can still take, or `wanted` if that is less. A call's first attempt fails
// instead if garbage may be in the way, so that it is collected.
cm_status cm_find_room(double wanted, double *room);

// The size of the last array that was given memory.
double cm_latest_request(void);
// The live bytes at which the last refused request would have fitted: 0 if that is not known, and
// negative if a test refused it. Asking forgets the refusal.
double cm_claim_refusal(void);

// Call before any allocation, on the host or the device. Tests make it fail.
cm_status cm_may_allocate(void);
// Lets `granted` more allocations through, and refuses `refused` after them. Returns whether the
// last such ration was used up.
bool cm_ration_allocations(double granted, double refused);

#endif
