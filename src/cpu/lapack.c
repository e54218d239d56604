// R's LAPACK.
#define USE_FC_LEN_T
#include <Rconfig.h>

#include <R_ext/Lapack.h>
#include <stdlib.h>

#include "cpu/cpu.h"

enum { MATRIX, VALUES, LEFT, RIGHT, OPERAND_COUNT };

typedef struct {
  int m, n, info;
  bool vectors;
  double *x[OPERAND_COUNT];
  double *work;
  int *integers;
  int work_size, integer_count;
} arguments;

typedef void (*routine)(arguments *p);

// A routine that `asks` is first called to say how much workspace it wants.
static cm_status run_with_workspace(routine run, bool asks, arguments *p) {
  double wanted = 0;
  if (asks) {
    p->work = &wanted;
    p->work_size = -1;
    run(p);
    p->work = NULL;
  }
  void *work = NULL;
  CM_TRY(cm_cpu_allocate(((size_t)wanted + 1) * sizeof(double), &work));
  p->work = work;
  p->work_size = (int)wanted;
  run(p);
  free(work);
  return CM_OK;
}

// LAPACK works out the size of its workspace in 32 bits, and an overflow can leave a small positive
// number that passes its own test. So the size is bounded here first: `squares` times the square of
// the order, and a block of columns.
static cm_status check_workspace(cm_block a, int squares) {
  const double cols = (double)a.cols, block_columns = 32;
  return squares * cols * cols + block_columns * cols <= INT32_MAX
             ? CM_OK
             : cm_fail(CM_INVALID, "a matrix of %.0f x %.0f is too large for LAPACK",
                       (double)a.rows, cols);
}

// `pivots`, if given, receives the first integers.
static cm_status lapack(routine run, bool asks, cm_spectral_call *call, int64_t value_count,
                        int64_t *pivots) {
  const int m = (int)call->a.rows, n = (int)call->a.cols, smaller = m < n ? m : n;
  const cm_block blocks[] = {
      call->a, {call->values, value_count, 1}, {call->left, n, n}, {call->right, n, n}};
  arguments p = {.m = m, .n = n, .vectors = call->vectors, .integer_count = 8 * smaller};
  void *integers = NULL;
  CM_TRY(cm_cpu_allocate((size_t)p.integer_count * sizeof(int), &integers));
  p.integers = integers;
  cm_status status = cm_cpu_widen(call->type, blocks, OPERAND_COUNT, p.x);
  if (status == CM_OK) {
    status = run_with_workspace(run, asks, &p);
    cm_cpu_narrow(call->type, blocks, OPERAND_COUNT, p.x, 0);
  }
  for (int i = 0; status == CM_OK && pivots != NULL && i < smaller; i++) {
    pivots[i] = p.integers[i];
  }
  free(integers);
  call->info = p.info;
  return status;
}

// clang-format off
static void getrf(arguments *p) {
  F77_CALL(dgetrf)(&p->m, &p->n, p->x[MATRIX], &p->m, p->integers, &p->info);
}

static void potrf(arguments *p) {
  F77_CALL(dpotrf)("L", &p->n, p->x[MATRIX], &p->n, &p->info FCONE);
}

static void geqrf(arguments *p) {
  F77_CALL(dgeqrf)(&p->m, &p->n, p->x[MATRIX], &p->m, p->x[VALUES], p->work, &p->work_size,
                   &p->info);
}

static void gesdd(arguments *p) {
  F77_CALL(dgesdd)(p->vectors ? "S" : "N", &p->n, &p->n, p->x[MATRIX], &p->n, p->x[VALUES],
                   p->x[LEFT], &p->n, p->x[RIGHT], &p->n, p->work, &p->work_size, p->integers,
                   &p->info FCONE);
}

static void gesvd(arguments *p) {
  const char *job = p->vectors ? "S" : "N";
  F77_CALL(dgesvd)(job, job, &p->n, &p->n, p->x[MATRIX], &p->n, p->x[VALUES], p->x[LEFT], &p->n,
                   p->x[RIGHT], &p->n, p->work, &p->work_size, &p->info FCONE FCONE);
}

static void syevd(arguments *p) {
  F77_CALL(dsyevd)(p->vectors ? "V" : "N", "L", &p->n, p->x[MATRIX], &p->n, p->x[VALUES], p->work,
                   &p->work_size, p->integers, &p->integer_count, &p->info FCONE FCONE);
}

static void geev(arguments *p) {
  F77_CALL(dgeev)("N", p->vectors ? "V" : "N", &p->n, p->x[MATRIX], &p->n, p->x[VALUES],
                  p->x[VALUES] + p->n, NULL, &p->n, p->x[RIGHT], &p->n, p->work, &p->work_size,
                  &p->info FCONE FCONE);
}
// clang-format on

static cm_status factor(routine run, cm_type type, cm_block a, int64_t *pivots, int *info) {
  cm_spectral_call call = {.type = type, .a = a};
  const cm_status status = lapack(run, false, &call, 0, pivots);
  *info = call.info;
  return status;
}

cm_status cm_cpu_lu(cm_type type, cm_block a, int64_t *pivots, int *info) {
  return factor(getrf, type, a, pivots, info);
}

cm_status cm_cpu_cholesky(cm_type type, cm_block a, int *info) {
  return factor(potrf, type, a, NULL, info);
}

cm_status cm_cpu_qr(cm_type type, cm_block a, void *tau) {
  cm_spectral_call call = {.type = type, .a = a, .values = tau};
  CM_TRY(check_workspace(a, 0));
  return lapack(geqrf, true, &call, a.rows < a.cols ? a.rows : a.cols, NULL);
}

cm_status cm_cpu_svd(cm_spectral_call *call) {
  CM_TRY(check_workspace(call->a, call->fast ? 4 : 1));
  call->right_transposed = true;
  return lapack(call->fast ? gesdd : gesvd, true, call, call->a.rows, NULL);
}

cm_status cm_cpu_symmetric_eigen(cm_spectral_call *call) {
  CM_TRY(check_workspace(call->a, call->vectors ? 2 : 0));
  return lapack(syevd, true, call, call->a.rows, NULL);
}

cm_status cm_cpu_general_eigen(cm_spectral_call *call) {
  CM_TRY(check_workspace(call->a, 0));
  return lapack(geev, true, call, 2 * call->a.rows, NULL);
}

cm_status cm_cpu_tridiagonal(cm_type type, cm_block diagonals, cm_block b) {
  const cm_block blocks[] = {diagonals, b};
  double *wide[2];
  CM_TRY(cm_cpu_widen(type, blocks, 2, wide));
  int n = (int)b.rows, count = (int)b.cols, info = 0;
  F77_CALL(dgtsv)
  (&n, &count, wide[0] + 1, wide[0] + b.rows, wide[0] + 2 * b.rows, wide[1], &n, &info);
  cm_cpu_narrow(type, blocks, 2, wide, 1);
  return CM_OK;
}
