// The CUDA back end's shared state. All kernels go through one stream.
#ifndef CM_CUDA_CONTEXT_H
#define CM_CUDA_CONTEXT_H

#include <cuda_runtime_api.h>
#include <library_types.h>

#ifdef __cplusplus
#include <math.h>
extern "C" {
#endif

#include "runtime/backend.h"

#define CM_TICKET_COUNT (1 << 16)

typedef struct {
  int device, multiprocessors;
  int capability; // as in sm_90
  cudaStream_t stream;
  void *mailbox;
  unsigned *tickets; // CM_TICKET_COUNT counters, which each kernel finds and leaves at zero
} cm_cuda_context;

extern cm_cuda_context cm_cuda;

static inline cudaDataType cm_cuda_data_type(cm_type type) {
#define CM_CUDA_CODE(id, name, element, on_host, r_code, cuda_code, ...) cuda_code,
  static const cudaDataType codes[] = {CM_TYPES(CM_CUDA_CODE)};
#undef CM_CUDA_CODE
  return codes[type];
}

cm_status cm_cuda_check(cudaError_t error, const char *doing);
// In a forked child, and after a fault that CUDA cannot recover from.
bool cm_cuda_is_lost(void);
cm_status cm_cuda_synchronize(void);
void cm_cuda_destroy_stream(cudaStream_t *stream);
// For a few bytes.
cm_status cm_cuda_download(void *host, const void *data, size_t bytes);

// Records a library's failure. The libraries report a lack of memory under several statuses, so on
// a card that is nearly full any of them counts as that, and the call is tried again with more
// room.
cm_status cm_cuda_library_failed(const char *library, const char *status, bool lacks_memory);
// For workspaces.
cm_status cm_cuda_allocate(size_t bytes, void **data);
void cm_cuda_release(void *data);

// The primitives of runtime/backend.h, and the clean-up of the files that hold them.
cm_status cm_cuda_allocate_slab(size_t bytes, void **data);
void cm_cuda_release_slab(void *data);
cm_status cm_cuda_copy(void *to, const void *from, size_t bytes);
cm_status cm_cuda_available(double *bytes);

cm_status cm_cuda_open_transfers(void);
cm_status cm_cuda_transfer(const cm_transfer *jobs, int count, bool from_mark, int threads);
cm_status cm_cuda_mark(void);
void cm_cuda_close_transfers(void);

cm_status cm_cuda_blas(cm_blas_routine routine, const cm_blas_call *call);
cm_status cm_cuda_small_product(const cm_blas_call *call);
void cm_cuda_close_blas(void);

cm_status cm_cuda_lu(cm_type type, cm_block a, int64_t *host_pivots, int *host_info);
cm_status cm_cuda_cholesky(cm_type type, cm_block a, int *host_info);
cm_status cm_cuda_qr(cm_type type, cm_block a, void *tau);
cm_status cm_cuda_svd(cm_spectral_call *call);
cm_status cm_cuda_symmetric_eigen(cm_spectral_call *call);
cm_status cm_cuda_general_eigen(cm_spectral_call *call);
void cm_cuda_close_solver(void);

cm_status cm_cuda_search(const cm_search_call *call);
cm_status cm_cuda_sparse_multiply(const cm_csr *a, const void *x, int64_t width, void *out);
cm_status cm_cuda_sparse_product(const cm_csr *a, const cm_csr *b, cm_csr_provider provide,
                                 void *context, cm_csr *out);
cm_status cm_cuda_incomplete_lu(const cm_csr *a);
cm_status cm_cuda_solve_triangle(cm_sparse_triangle *t, const void *b, void *x);
cm_status cm_cuda_banded_multiply(const cm_banded_call *call);
cm_status cm_cuda_tridiagonal(cm_type type, cm_block diagonals, cm_block b);
cm_status cm_cuda_steps(const cm_step_call *calls, int period, int count);
cm_status cm_cuda_sparse_vector(const cm_csr *a, const void *x, void *out);
void cm_cuda_drop_plan(void *plan);
void cm_cuda_close_sparse(void);

cm_status cm_cuda_store(const cm_program *program, const cm_destination *to);
cm_status cm_cuda_move(const cm_move *moves, int count);
cm_status cm_cuda_reduce(const cm_program *program, const cm_reduction *how, void *out,
                         cm_type type);
cm_status cm_cuda_scan(const cm_scan_call *call);
cm_status cm_cuda_sort(const cm_sort_call *call);
cm_status cm_cuda_select(const cm_rank_call *call);
cm_status cm_cuda_filter(cm_filter_call *call);
cm_status cm_cuda_drop_repeats(const cm_repeats_call *call);
cm_status cm_cuda_group_sums(const cm_group_call *call);
cm_status cm_cuda_sample(const struct cm_sampling *sampling);
cm_status cm_cuda_distances(const cm_distance_call *call);
cm_status cm_cuda_transpose(cm_type type, cm_block from, void *to);
cm_status cm_cuda_symmetrize(cm_type type, cm_block a, bool clear_lower);
// Fails if the package holds no kernels that this card can run.
cm_status cm_cuda_check_kernels(void);

#ifdef __cplusplus
}
#endif

#endif
