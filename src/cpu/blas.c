// R's BLAS.
#define USE_FC_LEN_T
#include <Rconfig.h>

#include <R_ext/BLAS.h>

#include "cpu/cpu.h"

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
  const cm_block blocks[] = {call->a, call->b, call->c};
  double *wide[3];
  CM_TRY(cm_cpu_widen(call->type, blocks, 3, wide));
  const bool solves = routine == CM_TRSV || routine == CM_TBSV || routine == CM_TRSM;
  cm_status status = CM_OK;
  if (solves || cm_cpu_factors_are_finite(routine, call, wide[0], wide[1], wide[2])) {
    run_blas(routine, call, wide[0], wide[1], wide[2]);
  } else {
    status = cm_cpu_multiply_plainly(routine, call, wide[0], wide[1], wide[2]);
  }
  cm_cpu_narrow(call->type, blocks, 3, wide, 2);
  return status;
}
