// The second tier. The interpreter runs a new program at once; one that has cost enough is compiled
// in the background, and takes over when it is ready. Both give the same bits.
#ifndef CM_CUDA_COMPILED_H
#define CM_CUDA_COMPILED_H

#include "cuda/context.h"

#ifdef __cplusplus
extern "C" {
#endif

// These two return CM_DECLINED, and record no failure, where the interpreter must serve.
cm_status cm_cuda_store_compiled(const cm_program *program, const cm_destination *to);
// `plan` is the Plan of cuda/reduce.cuh.
cm_status cm_cuda_reduce_compiled(const cm_program *program, cm_tally_kind kind, void *plan,
                                  unsigned blocks, unsigned threads);

void cm_cuda_finish_compiling(void);
void cm_cuda_drop_compiled(void);

#ifdef __cplusplus
}
#endif

#endif
