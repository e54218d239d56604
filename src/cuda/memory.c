// Device memory. It comes from a stream-ordered pool, with spare small blocks kept in front of it
// because a call to the pool costs as much as a small kernel. With one stream, a block may be used
// again as soon as it is released.
#include "core/memory.h"

#include <stdlib.h>

#include "cuda/context.h"

#define SMALLEST_BLOCK ((size_t)256)
#define SIZE_CLASSES 9 // doubling, so up to 64 KiB
#define MOST_SPARE_BYTES ((size_t)256 << 20)
#define MOST_SPARES 32768
// What the libraries may need, to load their kernels and for their workspaces.
#define LIBRARY_RESERVE (1024.0 * 1024 * 1024)

static cudaMemPool_t pool;
static void *spares[SIZE_CLASSES][MOST_SPARES];
static int spare_counts[SIZE_CLASSES];
static size_t spare_bytes;
// Rounded and reused blocks would hide overruns and stale pointers from compute-sanitizer.
static bool exact_blocks;

cm_status cm_cuda_open_memory(void) {
  const struct cudaMemPoolProps properties = {
      .allocType = cudaMemAllocationTypePinned,
      .location = {cudaMemLocationTypeDevice, cm_cuda.device}};
  // By default the pool gives its memory back at every wait, and must then map it again.
  uint64_t keep = UINT64_MAX;
  exact_blocks = getenv("CUDAMATRIX_TEST_EXACT_BLOCKS") != NULL;
  CM_TRY(cm_cuda_check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool"));
  return cm_cuda_check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep),
                       "creating a memory pool");
}

static void give_back_idle_memory(void) {
  cudaGetLastError();
  for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
    while (spare_counts[size_class] > 0) {
      cm_cuda_release(spares[size_class][--spare_counts[size_class]]);
    }
  }
  spare_bytes = 0;
  cudaStreamSynchronize(cm_cuda.stream);
  cudaMemPoolTrimTo(pool, 0);
}

void cm_cuda_close_memory(void) {
  if (pool != NULL) {
    give_back_idle_memory();
    cudaMemPoolDestroy(pool);
    pool = NULL;
  }
}

cm_status cm_cuda_library_out_of_memory(const char *doing) {
  give_back_idle_memory();
  return cm_fail(CM_OUT_OF_MEMORY, "the device ran out of memory while %s", doing);
}

cm_status cm_cuda_available(double *bytes) {
  const char *doing = "measuring the free memory";
  size_t unused = 0, total = 0;
  uint64_t reserved = 0, used = 0;
  CM_TRY(cm_cuda_check(cudaMemGetInfo(&unused, &total), doing));
  CM_TRY(cm_cuda_check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved),
                       doing));
  CM_TRY(cm_cuda_check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used), doing));
  const double idle = (double)unused + (double)reserved - (double)used;
  *bytes = fmax(idle - LIBRARY_RESERVE, idle / 2);
  return CM_OK;
}

cm_status cm_cuda_allocate(size_t bytes, void **data) {
  *data = NULL;
  CM_TRY(cm_may_allocate());
  cudaError_t error = cudaMallocFromPoolAsync(data, bytes, pool, cm_cuda.stream);
  if (error == cudaErrorMemoryAllocation) {
    give_back_idle_memory();
    error = cudaMallocFromPoolAsync(data, bytes, pool, cm_cuda.stream);
  }
  if (error != cudaSuccess) {
    *data = NULL;
  }
  return cm_cuda_check(error, "allocating memory");
}

// Finalizers also run in forked children, which must leave CUDA alone.
void cm_cuda_release(void *data) {
  if (data != NULL && !cm_cuda_is_lost()) {
    cudaFreeAsync(data, cm_cuda.stream);
  }
}

// SIZE_CLASSES for a block that is too large to keep.
static int size_class_of(size_t bytes) {
  int size_class = exact_blocks ? SIZE_CLASSES : 0;
  while (size_class < SIZE_CLASSES && SMALLEST_BLOCK << size_class < bytes) {
    size_class++;
  }
  return size_class;
}

cm_status cm_cuda_allocate_array(size_t bytes, void **data) {
  const int size_class = size_class_of(bytes);
  if (size_class == SIZE_CLASSES) {
    return cm_cuda_allocate(bytes, data);
  }
  if (spare_counts[size_class] == 0) {
    return cm_cuda_allocate(SMALLEST_BLOCK << size_class, data);
  }
  *data = spares[size_class][--spare_counts[size_class]];
  spare_bytes -= SMALLEST_BLOCK << size_class;
  return CM_OK;
}

void cm_cuda_release_array(void *data, size_t bytes) {
  const int size_class = size_class_of(bytes);
  if (size_class == SIZE_CLASSES || spare_counts[size_class] == MOST_SPARES ||
      spare_bytes >= MOST_SPARE_BYTES) {
    cm_cuda_release(data);
    return;
  }
  spares[size_class][spare_counts[size_class]++] = data;
  spare_bytes += SMALLEST_BLOCK << size_class;
}
