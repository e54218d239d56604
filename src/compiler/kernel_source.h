// Writes a form's kernel as CUDA C++, in the terms of cuda/compiled.cuh.
#ifndef CM_KERNEL_SOURCE_H
#define CM_KERNEL_SOURCE_H

#include <stdio.h>

#include "cuda/kernel_form.h"

void cm_write_kernel(FILE *out, const cm_kernel_form *form);

#endif
