// The CPU back end: host memory, plain loops, and R's BLAS and LAPACK.
#ifndef CM_CPU_H
#define CM_CPU_H

#include "runtime/backend.h"

extern const cm_backend cm_cpu_backend;

// For workspaces, which free() releases.
cm_status cm_cpu_allocate(size_t bytes, void **data);

// R's BLAS and LAPACK may lack single precision, so that is computed in double. This points
// `wide` at the blocks' values as doubles, and holds nothing after a failure.
cm_status cm_cpu_widen(cm_type type, const cm_block *blocks, int count, double **wide);
// Undoes that, and keeps what was written to the blocks from `first_written` on.
void cm_cpu_narrow(cm_type type, const cm_block *blocks, int count, double **wide,
                   int first_written);

cm_status cm_cpu_store(const cm_program *program, const cm_destination *to);
cm_status cm_cpu_move(const cm_move *moves, int count);
cm_status cm_cpu_reduce(const cm_program *program, const cm_reduction *how, void *out,
                        cm_type type);

cm_status cm_cpu_sample(const struct cm_sampling *sampling);

cm_status cm_cpu_scan(const cm_scan_call *call);
cm_status cm_cpu_sort(const cm_sort_call *call);
cm_status cm_cpu_select(const cm_rank_call *call);
cm_status cm_cpu_filter(cm_filter_call *call);
cm_status cm_cpu_drop_repeats(const cm_repeats_call *call);
cm_status cm_cpu_group_sums(const cm_group_call *call);
cm_status cm_cpu_distances(const cm_distance_call *call);
cm_status cm_cpu_transpose(cm_type type, cm_block from, void *to);
cm_status cm_cpu_symmetrize(cm_type type, cm_block a, bool clear_lower);

cm_status cm_cpu_blas(cm_blas_routine routine, const cm_blas_call *call);
// Any of the routines that multiply, on doubles. The reference BLAS skips a zero factor, and so
// loses the NA or NaN of its product with a value that is not finite. This keeps it, as base R
// does.
cm_status cm_cpu_multiply_plainly(cm_blas_routine routine, const cm_blas_call *call,
                                  const double *a, const double *b, double *c);
bool cm_cpu_factors_are_finite(cm_blas_routine routine, const cm_blas_call *call, const double *a,
                               const double *b, const double *c);
cm_status cm_cpu_lu(cm_type type, cm_block a, int64_t *pivots, int *info);
cm_status cm_cpu_cholesky(cm_type type, cm_block a, int *info);
cm_status cm_cpu_qr(cm_type type, cm_block a, void *tau);
cm_status cm_cpu_svd(cm_spectral_call *call);
cm_status cm_cpu_symmetric_eigen(cm_spectral_call *call);
cm_status cm_cpu_general_eigen(cm_spectral_call *call);

cm_status cm_cpu_search(const cm_search_call *call);
cm_status cm_cpu_sparse_multiply(const cm_csr *a, const void *x, int64_t width, void *out);
cm_status cm_cpu_sparse_product(const cm_csr *a, const cm_csr *b, cm_csr_provider provide,
                                void *context, cm_csr *out);
cm_status cm_cpu_incomplete_lu(const cm_csr *a);
cm_status cm_cpu_solve_triangle(cm_sparse_triangle *t, const void *b, void *x);
cm_status cm_cpu_banded_multiply(const cm_banded_call *call);
cm_status cm_cpu_tridiagonal(cm_type type, cm_block diagonals, cm_block b);
cm_status cm_cpu_steps(const cm_step_call *calls, int period, int count);

#endif
