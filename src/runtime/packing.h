// Blocks of host matrices, and how their elements are laid out for the device.
#ifndef CM_PACKING_H
#define CM_PACKING_H

#include "math/element.h"

// A block whose columns start `host_stride` elements apart on the host, and have no gaps at `data`.
// With no `data` nothing moves, and the pages of a gapless block are mapped for a later download.
typedef struct {
  void *host, *data;
  cm_type host_type, type;
  int64_t rows, cols, host_stride;
  bool to_host;
} cm_transfer;

// Moves `count` of the block's elements, from number `first`, to or from host memory at `packed`,
// which has the device's type and layout. Any thread may call it.
void cm_move_packed(const cm_transfer *job, int64_t first, int64_t count, void *packed);

#endif
