// Devices and errors.
#include "cuda/backend.h"

#include <pthread.h>
#include <stdio.h>

#include "cuda/compiled.h"
#include "cuda/context.h"

cm_cuda_context cm_cuda;

static bool forked; // from a process that had started CUDA
static cudaError_t fault;

static void note_fork(void) { forked = true; }

bool cm_cuda_is_lost(void) { return fault != cudaSuccess || forked; }

static cm_status check_usable(void) {
  if (fault != cudaSuccess) {
    return cm_fail(CM_DEVICE_ERROR,
                   "the GPU has failed (%s), and CUDA cannot recover: R must be restarted",
                   cudaGetErrorString(fault));
  }
  if (forked) {
    return cm_fail(CM_DEVICE_ERROR,
                   "this process is a fork (as made by mclapply) of one that had already started "
                   "CUDA, and cannot use the GPU. Use parallel::makeCluster() instead, or fork "
                   "before the first use of the GPU");
  }
  return CM_OK;
}

// Most CUDA errors go away once read. One that comes back is a fault that lasts until the process
// ends.
static void look_for_fault(void) {
  cudaGetLastError();
  if (cm_cuda.stream != NULL && cudaStreamSynchronize(cm_cuda.stream) != cudaSuccess) {
    cudaGetLastError();
    fault = cudaStreamSynchronize(cm_cuda.stream);
  }
}

cm_status cm_cuda_check(cudaError_t error, const char *doing) {
  if (error == cudaSuccess) {
    return CM_OK;
  }
  look_for_fault();
  CM_TRY(check_usable());
  return cm_fail(error == cudaErrorMemoryAllocation ? CM_OUT_OF_MEMORY : CM_DEVICE_ERROR,
                 "CUDA failed while %s: %s", doing, cudaGetErrorString(error));
}

cm_status cm_cuda_synchronize(void) {
  return cm_cuda_check(cudaStreamSynchronize(cm_cuda.stream), "waiting for the device");
}

static void *stream(void) { return cm_cuda.stream; }

static void *mailbox(void) { return cm_cuda.mailbox; }

void cm_cuda_destroy_stream(cudaStream_t *doomed) {
  if (*doomed != NULL) {
    cudaStreamDestroy(*doomed);
    *doomed = NULL;
  }
}

static cm_status count_devices(int *count) {
  *count = 0;
  CM_TRY(check_usable());
  CM_TRY(cm_cuda_check(cudaGetDeviceCount(count), "looking for a GPU"));
  static bool watching;
  watching = watching || pthread_atfork(NULL, NULL, note_fork) == 0;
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
  for (size_t k = 0; k < sizeof card.uuid.bytes; k++) {
    snprintf(info->uuid + 2 * k, 3, "%02x", (unsigned char)card.uuid.bytes[k]);
  }
  memcpy(info->block_limits, card.maxThreadsDim, sizeof info->block_limits);
  memcpy(info->grid_limits, card.maxGridSize, sizeof info->grid_limits);
  return cm_cuda_check(cudaDeviceGetAttribute(&info->clock_khz, cudaDevAttrClockRate, device),
                       "querying a GPU");
}

static void close_device(void) {
  if (cm_cuda.stream != NULL) {
    cm_cuda_close_solver();
    cm_cuda_close_sparse();
    cm_cuda_close_blas();
    cm_cuda_close_transfers();
    cm_cuda_drop_compiled();
    cudaFreeHost(cm_cuda.mailbox);
    cudaFree(cm_cuda.tickets);
    cm_cuda.mailbox = cm_cuda.tickets = NULL;
    cm_cuda_destroy_stream(&cm_cuda.stream);
  }
}

static cm_status read_attribute(int *out, enum cudaDeviceAttr attribute) {
  return cm_cuda_check(cudaDeviceGetAttribute(out, attribute, cm_cuda.device), "querying a GPU");
}

static cm_status start(int device, size_t *capacity) {
  const char *doing = "starting the GPU";
  size_t unused = 0;
  cm_cuda.device = device;
  CM_TRY(cm_cuda_check(cudaSetDevice(device), doing));
  CM_TRY(cm_cuda_check(cudaMemGetInfo(&unused, capacity), doing));
  int major = 0, minor = 0;
  CM_TRY(read_attribute(&cm_cuda.multiprocessors, cudaDevAttrMultiProcessorCount));
  CM_TRY(read_attribute(&major, cudaDevAttrComputeCapabilityMajor));
  CM_TRY(read_attribute(&minor, cudaDevAttrComputeCapabilityMinor));
  cm_cuda.capability = 10 * major + minor;
  CM_TRY(cm_cuda_check_kernels());
  CM_TRY(cm_cuda_check(cudaStreamCreateWithFlags(&cm_cuda.stream, cudaStreamNonBlocking), doing));
  const size_t ticket_bytes = CM_TICKET_COUNT * sizeof *cm_cuda.tickets;
  CM_TRY(cm_cuda_check(cudaMallocHost(&cm_cuda.mailbox, CM_MAILBOX_BYTES), doing));
  CM_TRY(cm_cuda_check(cudaMalloc((void **)&cm_cuda.tickets, ticket_bytes), doing));
  CM_TRY(cm_cuda_check(cudaMemsetAsync(cm_cuda.tickets, 0, ticket_bytes, cm_cuda.stream), doing));
  return cm_cuda_open_transfers();
}

static cm_status open_device(int device, size_t *capacity) {
  int count = 0;
  CM_TRY(count_devices(&count));
  const cm_status status = start(device, capacity);
  if (status != CM_OK) {
    close_device();
  }
  return status;
}

const cm_backend cm_cuda_backend = {
    .name = "cuda",
    .count_devices = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .check_usable = check_usable,
    .synchronize = cm_cuda_synchronize,
    .mailbox = mailbox,
    .stream = stream,
    .allocate = cm_cuda_allocate_slab,
    .release = cm_cuda_release_slab,
    .copy = cm_cuda_copy,
    .available = cm_cuda_available,
    .transfer = cm_cuda_transfer,
    .mark = cm_cuda_mark,
    .store = cm_cuda_store,
    .finish_compiling = cm_cuda_finish_compiling,
    .move = cm_cuda_move,
    .reduce = cm_cuda_reduce,
    .scan = cm_cuda_scan,
    .sort = cm_cuda_sort,
    .select = cm_cuda_select,
    .filter = cm_cuda_filter,
    .drop_repeats = cm_cuda_drop_repeats,
    .group_sums = cm_cuda_group_sums,
    .sample = cm_cuda_sample,
    .distances = cm_cuda_distances,
    .transpose = cm_cuda_transpose,
    .symmetrize = cm_cuda_symmetrize,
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
