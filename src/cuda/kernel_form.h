// A program, parted into the form that decides its kernel's source, and that kernel's argument.
// Addresses, sizes and numbers are in the argument, so one kernel serves them all.
#ifndef CM_CUDA_KERNEL_FORM_H
#define CM_CUDA_KERNEL_FORM_H

#include "cuda/quick_map.h"
#include "runtime/backend.h"

// The structs of cuda/compiled.cuh.
typedef enum { CM_NO_ACCESS, CM_RUN, CM_INDICES, CM_MAPPED, CM_SCATTERED } cm_access_kind;

typedef struct {
  uint8_t kind, type;
  uint8_t detail; // a map's steps, or the type of the positions
} cm_access;

// Below CM_FIRST_RESULT an operand is an input.
enum { CM_FIRST_RESULT = CM_MAX_SLOTS, CM_ARGUMENT = 2 * CM_MAX_SLOTS, CM_ZERO, CM_ONE, CM_ABSENT };

typedef struct {
  uint8_t op, type, domain;
  uint8_t operands[CM_MAX_OPERANDS];
} cm_form_step;

// It has no padding, so that it can be hashed and compared as bytes.
typedef struct {
  cm_access destination; // none for a reduction
  uint8_t tally_kind;
  uint8_t width, packs; // see store() in cuda/compiled.cuh
  uint8_t input_count, step_count;
  cm_access inputs[CM_MAX_SLOTS];
  cm_form_step steps[CM_MAX_SLOTS];
} cm_kernel_form;

// The members of the kernel's struct: the destination, the inputs, and then each step's table or
// constants. Each takes a whole number of words.
typedef struct {
  uint64_t
      words[(CM_MAX_SLOTS + 1) * (1 + sizeof(cm_quick_map) / sizeof(uint64_t)) + CM_MAX_CONSTANTS];
  size_t bytes;
} cm_kernel_argument;

// With no destination, for a reduction to a tally of this kind.
void cm_part_program(const cm_program *program, const cm_destination *to, cm_tally_kind kind,
                     cm_kernel_form *form, cm_kernel_argument *argument);

#endif
