// cuSPARSE. Its incomplete LU is deprecated, but has no successor in CUDA 13.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>
#include <stdlib.h>

#include "cuda/context.h"

static cusparseHandle_t handle;
static const cusparseOperation_t PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE;

static cm_status check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) {
    return CM_OK;
  }
  if (status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) {
    return cm_fail(CM_DECLINED, "cuSPARSE failed: %s", cusparseGetErrorString(status));
  }
  const bool lacks_memory =
      status == CUSPARSE_STATUS_ALLOC_FAILED || status == CUSPARSE_STATUS_NOT_INITIALIZED;
  return cm_cuda_library_failed("cuSPARSE", cusparseGetErrorString(status), lacks_memory);
}

static cm_status start(void) {
  if (handle == NULL) {
    cusparseHandle_t created = NULL;
    CM_TRY(check(cusparseCreate(&created)));
    handle = created;
    CM_TRY(check(cusparseSetStream(handle, cm_cuda.stream)));
  }
  return CM_OK;
}

static const void *unit(cm_type type, bool one) {
  static const double doubles[] = {0, 1};
  static const float singles[] = {0, 1};
  return CM_BY_FLOATING_TYPE(type, (const void *)&singles[one], &doubles[one], NULL);
}

// What one operation holds.
typedef struct {
  cusparseSpMatDescr_t matrices[3];
  cusparseDnVecDescr_t vectors[2];
  cusparseSpGEMMDescr_t product;
  cusparseSpSVDescr_t triangle;
  cusparseMatDescr_t legacy_matrix;
  csrilu02Info_t factorization;
  void *buffers[3];
} resources;

static cm_status release(cm_status status, resources *r) {
#define DESTROY(function, object) ((object) != NULL ? (void)function(object) : (void)0)
  for (int k = 0; k < 3; k++) {
    DESTROY(cusparseDestroySpMat, r->matrices[k]);
    cm_cuda_release(r->buffers[k]);
  }
  for (int k = 0; k < 2; k++) {
    DESTROY(cusparseDestroyDnVec, r->vectors[k]);
  }
  DESTROY(cusparseSpGEMM_destroyDescr, r->product);
  DESTROY(cusparseSpSV_destroyDescr, r->triangle);
  DESTROY(cusparseDestroyMatDescr, r->legacy_matrix);
  DESTROY(cusparseDestroyCsrilu02Info, r->factorization);
#undef DESTROY
  return status;
}

static cm_status describe(const cm_csr *a, cusparseSpMatDescr_t *out) {
  CM_TRY(start());
  return check(cusparseCreateCsr(out, a->rows, a->cols, a->count, a->starts, a->columns, a->values,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ONE,
                                 cm_cuda_data_type(a->type)));
}

static cm_status describe_with_vectors(const cm_csr *a, const void *x, void *out, resources *r) {
  const cudaDataType type = cm_cuda_data_type(a->type);
  CM_TRY(describe(a, &r->matrices[0]));
  CM_TRY(check(cusparseCreateDnVec(&r->vectors[0], a->cols, (void *)x, type)));
  return check(cusparseCreateDnVec(&r->vectors[1], a->rows, out, type));
}

static cm_status run_vector(const cm_csr *a, const void *x, void *out, resources *r) {
  // The default algorithm's last bits vary from run to run.
#define ARGUMENTS                                                                                  \
  handle, PLAIN, unit(a->type, true), r->matrices[0], r->vectors[0], unit(a->type, false),         \
      r->vectors[1], cm_cuda_data_type(a->type), CUSPARSE_SPMV_CSR_ALG2
  size_t bytes = 0;
  CM_TRY(describe_with_vectors(a, x, out, r));
  CM_TRY(check(cusparseSpMV_bufferSize(ARGUMENTS, &bytes)));
  CM_TRY(cm_cuda_allocate(bytes + 1, &r->buffers[0]));
  return check(cusparseSpMV(ARGUMENTS, r->buffers[0]));
#undef ARGUMENTS
}

// Before CUDA 12.4 Update 1, SpMV faults on a vector that is not aligned to 16 bytes
// (kokkos/kokkos-kernels#1889), as a column of a matrix may not be.
static bool is_aligned(const void *vector) { return (uintptr_t)vector % 16 == 0; }

static cm_status run_aligned(const cm_csr *a, const void *x, void *out, resources *r) {
  const size_t size = cm_type_size(a->type);
  if (!is_aligned(x)) {
    CM_TRY(cm_cuda_allocate((size_t)a->cols * size, &r->buffers[1]));
    CM_TRY(cm_cuda_copy(r->buffers[1], x, (size_t)a->cols * size));
    x = r->buffers[1];
  }
  if (is_aligned(out)) {
    return run_vector(a, x, out, r);
  }
  CM_TRY(cm_cuda_allocate((size_t)a->rows * size, &r->buffers[2]));
  CM_TRY(run_vector(a, x, r->buffers[2], r));
  return cm_cuda_copy(out, r->buffers[2], (size_t)a->rows * size);
}

cm_status cm_cuda_sparse_vector(const cm_csr *a, const void *x, void *out) {
  resources r = {0};
  return release(run_aligned(a, x, out, &r), &r);
}

static cm_status run_product(const cm_csr *a, const cm_csr *b, cm_csr_provider provide,
                             void *context, cm_csr *out, resources *r) {
#define ARGUMENTS                                                                                  \
  handle, PLAIN, PLAIN, unit(a->type, true), r->matrices[0], r->matrices[1], unit(a->type, false), \
      r->matrices[2], cm_cuda_data_type(a->type), CUSPARSE_SPGEMM_DEFAULT, r->product
  size_t bytes[2] = {0, 0};
  CM_TRY(describe(a, &r->matrices[0]));
  CM_TRY(describe(b, &r->matrices[1]));
  CM_TRY(describe(out, &r->matrices[2]));
  CM_TRY(check(cusparseSpGEMM_createDescr(&r->product)));
  CM_TRY(check(cusparseSpGEMM_workEstimation(ARGUMENTS, &bytes[0], NULL)));
  CM_TRY(cm_cuda_allocate(bytes[0] + 1, &r->buffers[0]));
  CM_TRY(check(cusparseSpGEMM_workEstimation(ARGUMENTS, &bytes[0], r->buffers[0])));
  CM_TRY(check(cusparseSpGEMM_compute(ARGUMENTS, &bytes[1], NULL)));
  CM_TRY(cm_cuda_allocate(bytes[1] + 1, &r->buffers[1]));
  CM_TRY(check(cusparseSpGEMM_compute(ARGUMENTS, &bytes[1], r->buffers[1])));
  CM_TRY(check(cusparseSpMatGetSize(r->matrices[2], &out->rows, &out->cols, &out->count)));
  if (out->count <= 0) {
    return cm_fail(CM_DECLINED, "cuSPARSE found no entries in a product that has some");
  }
  CM_TRY(provide(out, context));
  CM_TRY(check(cusparseCsrSetPointers(r->matrices[2], out->starts, out->columns, out->values)));
  return check(cusparseSpGEMM_copy(ARGUMENTS));
#undef ARGUMENTS
}

cm_status cm_cuda_sparse_product(const cm_csr *a, const cm_csr *b, cm_csr_provider provide,
                                 void *context, cm_csr *out) {
  resources r = {0};
  return release(run_product(a, b, provide, context, out, &r), &r);
}

#define TYPED(type, name, ...)                                                                     \
  check(CM_BY_FLOATING_TYPE(type, cusparseS##name(handle, __VA_ARGS__),                            \
                            cusparseD##name(handle, __VA_ARGS__), CUSPARSE_STATUS_NOT_SUPPORTED))

static cm_status run_incomplete_lu(const cm_csr *a, resources *r) {
#define ARGUMENTS                                                                                  \
  (int)a->rows, (int)a->count, r->legacy_matrix, a->values, a->starts, a->columns, r->factorization
  const cusparseSolvePolicy_t policy = CUSPARSE_SOLVE_POLICY_USE_LEVEL;
  int bytes = 0;
  CM_TRY(start());
  CM_TRY(check(cusparseCreateMatDescr(&r->legacy_matrix)));
  CM_TRY(check(cusparseSetMatIndexBase(r->legacy_matrix, CUSPARSE_INDEX_BASE_ONE)));
  CM_TRY(check(cusparseCreateCsrilu02Info(&r->factorization)));
  CM_TRY(TYPED(a->type, csrilu02_bufferSize, ARGUMENTS, &bytes));
  if (bytes <= 0) {
    return cm_fail(CM_INVALID, "the matrix is too large for cuSPARSE's incomplete LU");
  }
  CM_TRY(cm_cuda_allocate((size_t)bytes, &r->buffers[0]));
  CM_TRY(TYPED(a->type, csrilu02_analysis, ARGUMENTS, policy, r->buffers[0]));
  return TYPED(a->type, csrilu02, ARGUMENTS, policy, r->buffers[0]);
#undef ARGUMENTS
}

cm_status cm_cuda_incomplete_lu(const cm_csr *a) {
  resources r = {0};
  return release(run_incomplete_lu(a, &r), &r);
}

#define TRIANGLE_ARGUMENTS                                                                         \
  handle, PLAIN, unit(t->matrix.type, true), r->matrices[0], r->vectors[0], r->vectors[1],         \
      cm_cuda_data_type(t->matrix.type), CUSPARSE_SPSV_ALG_DEFAULT, r->triangle

static cm_status analyse(cm_sparse_triangle *t, const void *b, void *x) {
  resources *r = t->plan = calloc(1, sizeof *r);
  if (r == NULL) {
    return cm_fail(CM_OUT_OF_MEMORY, "cannot allocate host memory for cuSPARSE");
  }
  cusparseFillMode_t side = t->upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
  size_t bytes = 0;
  CM_TRY(describe_with_vectors(&t->matrix, b, x, r));
  CM_TRY(check(
      cusparseSpMatSetAttribute(r->matrices[0], CUSPARSE_SPMAT_FILL_MODE, &side, sizeof side)));
  CM_TRY(check(cusparseSpSV_createDescr(&r->triangle)));
  CM_TRY(check(cusparseSpSV_bufferSize(TRIANGLE_ARGUMENTS, &bytes)));
  CM_TRY(cm_cuda_allocate(bytes + 1, &r->buffers[0]));
  return check(cusparseSpSV_analysis(TRIANGLE_ARGUMENTS, r->buffers[0]));
}

cm_status cm_cuda_solve_triangle(cm_sparse_triangle *t, const void *b, void *x) {
  CM_TRY(t->plan == NULL ? analyse(t, b, x) : CM_OK);
  const resources *r = t->plan;
  CM_TRY(check(cusparseDnVecSetValues(r->vectors[0], (void *)b)));
  CM_TRY(check(cusparseDnVecSetValues(r->vectors[1], x)));
  return check(cusparseSpSV_solve(TRIANGLE_ARGUMENTS));
}

void cm_cuda_drop_plan(void *plan) {
  if (plan != NULL) {
    release(CM_OK, plan);
    free(plan);
  }
}

static cm_status run_tridiagonal(cm_type type, cm_block diagonals, cm_block b, resources *r) {
#define ARGUMENTS (int)b.rows, (int)b.cols, lower, middle, upper, b.data, (int)b.rows
  const size_t column_bytes = (size_t)b.rows * cm_type_size(type);
  const void *lower = diagonals.data, *middle = (const char *)lower + column_bytes;
  const void *upper = (const char *)middle + column_bytes;
  size_t bytes = 0;
  CM_TRY(start());
  CM_TRY(TYPED(type, gtsv2_bufferSizeExt, ARGUMENTS, &bytes));
  CM_TRY(cm_cuda_allocate(bytes + 1, &r->buffers[0]));
  return TYPED(type, gtsv2, ARGUMENTS, r->buffers[0]);
#undef ARGUMENTS
}

cm_status cm_cuda_tridiagonal(cm_type type, cm_block diagonals, cm_block b) {
  resources r = {0};
  return release(run_tridiagonal(type, diagonals, b, &r), &r);
}

void cm_cuda_close_sparse(void) {
  if (handle != NULL) {
    cusparseDestroy(handle);
    handle = NULL;
  }
}
