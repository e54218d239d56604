#include "r/device.h"

#include <stdlib.h>

#include "cpu/cpu.h"
#include "cuda/backend.h"
#include "graph/evaluate.h"
#include "graph/reclaim.h"
#include "r/collector.h"
#include "r/guard.h"
#include "r/handle.h"
#include "runtime/memory.h"
#include "runtime/names.h"

typedef enum { AUTO, CUDA, CPU, CHOICE_COUNT } backend_choice;

static cm_status read_choice(backend_choice *out) {
  static const char *const names[] = {"auto", "cuda", "cpu"};
  const char *name = getenv("CUDAMATRIX_BACKEND");
  const int found =
      name == NULL || name[0] == '\0' ? AUTO : cm_find_name(name, names, CHOICE_COUNT);
  *out = (backend_choice)found;
  return found >= 0 ? CM_OK
                    : cm_fail(CM_INVALID,
                              "CUDAMATRIX_BACKEND must be auto, cuda or cpu, not '%.40s'", name);
}

// These two return a null pointer after recording a failure. Neither opens a card: that takes some
// of its memory, and fails if another process has it to itself.
static const cm_backend *find_cuda(void) {
#ifdef CM_HAVE_CUDA
  int count = 0;
  return cm_cuda_backend.count_devices(&count) == CM_OK ? &cm_cuda_backend : NULL;
#else
  cm_fail(CM_DEVICE_ERROR, "cudamatrix was built without CUDA");
  return NULL;
#endif
}

static const cm_backend *find_backend(void) {
  backend_choice choice = AUTO;
  if (cm_device.backend != NULL || read_choice(&choice) != CM_OK) {
    return cm_device.backend;
  }
  const cm_backend *cuda = choice != CPU ? find_cuda() : NULL;
  return cuda != NULL || choice == CUDA ? cuda : &cm_cpu_backend;
}

// The CPU stands in for the default card only, and not for another that the user has named.
static cm_status open_first_device(int index) {
  backend_choice choice = AUTO;
  CM_TRY(read_choice(&choice));
  if (choice == CPU) {
    return cm_open_device(&cm_cpu_backend, 0);
  }
  const cm_backend *cuda = find_cuda();
  const cm_status status = cuda != NULL ? cm_open_device(cuda, index) : CM_DEVICE_ERROR;
  if (status == CM_OK || choice == CUDA || index > 0) {
    return status;
  }
  const cm_failure reason = *cm_last_failure();
  CM_TRY(cm_open_device(&cm_cpu_backend, 0));
  cm_call_back("announce_cpu_backend", Rf_mkString(reason.message));
  return CM_OK;
}

// Yields 0 for an option that is not set.
static cm_status read_option(SEXP name, double *out) {
  SEXP value = Rf_GetOption1(name);
  *out = Rf_isNumeric(value) && Rf_xlength(value) == 1 ? Rf_asReal(value) : 0;
  return value == R_NilValue || *out >= 1
             ? CM_OK
             : cm_fail(CM_INVALID, "option %s must be NULL or one number, at least 1",
                       CHAR(PRINTNAME(name)));
}

cm_status cm_ready_device(void) {
  static SEXP limit_option, threads_option;
  if (threads_option == NULL) {
    limit_option = Rf_install("cudamatrix.memory_limit");
    threads_option = Rf_install("cudamatrix.threads");
  }
  CM_TRY(cm_device.backend == NULL ? open_first_device(0) : CM_OK);
  double threads = 0;
  CM_TRY(read_option(limit_option, &cm_device.memory_limit));
  CM_TRY(read_option(threads_option, &threads));
  cm_device.threads = (int)fmin(threads, INT16_MAX);
  return cm_device.backend->check_usable();
}

SEXP cm_r_backend(void) { return Rf_mkString(cm_device.backend->name); }

static SEXP integers(const int *values, int count) {
  SEXP out = Rf_allocVector(INTSXP, count);
  memcpy(INTEGER(out), values, (size_t)count * sizeof *values);
  return out;
}

static SEXP describe(const cm_device_info *info) {
  const char *names[] = {"name",         "memory",      "capability",    "multiprocessors",
                         "clock_khz",    "warp_size",   "shared_memory", "block_threads",
                         "block_limits", "grid_limits", "uuid",          ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(out, 0, Rf_mkString(info->name));
  SET_VECTOR_ELT(out, 1, Rf_ScalarReal(info->memory));
  SET_VECTOR_ELT(out, 2, integers((int[]){info->major, info->minor}, 2));
  SET_VECTOR_ELT(out, 3, integers(&info->multiprocessors, 1));
  SET_VECTOR_ELT(out, 4, integers(&info->clock_khz, 1));
  SET_VECTOR_ELT(out, 5, integers(&info->warp_size, 1));
  SET_VECTOR_ELT(out, 6, integers(&info->shared_memory, 1));
  SET_VECTOR_ELT(out, 7, integers(&info->block_threads, 1));
  SET_VECTOR_ELT(out, 8, integers(info->block_limits, 3));
  SET_VECTOR_ELT(out, 9, integers(info->grid_limits, 3));
  SET_VECTOR_ELT(out, 10, Rf_mkString(info->uuid));
  UNPROTECT(1);
  return out;
}

// A list of the back end's name and its devices.
SEXP cm_r_devices(void) {
  const cm_backend *backend = find_backend();
  int count = 0;
  if (backend == NULL || backend->count_devices(&count) != CM_OK) {
    cm_raise();
  }
  SEXP out = PROTECT(cm_new_list((const char *[]){"backend", "devices", ""}));
  cm_put(out, 0, Rf_mkString(backend->name));
  cm_put(out, 1, Rf_allocVector(VECSXP, count));
  for (int k = 0; k < count; k++) {
    cm_device_info info;
    if (backend->describe(k, &info) != CM_OK) {
      cm_raise();
    }
    cm_put(VECTOR_ELT(out, 1), k, describe(&info));
  }
  UNPROTECT(1);
  return out;
}

static cm_status switch_device(int index) {
  const cm_backend *backend = cm_device.backend;
  const int previous = cm_device.index;
  if (backend == NULL) {
    return open_first_device(index);
  }
  if (index == previous) {
    return CM_OK;
  }
  cm_run_collector(true);
  if (cm_device.counters.bytes_live > 0) {
    return cm_fail(CM_INVALID,
                   "cannot change device while arrays are on device %d: gather them, "
                   "then remove or free them",
                   previous + 1);
  }
  if (cm_open_device(backend, index) == CM_OK) {
    return CM_OK;
  }
  const cm_failure failure = *cm_last_failure();
  CM_TRY(cm_open_device(backend, previous));
  return cm_fail(CM_DEVICE_ERROR, "%s", failure.message);
}

SEXP cm_r_use_device(SEXP number) {
  if (number != R_NilValue && switch_device(Rf_asInteger(number) - 1) != CM_OK) {
    cm_raise();
  }
  return Rf_ScalarInteger(cm_device.index + 1);
}

// Looks inside lists too.
static cm_status store_all(SEXP x) {
  R_CheckStack();
  if (cm_is_device_array(x)) {
    CM_NEED(cm_store(cm_operand(x)));
  }
  for (R_xlen_t k = 0; TYPEOF(x) == VECSXP && k < XLENGTH(x); k++) {
    CM_TRY(store_all(VECTOR_ELT(x, k)));
  }
  return CM_OK;
}

SEXP cm_r_store(SEXP x) { return store_all(x) == CM_OK ? x : NULL; }

SEXP cm_r_synchronize(SEXP x) {
  return store_all(x) == CM_OK && cm_wait() == CM_OK ? R_NilValue : NULL;
}

SEXP cm_r_collect(void) {
  cm_run_collector(false);
  return R_NilValue;
}

SEXP cm_r_give_back(void) {
  cm_give_back_idle_memory();
  return R_NilValue;
}

SEXP cm_r_capacity(void) { return Rf_ScalarReal((double)cm_device.capacity); }

SEXP cm_r_room(SEXP wanted) {
  double room = 0;
  return cm_find_room(Rf_asReal(wanted), &room) == CM_OK ? Rf_ScalarReal(room) : NULL;
}

SEXP cm_r_ration_allocations(SEXP granted, SEXP refused) {
  return Rf_ScalarLogical(cm_ration_allocations(Rf_asReal(granted), Rf_asReal(refused)));
}

#define COUNTER_NAME(name) #name,
#define COUNTER_VALUE(name) cm_device.counters.name,

SEXP cm_r_counters(void) {
  const char *names[] = {CM_COUNTERS(COUNTER_NAME) ""};
  const double values[] = {CM_COUNTERS(COUNTER_VALUE)};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  for (R_xlen_t k = 0; k < XLENGTH(out); k++) {
    SET_VECTOR_ELT(out, k, Rf_ScalarReal(values[k]));
  }
  UNPROTECT(1);
  return out;
}
