// The CPU back end: host memory, plain loops, and R's BLAS and LAPACK.
#ifndef CM_CPU_H
#define CM_CPU_H

#include "core/backend.h"

extern const cm_backend cm_cpu_backend;

cm_status cm_cpu_allocate(size_t bytes, void **data);

cm_status cm_cpu_store(const cm_program *program, const cm_destination *to);
cm_status cm_cpu_reduce(const cm_program *program, const cm_reduction *how, void *out,
                        cm_type type);

cm_status cm_cpu_sample(const struct cm_sampling *sampling);

cm_status cm_cpu_scan(cm_reducer reducer, double *data, int64_t length);
cm_status cm_cpu_sort(double *keys, double *followers, int64_t length);
cm_status cm_cpu_which(const int32_t *mask, int64_t length, double *positions);
cm_status cm_cpu_transpose(cm_type type, cm_block from, void *to);
cm_status cm_cpu_reflect(cm_type type, cm_block a, bool clear_lower);

cm_status cm_cpu_blas(cm_blas_routine routine, const cm_blas_call *call);
cm_status cm_cpu_lu(cm_type type, cm_block a, int64_t *pivots, int *info);
cm_status cm_cpu_cholesky(cm_type type, cm_block a, int *info);

#endif
