// cuSOLVER, through its 64-bit interface.
#include <cusolverDn.h>
#include <stdlib.h>

#include "cuda/context.h"

// Before CUDA 13.4 Update 1, pivoting overflows a 32-bit offset in larger matrices.
#define LARGEST_LU 46340

static cusolverDnHandle_t handle;
static cusolverDnParams_t defaults;

static cm_status check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) {
    return CM_OK;
  }
  if (status == CUSOLVER_STATUS_ALLOC_FAILED || status == CUSOLVER_STATUS_NOT_INITIALIZED) {
    return cm_cuda_library_out_of_memory("running cuSOLVER");
  }
  return cm_fail(CM_DEVICE_ERROR, "cuSOLVER failed with status %d", (int)status);
}

static cm_status start(void) {
  if (handle == NULL) {
    CM_TRY(check(cusolverDnCreate(&handle)));
    CM_TRY(check(cusolverDnSetStream(handle, cm_cuda.stream)));
  }
  return defaults != NULL ? CM_OK : check(cusolverDnCreateParams(&defaults));
}

static cudaDataType data_type(cm_type type) { return type == CM_DOUBLE ? CUDA_R_64F : CUDA_R_32F; }

typedef struct {
  size_t device_bytes, host_bytes;
  void *device, *host, *info, *pivots;
} workspace;

static cm_status acquire(workspace *w) {
  w->host = malloc(w->host_bytes + 1);
  if (w->host == NULL) {
    return cm_fail(CM_OUT_OF_MEMORY, "cannot allocate host memory for cuSOLVER");
  }
  CM_TRY(cm_cuda_allocate(w->device_bytes + 1, &w->device));
  return cm_cuda_allocate(sizeof(int), &w->info);
}

// Reads `info`, which also waits until the host workspace is idle, and frees everything.
static cm_status conclude(cm_status status, workspace *w, int *info) {
  if (status == CM_OK) {
    status = cm_cuda_download(info, w->info, sizeof *info, 1);
  } else {
    cudaStreamSynchronize(cm_cuda.stream);
  }
  cm_cuda_release(w->device);
  cm_cuda_release(w->info);
  cm_cuda_release(w->pivots);
  free(w->host);
  if (status == CM_OK && *info < 0) {
    return cm_fail(CM_DEVICE_ERROR, "cuSOLVER rejected its argument %d", -*info);
  }
  return status;
}

static cm_status run_lu(cudaDataType type, cm_block a, int64_t *host_pivots, workspace *w) {
  const int64_t n = a.rows;
  const size_t pivot_bytes = (size_t)n * sizeof *host_pivots;
  CM_TRY(start());
  CM_TRY(check(cusolverDnXgetrf_bufferSize(handle, defaults, n, n, type, a.data, n, type,
                                           &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  CM_TRY(cm_cuda_allocate(pivot_bytes, &w->pivots));
  CM_TRY(check(cusolverDnXgetrf(handle, defaults, n, n, type, a.data, n, w->pivots, type, w->device,
                                w->device_bytes, w->host, w->host_bytes, w->info)));
  return cm_cuda_download(host_pivots, w->pivots, pivot_bytes, 1);
}

cm_status cm_cuda_lu(cm_type type, cm_block a, int64_t *host_pivots, int *host_info) {
  if (a.rows > LARGEST_LU) {
    return cm_fail(CM_INVALID, "cuSOLVER's LU factorization is not reliable beyond %d rows",
                   LARGEST_LU);
  }
  workspace w = {0};
  return conclude(run_lu(data_type(type), a, host_pivots, &w), &w, host_info);
}

static cm_status run_cholesky(cudaDataType type, cm_block a, workspace *w) {
  const int64_t n = a.rows;
  const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  CM_TRY(start());
  CM_TRY(check(cusolverDnXpotrf_bufferSize(handle, defaults, lower, n, type, a.data, n, type,
                                           &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  return check(cusolverDnXpotrf(handle, defaults, lower, n, type, a.data, n, type, w->device,
                                w->device_bytes, w->host, w->host_bytes, w->info));
}

cm_status cm_cuda_cholesky(cm_type type, cm_block a, int *host_info) {
  workspace w = {0};
  return conclude(run_cholesky(data_type(type), a, &w), &w, host_info);
}

void cm_cuda_close_solver(void) {
  if (defaults != NULL) {
    cusolverDnDestroyParams(defaults);
    defaults = NULL;
  }
  if (handle != NULL) {
    cusolverDnDestroy(handle);
    handle = NULL;
  }
}
