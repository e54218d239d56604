// cuBLAS, through its 64-bit interface.
#include <cublas_v2.h>

#include "cuda/context.h"

#define SMALL_PRODUCT_EXTENT 64

static cublasHandle_t handle;

static cm_status check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) {
    return CM_OK;
  }
  const bool lacks_memory =
      status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_INITIALIZED;
  return cm_cuda_library_failed("cuBLAS", cublasGetStatusString(status), lacks_memory);
}

// The two precisions differ only in the types that the untyped pointers stand for.
#define BLAS(name, ...)                                                                            \
  CM_BY_FLOATING_TYPE(call->type, cublasS##name##_64(handle, __VA_ARGS__),                         \
                      cublasD##name##_64(handle, __VA_ARGS__), CUBLAS_STATUS_NOT_SUPPORTED)

static cublasStatus_t run(cm_blas_routine routine, const cm_blas_call *call) {
  const float singles[] = {(float)call->alpha, (float)call->beta};
  const void *alpha =
      CM_BY_FLOATING_TYPE(call->type, (const void *)&singles[0], &call->alpha, NULL);
  const void *beta = CM_BY_FLOATING_TYPE(call->type, (const void *)&singles[1], &call->beta, NULL);
  const cublasOperation_t trans_a = call->trans_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t trans_b = call->trans_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasFillMode_t uplo = call->upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
  const cublasDiagType_t diag = call->unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  const cublasSideMode_t side = call->right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
  const int64_t m = call->m, n = call->n, k = call->k;
  const int64_t lda = cm_leading(call->a), ldb = cm_leading(call->b), ldc = cm_leading(call->c);
  const void *a = call->a.data, *b = call->b.data;
  void *c = call->c.data;
  switch (routine) {
  case CM_GEMV:
    return BLAS(gemv, trans_a, m, n, alpha, a, lda, b, 1, beta, c, 1);
  case CM_GBMV:
    return BLAS(gbmv, trans_a, m, n, k, call->ku, alpha, a, lda, b, 1, beta, c, 1);
  case CM_SYMV:
    return BLAS(symv, uplo, m, alpha, a, lda, b, 1, beta, c, 1);
  case CM_SBMV:
    return BLAS(sbmv, uplo, m, k, alpha, a, lda, b, 1, beta, c, 1);
  case CM_TRSV:
    return BLAS(trsv, uplo, trans_a, diag, m, a, lda, c, 1);
  case CM_TBMV:
    return BLAS(tbmv, uplo, trans_a, diag, m, k, a, lda, c, 1);
  case CM_TBSV:
    return BLAS(tbsv, uplo, trans_a, diag, m, k, a, lda, c, 1);
  case CM_GEMM:
    return BLAS(gemm, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  case CM_SYMM:
    return BLAS(symm, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
  case CM_TRMM:
    return BLAS(trmm, side, uplo, trans_a, diag, m, n, alpha, a, lda, c, ldc, c, ldc);
  case CM_TRSM:
    return BLAS(trsm, side, uplo, trans_a, diag, m, n, alpha, a, lda, c, ldc);
  case CM_SYRK:
    return BLAS(syrk, uplo, trans_a, n, k, alpha, a, lda, beta, c, ldc);
  default:
    return BLAS(syr2k, uplo, trans_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  }
}

cm_status cm_cuda_blas(cm_blas_routine routine, const cm_blas_call *call) {
  if (routine == CM_GEMM && call->m <= SMALL_PRODUCT_EXTENT && call->n <= SMALL_PRODUCT_EXTENT &&
      call->k <= SMALL_PRODUCT_EXTENT) {
    return cm_cuda_small_product(call);
  }
  if (handle == NULL) {
    cublasHandle_t created = NULL;
    CM_TRY(check(cublasCreate(&created)));
    handle = created;
    CM_TRY(check(cublasSetStream(handle, cm_cuda.stream)));
  }
  return check(run(routine, call));
}

void cm_cuda_close_blas(void) {
  if (handle != NULL) {
    cublasDestroy(handle);
    handle = NULL;
  }
}
