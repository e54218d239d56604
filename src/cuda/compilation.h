// Compiles a form's kernel, in a process of its own: src/compiler/. NVRTC takes over the handler of
// SIGINT while it works, so inside R an interrupt could crash it. None of this needs a card.
#ifndef CM_CUDA_COMPILATION_H
#define CM_CUDA_COMPILATION_H

#include <sys/types.h>

#include "cuda/kernel_form.h"

// It takes the form's argument, and then the length as 32 bits, or a reduction's Plan.
#define CM_COMPILED_KERNEL "compiled_kernel"

// The compiler reads this from its standard input. To the same file it adds the code's size as a
// size_t, and then the code.
typedef struct {
  int capability;
  bool as_ptx; // and not as machine code
  cm_kernel_form form;
} cm_compiler_request;

typedef struct {
  pid_t process;
  int file;
} cm_compilation;

bool cm_start_compilation(const cm_compiler_request *request, cm_compilation *out);
bool cm_compilation_has_ended(cm_compilation *self);
// Waits for the code, which is released with free(). NULL if it could not be made.
char *cm_finish_compilation(cm_compilation *self);

#endif
