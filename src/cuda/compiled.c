#include "cuda/compiled.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "cuda/compilation.h"
#include "runtime/device.h"

// A run costs its elements, and its launch as much as this many. A form is compiled once it has run
// twice and has cost as much as 128 launches.
#define LAUNCH_COST ((int64_t)1 << 16)
#define HOT_COST (128 * LAUNCH_COST)
#define MOST_AT_ONCE 7

// A form has its place in one set, where it displaces the least recently used.
#define SET_COUNT 512
#define SET_SIZE 8

typedef enum { COLD, COMPILING, READY, REFUSED } stage;

typedef struct {
  cm_kernel_form form;
  stage stage;
  int64_t cost, last_use;
  CUmodule module;
  CUfunction function;
  cm_compilation compilation; // while the stage is COMPILING
} kernel;

static kernel kernels[SET_COUNT][SET_SIZE];
static kernel *in_progress[MOST_AT_ONCE];
static int64_t use_count;

// CUDA's runtime loads compiled code only from 12.8 on. The driver is not linked, so that the
// package still loads on a machine that has none.
static struct {
  __typeof__(cuModuleLoadData) *load;
  __typeof__(cuModuleGetFunction) *find;
  __typeof__(cuLaunchKernel) *launch;
  __typeof__(cuModuleUnload) *unload;
} driver;

static void find_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_LAZY);
  *(void **)&driver.load = dlsym(library, "cuModuleLoadData");
  *(void **)&driver.find = dlsym(library, "cuModuleGetFunction");
  *(void **)&driver.launch = dlsym(library, "cuLaunchKernel");
  *(void **)&driver.unload = dlsym(library, "cuModuleUnload");
}

static void load(kernel *self) {
  char *code = cm_finish_compilation(&self->compilation);
  if (driver.load == NULL) {
    find_driver();
  }
  const bool loaded =
      code != NULL && driver.load(&self->module, code) == CUDA_SUCCESS &&
      driver.find(&self->function, self->module, CM_COMPILED_KERNEL) == CUDA_SUCCESS;
  free(code);
  self->stage = loaded ? READY : REFUSED;
}

static void load_built(bool wait) {
  for (int k = 0; k < MOST_AT_ONCE; k++) {
    if (in_progress[k] != NULL &&
        (wait || cm_compilation_has_ended(&in_progress[k]->compilation))) {
      load(in_progress[k]);
      in_progress[k] = NULL;
    }
  }
}

// If too many are in progress, the form's next run asks again.
static void start_compiling(kernel *self) {
  for (int k = 0; k < MOST_AT_ONCE && self->stage == COLD; k++) {
    if (in_progress[k] == NULL) {
      const cm_compiler_request request = {cm_cuda.capability, false, self->form};
      const bool started = cm_start_compilation(&request, &self->compilation);
      in_progress[k] = started ? self : NULL;
      self->stage = started ? COMPILING : REFUSED;
    }
  }
}

static void evict(kernel *self) {
  if (self->module != NULL) {
    cudaStreamSynchronize(cm_cuda.stream);
    driver.unload(self->module);
  }
  memset(self, 0, sizeof *self);
}

static kernel *set_of(const cm_kernel_form *form) {
  uint64_t hash = 0;
  for (size_t at = 0; at + sizeof hash <= sizeof *form; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, (const char *)form + at, sizeof word);
    hash = (hash ^ hash >> 29 ^ word) * 0x9E3779B97F4A7C15U;
  }
  return kernels[(hash >> 40) % SET_COUNT];
}

static kernel *find(const cm_kernel_form *form) {
  static_assert(MOST_AT_ONCE < SET_SIZE, "a set always has a kernel that is not being compiled");
  kernel *set = set_of(form);
  kernel *oldest = set;
  for (kernel *k = set; k < set + SET_SIZE; k++) {
    if (memcmp(&k->form, form, sizeof *form) == 0) {
      return k;
    }
    const bool is_older = k->stage != COMPILING && k->last_use < oldest->last_use;
    oldest = is_older || oldest->stage == COMPILING ? k : oldest;
  }
  evict(oldest);
  oldest->form = *form;
  return oldest;
}

// Counts a run of the form, and returns its kernel if that is ready.
static kernel *ready_kernel(const cm_kernel_form *form, int64_t length) {
  const bool at_once = cm_device.compile_policy == CM_COMPILE_ALL;
  kernel *self = find(form);
  const bool has_run = self->cost > 0;
  self->last_use = ++use_count;
  self->cost += self->cost < HOT_COST ? length + LAUNCH_COST : 0;
  if (self->stage < READY && (at_once || (has_run && self->cost >= HOT_COST))) {
    load_built(at_once);
    start_compiling(self);
    if (at_once) {
      load_built(true);
    }
  }
  return self->stage == READY ? self : NULL;
}

// As cm_part_program(), but returns the form's kernel, or NULL if the interpreter must serve.
static const kernel *kernel_for(const cm_program *program, const cm_destination *to,
                                cm_tally_kind kind, cm_kernel_argument *argument) {
  if (cm_device.compile_policy == CM_COMPILE_NONE || program->length == 0 ||
      program->start + program->length > INT32_MAX) {
    return NULL;
  }
  cm_kernel_form form;
  cm_part_program(program, to, kind, &form, argument);
  return ready_kernel(&form, program->length);
}

static cm_status launch(const kernel *self, unsigned blocks, unsigned threads,
                        cm_kernel_argument *argument, void *second) {
  void *arguments[] = {argument->words, second};
  const CUresult result = driver.launch(self->function, blocks, 1, 1, threads, 1, 1, 0,
                                        cm_cuda.stream, arguments, NULL);
  cm_device.counters.compiled_passes += 1;
  // The driver and the runtime number their errors alike.
  return cm_cuda_check((cudaError_t)result, "launching a kernel");
}

cm_status cm_cuda_store_compiled(const cm_program *program, const cm_destination *to) {
  cm_kernel_argument argument;
  const kernel *self = kernel_for(program, to, CM_TALLY_SUM, &argument);
  if (self == NULL) {
    return CM_DECLINED;
  }
  uint32_t length = (uint32_t)program->length;
  const uint32_t each = CM_COMPILED_THREADS * self->form.width * self->form.packs;
  return launch(self, (length + each - 1) / each, CM_COMPILED_THREADS, &argument, &length);
}

cm_status cm_cuda_reduce_compiled(const cm_program *program, cm_tally_kind kind, void *plan,
                                  unsigned blocks, unsigned threads) {
  cm_kernel_argument argument;
  const kernel *self = kernel_for(program, NULL, kind, &argument);
  return self != NULL ? launch(self, blocks, threads, &argument, plan) : CM_DECLINED;
}

void cm_cuda_finish_compiling(void) { load_built(true); }

void cm_cuda_drop_compiled(void) {
  cm_cuda_finish_compiling();
  for (int set = 0; set < SET_COUNT; set++) {
    for (int k = 0; k < SET_SIZE; k++) {
      evict(&kernels[set][k]);
    }
  }
}
