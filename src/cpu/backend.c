#include <stdlib.h>
#include <unistd.h>

#include "cpu/cpu.h"
#include "runtime/memory.h"

static size_t physical_memory(void) {
  return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

static cm_status allocate(size_t bytes, void **data) {
  *data = malloc(bytes);
  return *data != NULL ? CM_OK : cm_fail(CM_OUT_OF_MEMORY, "cannot allocate %zu bytes", bytes);
}

cm_status cm_cpu_allocate(size_t bytes, void **data) {
  *data = NULL;
  CM_TRY(cm_may_allocate());
  return allocate(bytes, data);
}

static cm_status copy(void *to, const void *from, size_t bytes) {
  memcpy(to, from, bytes);
  return CM_OK;
}

static cm_status count_devices(int *count) {
  *count = 1;
  return CM_OK;
}

static cm_status describe(int device, cm_device_info *info) {
  (void)device;
  *info = (cm_device_info){.name = "CPU", .memory = (double)physical_memory()};
  return CM_OK;
}

static cm_status open_device(int device, size_t *capacity) {
  (void)device;
  // malloc rarely refuses, so without a limit of ours the system would kill R instead.
  *capacity = physical_memory() / 2;
  return CM_OK;
}

static void do_nothing(void) {}

static cm_status always_ready(void) { return CM_OK; }

static void *no_stream(void) { return NULL; }

static void *mailbox(void) {
  static double memory[CM_MAILBOX_BYTES / sizeof(double)];
  return memory;
}

static cm_status available(double *bytes) {
  *bytes = INFINITY;
  return CM_OK;
}

static cm_status transfer(const cm_transfer *jobs, int count, bool from_mark, int threads) {
  (void)from_mark;
  (void)threads;
  for (const cm_transfer *job = jobs; job < jobs + count; job++) {
    if (job->data != NULL) {
      cm_move_packed(job, 0, job->rows * job->cols, job->data);
    }
  }
  return CM_OK;
}

const cm_backend cm_cpu_backend = {
    .name = "cpu",
    .count_devices = count_devices,
    .describe = describe,
    .open = open_device,
    .close = do_nothing,
    .check_usable = always_ready,
    .synchronize = always_ready,
    .mailbox = mailbox,
    .stream = no_stream,
    .allocate = allocate,
    .release = free,
    .copy = copy,
    .available = available,
    .transfer = transfer,
    .mark = always_ready,
    .store = cm_cpu_store,
    .finish_compiling = do_nothing,
    .move = cm_cpu_move,
    .reduce = cm_cpu_reduce,
    .scan = cm_cpu_scan,
    .sort = cm_cpu_sort,
    .select = cm_cpu_select,
    .filter = cm_cpu_filter,
    .drop_repeats = cm_cpu_drop_repeats,
    .group_sums = cm_cpu_group_sums,
    .sample = cm_cpu_sample,
    .distances = cm_cpu_distances,
    .transpose = cm_cpu_transpose,
    .symmetrize = cm_cpu_symmetrize,
    .blas = cm_cpu_blas,
    .lu = cm_cpu_lu,
    .cholesky = cm_cpu_cholesky,
    .qr = cm_cpu_qr,
    .svd = cm_cpu_svd,
    .symmetric_eigen = cm_cpu_symmetric_eigen,
    .general_eigen = cm_cpu_general_eigen,
    .search = cm_cpu_search,
    .sparse_multiply = cm_cpu_sparse_multiply,
    .sparse_product = cm_cpu_sparse_product,
    .incomplete_lu = cm_cpu_incomplete_lu,
    .solve_triangle = cm_cpu_solve_triangle,
    .drop_plan = free,
    .banded_multiply = cm_cpu_banded_multiply,
    .tridiagonal = cm_cpu_tridiagonal,
    .steps = cm_cpu_steps,
};
