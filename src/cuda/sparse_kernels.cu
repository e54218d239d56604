// Searches, and the sparse and banded products that cuSPARSE lacks or cannot repeat to the bit.
#include <algorithm>

#include "cuda/launch.cuh"

constexpr int THREADS = 256;
constexpr int64_t MOST_GRID_ROWS = 65535;
// With rows no longer than this, a thread for each row beats cuSPARSE.
constexpr int SHORT_ROW = 16;

static __device__ int64_t thread_index() { return int64_t(blockIdx.x) * THREADS + threadIdx.x; }

static unsigned blocks_for(int64_t length) { return unsigned(divide_up(length, THREADS)); }

static __global__ void search_kernel(const __grid_constant__ cm_search_call call) {
  if (thread_index() < call.length) {
    cm_search_element(&call, thread_index());
  }
}

cm_status cm_cuda_search(const cm_search_call *call) {
  search_kernel<<<blocks_for(call->length), THREADS, 0, cm_cuda.stream>>>(*call);
  return launched();
}

template <cm_type TYPE>
static __global__ void sparse_kernel(const __grid_constant__ cm_csr a, const void *x, int64_t width,
                                     void *out) {
  const int64_t i = thread_index();
  if (i < a.rows * width) {
    cm_save(out, TYPE, i, cm_sparse_element(&a, TYPE, x, width, i));
  }
}

template <cm_type TYPE>
static cm_status launch_sparse(const cm_csr &a, const void *x, int64_t width, void *out) {
  sparse_kernel<TYPE><<<blocks_for(a.rows * width), THREADS, 0, cm_cuda.stream>>>(a, x, width, out);
  return launched();
}

cm_status cm_cuda_sparse_multiply(const cm_csr *a, const void *x, int64_t width, void *out) {
  if (width == 1 && a->longest_row > SHORT_ROW) {
    return cm_cuda_sparse_vector(a, x, out);
  }
  return CM_BY_FLOATING_TYPE(a->type, launch_sparse<CM_SINGLE>(*a, x, width, out),
                             launch_sparse<CM_DOUBLE>(*a, x, width, out), cm_lacks_type(a->type));
}

// A thread takes several columns of its row, so that the cache serves the diagonals.
template <cm_type TYPE>
static __global__ void __launch_bounds__(THREADS, 4)
    banded_kernel(const __grid_constant__ cm_banded_call call) {
  for (int64_t row = thread_index(); row < call.a.rows; row += int64_t(gridDim.x) * THREADS) {
    _Pragma("unroll 1") for (int64_t j = blockIdx.y; j < call.width; j += gridDim.y) {
      cm_banded_element(&call, TYPE, row, j);
    }
  }
}

template <cm_type TYPE> static cm_status launch_banded(const cm_banded_call &call) {
  constexpr int COLUMNS_EACH = 8;
  static int resident;
  CM_TRY(count_resident_blocks(banded_kernel<TYPE>, THREADS, &resident));
  const dim3 grid(std::min(blocks_for(call.a.rows), unsigned(resident * cm_cuda.multiprocessors)),
                  unsigned(std::min(divide_up(call.width, COLUMNS_EACH), MOST_GRID_ROWS)));
  banded_kernel<TYPE><<<grid, THREADS, 0, cm_cuda.stream>>>(call);
  return launched();
}

cm_status cm_cuda_banded_multiply(const cm_banded_call *call) {
  return CM_BY_FLOATING_TYPE(call->type, launch_banded<CM_SINGLE>(*call),
                             launch_banded<CM_DOUBLE>(*call), cm_lacks_type(call->type));
}
