// cuSOLVER, through its 64-bit interface.
#include <cusolverDn.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/context.h"

// Before CUDA 13.4 Update 1, LU's pivoting overflows a 32-bit offset in larger matrices. The other
// routines are held to the same size.
#define MOST_ELEMENTS INT32_MAX
// The limit of syevd and gesvdp before CUDA 13.
#define LARGEST_EIGENPROBLEM (CUSOLVER_VER_MAJOR < 12 ? 32768 : 46340)

static cusolverDnHandle_t handle;
static cusolverDnParams_t defaults;

static cm_status check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) {
    return CM_OK;
  }
  char text[32];
  snprintf(text, sizeof text, "status %d", (int)status);
  const bool lacks_memory =
      status == CUSOLVER_STATUS_ALLOC_FAILED || status == CUSOLVER_STATUS_NOT_INITIALIZED;
  return cm_cuda_library_failed("cuSOLVER", text, lacks_memory);
}

static cm_status start(void) {
  if (handle == NULL) {
    cusolverDnHandle_t created = NULL;
    const cusolverStatus_t status = cusolverDnCreate(&created);
    // This is how it reports a lack of memory (JuliaGPU/CUDA.jl#1691).
    CM_TRY(check(status == CUSOLVER_STATUS_INTERNAL_ERROR ? CUSOLVER_STATUS_ALLOC_FAILED : status));
    handle = created;
    CM_TRY(check(cusolverDnSetStream(handle, cm_cuda.stream)));
  }
  return defaults != NULL ? CM_OK : check(cusolverDnCreateParams(&defaults));
}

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
  CM_TRY(cm_cuda_allocate(sizeof(int), &w->info));
  return cm_cuda_check(cudaMemsetAsync(w->info, 0, sizeof(int), cm_cuda.stream),
                       "running cuSOLVER");
}

// Reads `info`, which also waits until the host workspace is idle, and frees everything.
static cm_status conclude(cm_status status, workspace *w, int *info) {
  if (status == CM_OK) {
    status = cm_cuda_download(info, w->info, sizeof *info);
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

static cm_status check_size(cm_block a, int64_t most_elements, const char *routine) {
  return a.rows * a.cols <= most_elements
             ? CM_OK
             : cm_fail(CM_INVALID,
                       "cuSOLVER's %s is not reliable beyond %.0f elements, and the matrix is "
                       "%.0f x %.0f",
                       routine, (double)most_elements, (double)a.rows, (double)a.cols);
}

static cm_status run_lu(cudaDataType type, cm_block a, int64_t *host_pivots, workspace *w) {
  const int64_t m = a.rows, n = a.cols;
  const size_t pivot_bytes = (size_t)(m < n ? m : n) * sizeof *host_pivots;
  CM_TRY(check_size(a, MOST_ELEMENTS, "LU factorization"));
  CM_TRY(start());
  CM_TRY(check(cusolverDnXgetrf_bufferSize(handle, defaults, m, n, type, a.data, m, type,
                                           &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  CM_TRY(cm_cuda_allocate(pivot_bytes, &w->pivots));
  CM_TRY(check(cusolverDnXgetrf(handle, defaults, m, n, type, a.data, m, w->pivots, type, w->device,
                                w->device_bytes, w->host, w->host_bytes, w->info)));
  return cm_cuda_download(host_pivots, w->pivots, pivot_bytes);
}

cm_status cm_cuda_lu(cm_type type, cm_block a, int64_t *host_pivots, int *host_info) {
  workspace w = {0};
  return conclude(run_lu(cm_cuda_data_type(type), a, host_pivots, &w), &w, host_info);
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
  return conclude(run_cholesky(cm_cuda_data_type(type), a, &w), &w, host_info);
}

static cm_status run_qr(cudaDataType type, cm_block a, void *tau, workspace *w) {
  const int64_t m = a.rows, n = a.cols;
  CM_TRY(check_size(a, MOST_ELEMENTS, "QR factorization"));
  CM_TRY(start());
  CM_TRY(check(cusolverDnXgeqrf_bufferSize(handle, defaults, m, n, type, a.data, m, type, tau, type,
                                           &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  return check(cusolverDnXgeqrf(handle, defaults, m, n, type, a.data, m, type, tau, type, w->device,
                                w->device_bytes, w->host, w->host_bytes, w->info));
}

cm_status cm_cuda_qr(cm_type type, cm_block a, void *tau) {
  workspace w = {0};
  int info = 0;
  return conclude(run_qr(cm_cuda_data_type(type), a, tau, &w), &w, &info);
}

static cusolverEigMode_t vector_mode(const cm_spectral_call *call) {
  return call->vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

static cm_status run_polar_svd(const cm_spectral_call *call, workspace *w) {
  const cudaDataType type = cm_cuda_data_type(call->type);
  const int64_t n = call->a.rows;
  double perturbation = 0; // shows in the residual, which the caller checks
  CM_TRY(check(cusolverDnXgesvdp_bufferSize(
      handle, defaults, vector_mode(call), 1, n, n, type, call->a.data, n, type, call->values, type,
      call->left, n, type, call->right, n, type, &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  const cusolverStatus_t status =
      cusolverDnXgesvdp(handle, defaults, vector_mode(call), 1, n, n, type, call->a.data, n, type,
                        call->values, type, call->left, n, type, call->right, n, type, w->device,
                        w->device_bytes, w->host, w->host_bytes, w->info, &perturbation);
  // This is how it gives up on some singular matrices.
  if (status == CUSOLVER_STATUS_EXECUTION_FAILED || status == CUSOLVER_STATUS_INTERNAL_ERROR) {
    return cm_fail(CM_INVALID, "the polar decomposition failed");
  }
  return check(status);
}

static cm_status run_svd(cm_spectral_call *call, workspace *w) {
  const cudaDataType type = cm_cuda_data_type(call->type);
  const int64_t n = call->a.rows;
  CM_TRY(check_size(call->a, MOST_ELEMENTS, "SVD"));
  CM_TRY(start());
  if (call->fast && n <= LARGEST_EIGENPROBLEM) {
    return run_polar_svd(call, w);
  }
  const signed char job = call->vectors ? 'S' : 'N';
  call->right_transposed = true;
  CM_TRY(check(cusolverDnXgesvd_bufferSize(
      handle, defaults, job, job, n, n, type, call->a.data, n, type, call->values, type, call->left,
      n, type, call->right, n, type, &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  return check(cusolverDnXgesvd(handle, defaults, job, job, n, n, type, call->a.data, n, type,
                                call->values, type, call->left, n, type, call->right, n, type,
                                w->device, w->device_bytes, w->host, w->host_bytes, w->info));
}

cm_status cm_cuda_svd(cm_spectral_call *call) {
  workspace w = {0};
  return conclude(run_svd(call, &w), &w, &call->info);
}

static cm_status run_symmetric_eigen(const cm_spectral_call *call, workspace *w) {
  const cudaDataType type = cm_cuda_data_type(call->type);
  const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  const int64_t n = call->a.rows, largest = LARGEST_EIGENPROBLEM;
  CM_TRY(check_size(call->a, largest * largest, "symmetric eigensolver"));
  CM_TRY(start());
  CM_TRY(check(cusolverDnXsyevd_bufferSize(handle, defaults, vector_mode(call), lower, n, type,
                                           call->a.data, n, type, call->values, type,
                                           &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  return check(cusolverDnXsyevd(handle, defaults, vector_mode(call), lower, n, type, call->a.data,
                                n, type, call->values, type, w->device, w->device_bytes, w->host,
                                w->host_bytes, w->info));
}

cm_status cm_cuda_symmetric_eigen(cm_spectral_call *call) {
  workspace w = {0};
  return conclude(run_symmetric_eigen(call, &w), &w, &call->info);
}

static cm_status run_general_eigen(const cm_spectral_call *call, workspace *w) {
#if CUSOLVER_VERSION >= 11701
  const cudaDataType type = cm_cuda_data_type(call->type);
  const cusolverEigMode_t no_left = CUSOLVER_EIG_MODE_NOVECTOR;
  const int64_t n = call->a.rows;
  CM_TRY(check_size(call->a, MOST_ELEMENTS, "general eigensolver"));
  CM_TRY(start());
  CM_TRY(check(cusolverDnXgeev_bufferSize(handle, defaults, no_left, vector_mode(call), n, type,
                                          call->a.data, n, type, call->values, type, NULL, n, type,
                                          call->right, n, type, &w->device_bytes, &w->host_bytes)));
  CM_TRY(acquire(w));
  return check(cusolverDnXgeev(handle, defaults, no_left, vector_mode(call), n, type, call->a.data,
                               n, type, call->values, type, NULL, n, type, call->right, n, type,
                               w->device, w->device_bytes, w->host, w->host_bytes, w->info));
#else
  (void)call;
  (void)w;
  return cm_fail(CM_DECLINED, "the general eigensolver needs CUDA 12.6 Update 2");
#endif
}

cm_status cm_cuda_general_eigen(cm_spectral_call *call) {
  workspace w = {0};
  return conclude(run_general_eigen(call, &w), &w, &call->info);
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
