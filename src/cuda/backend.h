// The CUDA back end, as the layers above see it: without CUDA's headers.
#ifndef CM_CUDA_BACKEND_H
#define CM_CUDA_BACKEND_H

#include "runtime/backend.h"

extern const cm_backend cm_cuda_backend;

#endif
