// Entry points that let the benchmarks and the tests see and steer the run-time compiler.
#include <stdlib.h>

#include "cuda/compilation.h"
#include "graph/compile.h"
#include "graph/evaluate.h"
#include "graph/reduce.h"
#include "r/handle.h"
#include "runtime/names.h"

SEXP cm_r_finish_compiling(void) {
  cm_device.backend->finish_compiling();
  return R_NilValue;
}

// Returns the policy that it replaces.
SEXP cm_r_compile_policy(SEXP name) {
  static const char *const names[] = {
      [CM_COMPILE_HOT] = "hot", [CM_COMPILE_NONE] = "none", [CM_COMPILE_ALL] = "all"};
  const int found = cm_find_name(cm_as_name(name), names, sizeof names / sizeof *names);
  if (found < 0) {
    return NULL;
  }
  SEXP previous = Rf_mkString(names[cm_device.compile_policy]);
  cm_device.compile_policy = (cm_compile_policy)found;
  return previous;
}

// The PTX of the kernel that would store `x`, or with a `reducer` reduce it. It needs no card. R's
// NULL in a build without CUDA.
SEXP cm_r_kernel_code(SEXP x, SEXP reducer) {
#ifdef CM_HAVE_CUDA
  // Every CUDA that we support knows this capability.
  cm_compiler_request request = {.capability = 80, .as_ptx = true};
  cm_reducer found = CM_REDUCE_SUM;
  cm_array *array = cm_operand(x);
  if (cm_prepare(array) != CM_OK ||
      (reducer != R_NilValue && cm_find_reducer(cm_as_name(reducer), &found) != CM_OK)) {
    return NULL;
  }
  cm_program program;
  cm_compile(array, &program);
  const cm_destination to = {
      .data = cm_device.staging, .type = array->type, .map = cm_identity_map()};
  cm_kernel_argument argument;
  cm_part_program(&program, reducer == R_NilValue ? &to : NULL, cm_kind_of(found), &request.form,
                  &argument);
  cm_compilation compilation;
  char *code =
      cm_start_compilation(&request, &compilation) ? cm_finish_compilation(&compilation) : NULL;
  if (code == NULL || !cm_own(code, free)) {
    free(code);
    cm_fail(CM_DEVICE_ERROR, "the kernel could not be compiled");
    return NULL;
  }
  return Rf_mkString(code);
#else
  (void)x, (void)reducer;
  return R_NilValue;
#endif
}
