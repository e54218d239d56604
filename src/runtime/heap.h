// Device memory for arrays and workspaces, cut from slabs that the back end provides. All work is
// in one stream, so a block may be used again as soon as it is released.
#ifndef CM_HEAP_H
#define CM_HEAP_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/status.h"

// For a positive size. Blocks start at multiples of 256 bytes within their slab.
cm_status cm_take_block(size_t bytes, void **data);
// Ignores NULL.
void cm_release_block(void *data);

// A new slab takes as long as a pass over it. So while a loop asks for large blocks of one size,
// this gets the next one ready. Call it when the host would otherwise only wait for the device.
void cm_grow_heap_ahead(void);

// The bytes of the slabs that are in no block.
double cm_vacant_bytes(void);
// Gives empty slabs back until counter bytes_held is at most `most`, or none is left.
void cm_trim_heap(double most);
// Empty slabs are given back before a new one would take bytes_held above this.
void cm_set_heap_ceiling(double bytes);

// While the sparsely used slabs are closed, no block is cut from them, and one that empties is
// given back. So moving every stranded block to a new one packs the heap.
void cm_close_sparse_slabs(void);
bool cm_is_stranded(const void *data);
void cm_reopen_slabs(void);

#endif
