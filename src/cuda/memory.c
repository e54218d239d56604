// Slabs for the heap of runtime/heap.h, and workspaces from it.
#include "runtime/memory.h"

#include "cuda/context.h"
#include "runtime/heap.h"

// What the libraries may need, to load their kernels and for their workspaces.
#define LIBRARY_RESERVE (1024.0 * 1024 * 1024)

cm_status cm_cuda_allocate_slab(size_t bytes, void **data) {
  return cm_cuda_check(cudaMalloc(data, bytes), "allocating memory");
}

// Finalizers also run in forked children, which must leave CUDA alone.
void cm_cuda_release_slab(void *data) {
  if (!cm_cuda_is_lost()) {
    cudaStreamSynchronize(cm_cuda.stream);
    cudaFree(data);
  }
}

cm_status cm_cuda_copy(void *to, const void *from, size_t bytes) {
  return cm_cuda_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, cm_cuda.stream),
                       "copying data");
}

static cm_status measure_unused(double *bytes) {
  size_t unused = 0, total = 0;
  CM_TRY(cm_cuda_check(cudaMemGetInfo(&unused, &total), "measuring the free memory"));
  *bytes = (double)unused;
  return CM_OK;
}

cm_status cm_cuda_available(double *bytes) {
  double idle = 0;
  CM_TRY(measure_unused(&idle));
  idle += cm_vacant_bytes();
  *bytes = fmax(idle - LIBRARY_RESERVE, idle / 2);
  return CM_OK;
}

cm_status cm_cuda_allocate(size_t bytes, void **data) {
  *data = NULL;
  CM_TRY(cm_may_allocate());
  return cm_take_block(bytes, data);
}

void cm_cuda_release(void *data) { cm_release_block(data); }

cm_status cm_cuda_library_failed(const char *library, const char *status, bool lacks_memory) {
  double unused = 0;
  cudaGetLastError();
  CM_TRY(measure_unused(&unused));
  if (lacks_memory || unused < LIBRARY_RESERVE) {
    return cm_fail(CM_OUT_OF_MEMORY, "the device ran out of memory while running %s (%s)", library,
                   status);
  }
  return cm_fail(CM_DEVICE_ERROR, "%s failed: %s", library, status);
}
