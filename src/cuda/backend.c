// Devices, memory and errors.
#include "cuda/backend.h"

#include <stdio.h>
#include <unistd.h>

#include "cuda/context.h"

cm_cuda_context cm_cuda;

static pid_t owner; // the process that started CUDA, or 0
static void *staging_buffer;

cm_status cm_cuda_check(cudaError_t error, const char *doing) {
  if (error == cudaSuccess) {
    return CM_OK;
  }
  cudaGetLastError();
  return cm_fail(error == cudaErrorMemoryAllocation ? CM_OUT_OF_MEMORY : CM_DEVICE_ERROR,
                 "CUDA failed while %s: %s", doing, cudaGetErrorString(error));
}

static cm_status check_usable(void) {
  if (owner == 0 || owner == getpid()) {
    return CM_OK;
  }
  return cm_fail(CM_DEVICE_ERROR,
                 "this process is a fork (as made by mclapply) of one that had already started "
                 "CUDA, and cannot use the GPU. Use parallel::makeCluster() instead, or fork "
                 "before the first use of the GPU");
}

static cm_status synchronize(void) {
  return cm_cuda_check(cudaStreamSynchronize(cm_cuda.stream), "waiting for the device");
}

static void trim_pool(void) {
  cudaGetLastError();
  cudaStreamSynchronize(cm_cuda.stream);
  cudaMemPoolTrimTo(cm_cuda.pool, 0);
}

cm_status cm_cuda_library_out_of_memory(const char *doing) {
  trim_pool();
  return cm_fail(CM_OUT_OF_MEMORY, "the device ran out of memory while %s", doing);
}

cm_status cm_cuda_allocate(size_t bytes, void **data) {
  cudaError_t error = cudaMallocFromPoolAsync(data, bytes, cm_cuda.pool, cm_cuda.stream);
  if (error == cudaErrorMemoryAllocation) {
    trim_pool();
    error = cudaMallocFromPoolAsync(data, bytes, cm_cuda.pool, cm_cuda.stream);
  }
  if (error != cudaSuccess) {
    *data = NULL;
  }
  return cm_cuda_check(error, "allocating memory");
}

// Finalizers also run in forked children, which must leave CUDA alone.
void cm_cuda_release(void *data) {
  if (data != NULL && owner == getpid()) {
    cudaFreeAsync(data, cm_cuda.stream);
  }
}

static cm_status count_devices(int *count) {
  *count = 0;
  CM_TRY(check_usable());
  CM_TRY(cm_cuda_check(cudaGetDeviceCount(count), "looking for a GPU"));
  owner = getpid();
  return CM_OK;
}

static cm_status describe(int device, cm_device_info *info) {
  struct cudaDeviceProp card;
  CM_TRY(cm_cuda_check(cudaGetDeviceProperties(&card, device), "querying a GPU"));
  *info = (cm_device_info){.memory = (double)card.totalGlobalMem,
                           .major = card.major,
                           .minor = card.minor,
                           .multiprocessors = card.multiProcessorCount,
                           .warp_size = card.warpSize,
                           .shared_memory = (int)card.sharedMemPerBlock,
                           .block_threads = card.maxThreadsPerBlock};
  snprintf(info->name, sizeof info->name, "%s", card.name);
  memcpy(info->block_limits, card.maxThreadsDim, sizeof info->block_limits);
  memcpy(info->grid_limits, card.maxGridSize, sizeof info->grid_limits);
  return cm_cuda_check(cudaDeviceGetAttribute(&info->clock_khz, cudaDevAttrClockRate, device),
                       "querying a GPU");
}

static void close_device(void) {
  if (owner != getpid()) {
    return;
  }
  cm_cuda_release(staging_buffer);
  staging_buffer = NULL;
  if (cm_cuda.stream != NULL) {
    cudaStreamSynchronize(cm_cuda.stream);
    cm_cuda_close_solver();
    cm_cuda_close_blas();
    cm_cuda_close_transfers();
    cudaStreamDestroy(cm_cuda.stream);
  }
  if (cm_cuda.pool != NULL) {
    cudaMemPoolDestroy(cm_cuda.pool);
  }
  cm_cuda = (cm_cuda_context){0};
}

static cm_status start(int device, size_t *capacity) {
  const char *doing = "starting the GPU";
  const struct cudaMemPoolProps pool = {.allocType = cudaMemAllocationTypePinned,
                                        .location = {cudaMemLocationTypeDevice, device}};
  // By default the pool gives its memory back at every wait, and must then map it again.
  uint64_t keep = UINT64_MAX;
  size_t unused = 0;
  cm_cuda.device = device;
  CM_TRY(cm_cuda_check(cudaSetDevice(device), doing));
  CM_TRY(cm_cuda_check(cudaMemGetInfo(&unused, capacity), doing));
  CM_TRY(cm_cuda_check_kernels());
  CM_TRY(cm_cuda_check(cudaStreamCreateWithFlags(&cm_cuda.stream, cudaStreamNonBlocking), doing));
  CM_TRY(cm_cuda_check(cudaMemPoolCreate(&cm_cuda.pool, &pool), "creating a memory pool"));
  CM_TRY(cm_cuda_check(
      cudaMemPoolSetAttribute(cm_cuda.pool, cudaMemPoolAttrReleaseThreshold, &keep), doing));
  return cm_cuda_allocate(CM_STAGING_BYTES, &staging_buffer);
}

static cm_status open_device(int device, size_t *capacity, void **staging) {
  int count = 0;
  CM_TRY(count_devices(&count));
  const cm_status status = start(device, capacity);
  if (status != CM_OK) {
    close_device();
  }
  *staging = staging_buffer;
  return status;
}

const cm_backend cm_cuda_backend = {
    .name = "cuda",
    .count_devices = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .check_usable = check_usable,
    .synchronize = synchronize,
    .allocate = cm_cuda_allocate,
    .release = cm_cuda_release,
    .upload = cm_cuda_upload,
    .download = cm_cuda_download,
    .store = cm_cuda_store,
    .reduce = cm_cuda_reduce,
    .scan = cm_cuda_scan,
    .sort = cm_cuda_sort,
    .which = cm_cuda_which,
    .transpose = cm_cuda_transpose,
    .reflect = cm_cuda_reflect,
    .blas = cm_cuda_blas,
    .lu = cm_cuda_lu,
    .cholesky = cm_cuda_cholesky,
};
