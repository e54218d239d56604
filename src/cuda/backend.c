// Devices and errors.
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

bool cm_cuda_is_forked(void) { return owner != 0 && owner != getpid(); }

static cm_status check_usable(void) {
  if (!cm_cuda_is_forked()) {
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
  cm_cuda_release(staging_buffer);
  staging_buffer = NULL;
  if (cm_cuda.stream != NULL) {
    cm_cuda_close_memory();
    cm_cuda_close_solver();
    cm_cuda_close_sparse();
    cm_cuda_close_blas();
    cm_cuda_close_transfers();
    cudaStreamDestroy(cm_cuda.stream);
    cm_cuda.stream = NULL;
  }
}

static cm_status start(int device, size_t *capacity) {
  const char *doing = "starting the GPU";
  size_t unused = 0;
  cm_cuda.device = device;
  CM_TRY(cm_cuda_check(cudaSetDevice(device), doing));
  CM_TRY(cm_cuda_check(cudaMemGetInfo(&unused, capacity), doing));
  CM_TRY(cm_cuda_check(
      cudaDeviceGetAttribute(&cm_cuda.multiprocessors, cudaDevAttrMultiProcessorCount, device),
      doing));
  CM_TRY(cm_cuda_check_kernels());
  CM_TRY(cm_cuda_check(cudaStreamCreateWithFlags(&cm_cuda.stream, cudaStreamNonBlocking), doing));
  CM_TRY(cm_cuda_open_memory());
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
    .allocate = cm_cuda_allocate_array,
    .release = cm_cuda_release_array,
    .upload = cm_cuda_upload,
    .download = cm_cuda_download,
    .store = cm_cuda_store,
    .reduce = cm_cuda_reduce,
    .scan = cm_cuda_scan,
    .sort = cm_cuda_sort,
    .which = cm_cuda_which,
    .sample = cm_cuda_sample,
    .distances = cm_cuda_distances,
    .transpose = cm_cuda_transpose,
    .reflect = cm_cuda_reflect,
    .blas = cm_cuda_blas,
    .lu = cm_cuda_lu,
    .cholesky = cm_cuda_cholesky,
    .qr = cm_cuda_qr,
    .svd = cm_cuda_svd,
    .symmetric_eigen = cm_cuda_symmetric_eigen,
    .general_eigen = cm_cuda_general_eigen,
    .search = cm_cuda_search,
    .sparse_multiply = cm_cuda_sparse_multiply,
    .sparse_product = cm_cuda_sparse_product,
    .incomplete_lu = cm_cuda_incomplete_lu,
    .solve_triangle = cm_cuda_solve_triangle,
    .drop_plan = cm_cuda_drop_plan,
    .banded_multiply = cm_cuda_banded_multiply,
    .tridiagonal = cm_cuda_tridiagonal,
    .steps = cm_cuda_steps,
};
