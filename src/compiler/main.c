// The program kernel-compiler, which answers one request of cuda/compilation.h with NVRTC.
#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/kernel_source.h"
#include "cuda/compilation.h"

// The headers that a kernel includes travel in this program, as strings.
#define HEADERS(X)                                                                                 \
  X(cuda, add_batch, cuh)                                                                          \
  X(cuda, batch, cuh)                                                                              \
  X(cuda, compiled, cuh)                                                                           \
  X(cuda, quick_map, h)                                                                            \
  X(cuda, reduce, cuh)                                                                             \
  X(cuda, standard, cuh)                                                                           \
  X(cuda, typed, cuh)                                                                              \
  X(math, arithmetic, h)                                                                           \
  X(math, densities, h)                                                                            \
  X(math, distributions, h)                                                                        \
  X(math, element, h)                                                                              \
  X(math, gamma, h)                                                                                \
  X(math, gamma_beta, h)                                                                           \
  X(math, incomplete, h)                                                                           \
  X(math, index_map, h)                                                                            \
  X(math, location_scale, h)                                                                       \
  X(math, logarithm, h)                                                                            \
  X(math, operators, h) X(math, rounding, h) X(math, tails, h) X(math, tally, h) X(math, types, h)

#define PATH_OF(folder, stem, suffix) #folder "/" #stem "." #suffix
#define EMBED(folder, stem, suffix)                                                                \
  __asm__(".pushsection .rodata\ncm_text_of_" #stem                                                \
          ": .incbin \"" PATH_OF(folder, stem, suffix) "\"\n.byte 0\n.popsection");                \
  extern const char cm_text_of_##stem[] __attribute__((visibility("hidden")));
HEADERS(EMBED)

// cuda/standard.cuh stands in for C's headers, so those are empty.
#define HEADER_NAME(folder, stem, suffix) PATH_OF(folder, stem, suffix),
#define HEADER_TEXT(folder, stem, suffix) cm_text_of_##stem,
static const char *const header_names[] = {HEADERS(HEADER_NAME) "assert.h",
                                           "float.h",
                                           "math.h",
                                           "stdbool.h",
                                           "stddef.h",
                                           "stdint.h",
                                           "string.h"};
static const char *const header_texts[] = {HEADERS(HEADER_TEXT) "", "", "", "", "", "", ""};

static void require(bool done, const char *problem) {
  if (!done) {
    fprintf(stderr, "kernel-compiler: %s\n", problem);
    exit(EXIT_FAILURE);
  }
}

static void check(nvrtcResult result) {
  require(result == NVRTC_SUCCESS, nvrtcGetErrorString(result));
}

typedef struct {
  size_t bytes;
  char *data;
} text;

static text fetch(nvrtcProgram program, nvrtcResult (*measure)(nvrtcProgram, size_t *),
                  nvrtcResult (*copy)(nvrtcProgram, char *)) {
  text out = {0, NULL};
  check(measure(program, &out.bytes));
  out.data = malloc(out.bytes);
  require(out.data != NULL, "out of memory");
  check(copy(program, out.data));
  return out;
}

static text compile(const char *source, int capability, bool as_ptx) {
  char architecture[32];
  snprintf(architecture, sizeof architecture, "-arch=sm_%d", capability);
  const char *const options[] = {architecture, "-std=c++17", "--fmad=false", "-default-device"};
  nvrtcProgram program = NULL;
  check(nvrtcCreateProgram(&program, source, NULL, sizeof header_names / sizeof *header_names,
                           header_texts, header_names));
  if (nvrtcCompileProgram(program, sizeof options / sizeof *options, options) != NVRTC_SUCCESS) {
    require(false, fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).data);
  }
  return as_ptx ? fetch(program, nvrtcGetPTXSize, nvrtcGetPTX)
                : fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

int main(void) {
  int major = 0, minor = 0;
  check(nvrtcVersion(&major, &minor));
  // Another release's mathematical functions might not have the bits of the interpreter's.
  require(1000 * major + 10 * minor == CUDART_VERSION,
          "NVRTC is not from the toolkit of the build");

  cm_compiler_request request;
  require(read(STDIN_FILENO, &request, sizeof request) == sizeof request, "no request");
  text source = {0, NULL};
  FILE *stream = open_memstream(&source.data, &source.bytes);
  require(stream != NULL, "out of memory");
  cm_write_kernel(stream, &request.form);
  require(fclose(stream) == 0, "out of memory");

  const text code = compile(source.data, request.capability, request.as_ptx);
  fwrite(&code.bytes, sizeof code.bytes, 1, stdout);
  fwrite(code.data, 1, code.bytes, stdout);
  free(code.data);
  free(source.data);
  return EXIT_SUCCESS;
}
