// R's BLAS and LAPACK. They may lack single precision, so that is computed in double.
#define USE_FC_LEN_T
#include <Rconfig.h>

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>
#include <stdlib.h>

#include "cpu/cpu.h"

static cm_status widen(cm_type type, cm_block x, double **out) {
  *out = x.data;
  if (type == CM_DOUBLE || x.data == NULL) {
    return CM_OK;
  }
  void *memory = NULL;
  const cm_status status = cm_cpu_allocate((size_t)(x.rows * x.cols) * sizeof(double), &memory);
  *out = memory;
  for (int64_t i = 0; status == CM_OK && i < x.rows * x.cols; i++) {
    (*out)[i] = cm_load(x.data, type, i);
  }
  return status;
}

static void finish(cm_type type, cm_block x, double *widened, bool written) {
  if (type != CM_DOUBLE) {
    for (int64_t i = 0; written && i < x.rows * x.cols; i++) {
      cm_save(x.data, type, i, widened[i]);
    }
    free(widened);
  }
}

static bool all_finite(const double *x, cm_block shape) {
  for (int64_t i = 0; i < shape.rows * shape.cols; i++) {
    if (!isfinite(x[i])) {
      return false;
    }
  }
  return true;
}

// Some BLAS skip a zero factor and so lose the NaN of 0 * Inf, which base R keeps.
static void multiply_plainly(const cm_blas_call *call, const double *a, const double *b,
                             double *c) {
  for (int64_t j = 0; j < call->n; j++) {
    for (int64_t i = 0; i < call->m; i++) {
      double sum = 0;
      for (int64_t l = 0; l < call->k; l++) {
        sum += a[call->trans_a ? l + i * call->a.rows : i + l * call->a.rows] *
               b[call->trans_b ? j + l * call->b.rows : l + j * call->b.rows];
      }
      double *out = &c[i + j * call->m];
      *out = call->alpha * sum + (call->beta == 0 ? 0 : call->beta * *out);
    }
  }
}

// The gemm that does the work of a gemv.
static cm_blas_call as_gemm(cm_blas_call call) {
  call.k = call.trans_a ? call.m : call.n;
  call.m = call.trans_a ? call.n : call.m;
  call.n = 1;
  call.trans_b = false;
  return call;
}

static void run_blas(cm_blas_routine routine, const cm_blas_call *call, const double *a,
                     const double *b, double *c) {
  const int m = (int)call->m, n = (int)call->n, k = (int)call->k, ku = (int)call->ku, one = 1;
  const int lda = (int)cm_leading(call->a), ldb = (int)cm_leading(call->b);
  const int ldc = (int)cm_leading(call->c);
  const double *alpha = &call->alpha, *beta = &call->beta;
  const char *trans_a = call->trans_a ? "T" : "N", *trans_b = call->trans_b ? "T" : "N";
  const char *uplo = call->upper ? "U" : "L", *diag = call->unit ? "U" : "N";
  const char *side = call->right ? "R" : "L";
  // clang-format off
  switch (routine) {
  case CM_GEMV:
    F77_CALL(dgemv)(trans_a, &m, &n, alpha, a, &lda, b, &one, beta, c, &one FCONE);
    break;
  case CM_GBMV:
    F77_CALL(dgbmv)(trans_a, &m, &n, &k, &ku, alpha, a, &lda, b, &one, beta, c, &one FCONE);
    break;
  case CM_SYMV:
    F77_CALL(dsymv)(uplo, &m, alpha, a, &lda, b, &one, beta, c, &one FCONE);
    break;
  case CM_SBMV:
    F77_CALL(dsbmv)(uplo, &m, &k, alpha, a, &lda, b, &one, beta, c, &one FCONE);
    break;
  case CM_TRMV:
    F77_CALL(dtrmv)(uplo, trans_a, diag, &m, a, &lda, c, &one FCONE FCONE FCONE);
    break;
  case CM_TRSV:
    F77_CALL(dtrsv)(uplo, trans_a, diag, &m, a, &lda, c, &one FCONE FCONE FCONE);
    break;
  case CM_TBMV:
    F77_CALL(dtbmv)(uplo, trans_a, diag, &m, &k, a, &lda, c, &one FCONE FCONE FCONE);
    break;
  case CM_TBSV:
    F77_CALL(dtbsv)(uplo, trans_a, diag, &m, &k, a, &lda, c, &one FCONE FCONE FCONE);
    break;
  case CM_GEMM:
    F77_CALL(dgemm)(trans_a, trans_b, &m, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc
                    FCONE FCONE);
    break;
  case CM_SYMM:
    F77_CALL(dsymm)(side, uplo, &m, &n, alpha, a, &lda, b, &ldb, beta, c, &ldc FCONE FCONE);
    break;
  case CM_TRMM:
    F77_CALL(dtrmm)(side, uplo, trans_a, diag, &m, &n, alpha, a, &lda, c, &ldc
                    FCONE FCONE FCONE FCONE);
    break;
  case CM_TRSM:
    F77_CALL(dtrsm)(side, uplo, trans_a, diag, &m, &n, alpha, a, &lda, c, &ldc
                    FCONE FCONE FCONE FCONE);
    break;
  case CM_SYRK:
    F77_CALL(dsyrk)(uplo, trans_a, &n, &k, alpha, a, &lda, beta, c, &ldc FCONE FCONE);
    break;
  default:
    F77_CALL(dsyr2k)(uplo, trans_a, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc FCONE FCONE);
  }
  // clang-format on
}

cm_status cm_cpu_blas(cm_blas_routine routine, const cm_blas_call *call) {
  double *a = NULL, *b = NULL, *c = NULL;
  const bool widened = widen(call->type, call->a, &a) == CM_OK &&
                       widen(call->type, call->b, &b) == CM_OK &&
                       widen(call->type, call->c, &c) == CM_OK;
  const bool is_product = routine == CM_GEMV || routine == CM_GEMM;
  if (widened && is_product && !(all_finite(a, call->a) && all_finite(b, call->b))) {
    const cm_blas_call product = routine == CM_GEMV ? as_gemm(*call) : *call;
    multiply_plainly(&product, a, b, c);
  } else if (widened) {
    run_blas(routine, call, a, b, c);
  }
  finish(call->type, call->a, a, false);
  finish(call->type, call->b, b, false);
  finish(call->type, call->c, c, widened);
  return widened ? CM_OK : CM_OUT_OF_MEMORY;
}

cm_status cm_cpu_lu(cm_type type, cm_block a, int64_t *pivots, int *info) {
  const int n = (int)a.rows;
  void *memory = NULL;
  double *data = NULL;
  CM_TRY(cm_cpu_allocate((size_t)n * sizeof(int), &memory));
  const cm_status status = widen(type, a, &data);
  if (status == CM_OK) {
    int *short_pivots = memory;
    F77_CALL(dgetrf)(&n, &n, data, &n, short_pivots, info);
    finish(type, a, data, true);
    for (int i = 0; i < n; i++) {
      pivots[i] = short_pivots[i];
    }
  }
  free(memory);
  return status;
}

cm_status cm_cpu_cholesky(cm_type type, cm_block a, int *info) {
  const int n = (int)a.rows;
  double *data = NULL;
  CM_TRY(widen(type, a, &data));
  F77_CALL(dpotrf)("L", &n, data, &n, info FCONE);
  finish(type, a, data, true);
  return CM_OK;
}
