#include "r/c_api.h"

#include <limits.h>

#include "graph/evaluate.h"
#include "r/guard.h"
#include "r/payload.h"
#include "r/tiled.h"

#include <cudamatrix.h>

#define MOST_ELEMENTS 0x1p52

_Static_assert((int)CUDAMATRIX_FLOAT == (int)CM_SINGLE &&
                   (int)CUDAMATRIX_DOUBLE == (int)CM_DOUBLE &&
                   (int)CUDAMATRIX_DEVICE_ERROR == (int)CM_DEVICE_ERROR,
               "the public enumerations must match the engine's");

typedef struct {
  SEXP (*entry)(const void *arguments);
  const void *arguments;
  SEXP value;
  bool finished;
} request;

static SEXP attempt_request(void *data) {
  request *self = data;
  self->value = cm_run_entry(self->entry, self->arguments);
  return R_NilValue;
}

// The R errors that can arise here are R's own lack of memory, and its time limit.
static SEXP record_r_error(SEXP condition, void *data) {
  ((request *)data)->finished = false;
  cm_fail(CM_INVALID, "%s", cm_as_name(cm_call_back("conditionMessage", condition)));
  return R_NilValue;
}

static void run_request(void *data) {
  request *self = data;
  self->finished = true;
  R_tryCatchError(attempt_request, self, record_r_error, self);
}

// Nothing may jump over the caller's frames, which can hold C++ objects.
static cudamatrix_status contained(SEXP (*entry)(const void *), const void *arguments) {
  request self = {entry, arguments, NULL, false};
  if (!R_ToplevelExec(run_request, &self)) {
    cm_fail(CM_INVALID, "the call was interrupted");
    return CUDAMATRIX_INTERRUPTED;
  }
  if (!self.finished) {
    return CUDAMATRIX_INTERRUPTED;
  }
  return self.value != NULL ? CUDAMATRIX_OK : (cudamatrix_status)cm_last_failure()->status;
}

static const char *last_error(void) { return cm_last_failure()->message; }

typedef enum { ADD, TRANSPOSE, MULTIPLY, TCROSSPROD } operation;

typedef struct {
  operation what;
  cm_host_job job;
} buffer_call;

static void check_interrupt(void *context, double share) {
  (void)context;
  (void)share;
  R_CheckUserInterrupt();
}

static uintptr_t end_of(cm_host_matrix x) {
  return (uintptr_t)x.data + (size_t)(x.rows * x.cols) * cm_type_size(x.type);
}

static cm_status check_buffers(const cm_host_job *job) {
  if (job->type != CM_SINGLE && job->type != CM_DOUBLE) {
    return cm_fail(CM_INVALID, "'type' must be CUDAMATRIX_DOUBLE or CUDAMATRIX_FLOAT");
  }
  const cm_host_matrix out = job->matrices[CM_RESULT];
  for (int role = CM_RESULT; role >= 0; role--) {
    const cm_host_matrix x = job->matrices[role];
    if (x.rows < 0 || x.cols < 0 || (double)x.rows * (double)x.cols > MOST_ELEMENTS) {
      return cm_fail(CM_INVALID, "a matrix cannot be %.0f x %.0f", (double)x.rows, (double)x.cols);
    }
    if (x.data == NULL && x.rows * x.cols > 0) {
      return cm_fail(CM_INVALID, "a buffer is a null pointer");
    }
    if (role != CM_RESULT && x.rows * x.cols > 0 && out.rows * out.cols > 0 &&
        (uintptr_t)x.data < end_of(out) && (uintptr_t)out.data < end_of(x)) {
      return cm_fail(CM_INVALID, "'out' overlaps an input");
    }
  }
  return CM_OK;
}

static cm_status operate(const buffer_call *call) {
  CM_TRY(check_buffers(&call->job));
  switch (call->what) {
  case ADD:
    return cm_tiled_add(&call->job);
  case TRANSPOSE:
    return cm_tiled_transpose(&call->job);
  default:
    return cm_tiled_product(&call->job, false, call->what == TCROSSPROD);
  }
}

static SEXP run_buffer_call(const void *call) { return operate(call) == CM_OK ? R_NilValue : NULL; }

static cm_host_matrix buffer(cudamatrix_type type, const void *data, int64_t rows, int64_t cols) {
  return (cm_host_matrix){(void *)data, (cm_type)type, rows, cols};
}

static cudamatrix_status on_buffers(operation what, cm_host_matrix a, cm_host_matrix b,
                                    cm_host_matrix out) {
  return contained(run_buffer_call,
                   &(buffer_call){what, {{a, b, out}, out.type, check_interrupt, NULL}});
}

static cudamatrix_status add(cudamatrix_type type, int64_t m, int64_t n, const void *a,
                             const void *b, void *out) {
  return on_buffers(ADD, buffer(type, a, m, n), buffer(type, b, m, n), buffer(type, out, m, n));
}

static cudamatrix_status transpose(cudamatrix_type type, int64_t m, int64_t n, const void *a,
                                   void *out) {
  return on_buffers(TRANSPOSE, buffer(type, a, n, m), buffer(type, a, n, m),
                    buffer(type, out, m, n));
}

static cudamatrix_status multiply(cudamatrix_type type, int64_t m, int64_t n, int64_t k,
                                  const void *a, const void *b, void *out) {
  return on_buffers(MULTIPLY, buffer(type, a, m, k), buffer(type, b, k, n),
                    buffer(type, out, m, n));
}

static cudamatrix_status tcrossprod(cudamatrix_type type, int64_t m, int64_t n, int64_t k,
                                    const void *a, const void *b, void *out) {
  return on_buffers(TCROSSPROD, buffer(type, a, m, k), buffer(type, b, n, k),
                    buffer(type, out, m, n));
}

typedef struct {
  SEXP x;
  cudamatrix_array *out;
} array_call;

// `stored` must be the payload's own array, which outlives the scope.
static SEXP describe(SEXP x, cm_array *stored, cudamatrix_array *out) {
  if (x == NULL || stored == NULL) {
    return NULL;
  }
  if (!cm_has_payload(x) || stored != cm_payload_array(x)) {
    cm_fail(CM_INVALID, "'x' has lost its place on the device: use creategpu()");
    return NULL;
  }
  stored->pinned = true;
  void *stream = cm_backend_in_order()->stream();
  const bool is_matrix = Rf_isMatrix(x);
  *out = (cudamatrix_array){stored->data,
                            (cudamatrix_type)stored->type,
                            is_matrix ? Rf_nrows(x) : XLENGTH(x),
                            is_matrix ? Rf_ncols(x) : 1,
                            stream != NULL ? cm_device.index : -1,
                            stream};
  return x;
}

static SEXP run_read(const void *arguments) {
  const array_call *call = arguments;
  if (!cm_is_device_array(call->x)) {
    cm_fail(CM_INVALID, "'x' must be a dense device array: use creategpu()");
    return NULL;
  }
  return describe(call->x, cm_store(cm_operand(call->x)), call->out);
}

static SEXP run_write(const void *arguments) {
  const array_call *call = arguments;
  const cm_target target = cm_target_of(call->x, "x");
  cm_array *own = target.writable || target.array == NULL ? target.array : cm_copy(target.array);
  return describe(cm_commit(call->x, own), own, call->out);
}

static cudamatrix_status read_array(SEXP x, cudamatrix_array *out) {
  return contained(run_read, &(array_call){x, out});
}

static cudamatrix_status write_array(SEXP x, cudamatrix_array *out) {
  return contained(run_write, &(array_call){x, out});
}

typedef struct {
  cm_host_matrix shape;
  SEXP holder;
  cudamatrix_array *out;
} creation;

static SEXP run_creation(const void *arguments) {
  const creation *call = arguments;
  const cm_host_matrix shape = call->shape;
  if ((unsigned)shape.type > CM_DOUBLE || shape.rows < 0 || shape.cols < 0 ||
      shape.rows > INT_MAX || shape.cols > INT_MAX) {
    cm_fail(CM_INVALID, "a matrix needs a valid type, and extents from 0 to %d", INT_MAX);
    return NULL;
  }
  cm_array *stored = cm_new_stored(shape.type, shape.rows * shape.cols);
  SEXP x = cm_wrap_matrix(cm_shaped(stored, shape.rows, shape.cols));
  return cm_put(call->holder, 0, x) ? describe(x, stored, call->out) : NULL;
}

static SEXP created; // protects a new matrix until the caller has it

static cudamatrix_status new_matrix(cudamatrix_type type, int64_t rows, int64_t cols, SEXP *x,
                                    cudamatrix_array *out) {
  const cudamatrix_status status =
      contained(run_creation, &(creation){buffer(type, NULL, rows, cols), created, out});
  *x = VECTOR_ELT(created, 0);
  SET_VECTOR_ELT(created, 0, R_NilValue);
  return status;
}

static const cudamatrix_api *api(int version) {
  static const cudamatrix_api table = {last_error, add,        transpose,   multiply,
                                       tcrossprod, read_array, write_array, new_matrix};
  if (version > CUDAMATRIX_API_VERSION) {
    Rf_error("the calling package needs version %d of the C API: update cudamatrix", version);
  }
  return &table;
}

void cm_register_c_api(void) {
  created = Rf_allocVector(VECSXP, 1);
  R_PreserveObject(created);
  R_RegisterCCallable("cudamatrix", "api", (DL_FUNC)(void (*)(void))api);
}
