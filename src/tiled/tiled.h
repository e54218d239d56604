// Operations from host matrices to a host matrix, in tiles that fit the device's free memory. The
// callers have checked that the shapes conform.
#ifndef CM_TILED_H
#define CM_TILED_H

#include "tiled/pipeline.h"

cm_status cm_tiled_add(const cm_host_job *job);
// Of the first matrix.
cm_status cm_tiled_transpose(const cm_host_job *job);
// A matrix times its own transpose is symmetric to the last bit.
cm_status cm_tiled_product(const cm_host_job *job, bool trans_a, bool trans_b);

#endif
