/* The C API of cudamatrix, for other R packages, in C or C++. It needs no CUDA headers.
 *
 * Name cudamatrix under LinkingTo and Imports, and put importFrom(cudamatrix, gpubackend) in
 * NAMESPACE, so that it is loaded first. Then call through the table that cudamatrix() returns,
 * from R's main thread only. No function of the table raises an R error or throws.
 */
#ifndef CUDAMATRIX_H
#define CUDAMATRIX_H

#include <R_ext/Rdynload.h>
#include <stdint.h>

/* A later version only appends to the table, so compiled clients keep working. */
#define CUDAMATRIX_API_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

struct SEXPREC; /* what a SEXP points to */

typedef enum {
  CUDAMATRIX_OK = 0,
  CUDAMATRIX_INVALID = 1,
  CUDAMATRIX_OUT_OF_MEMORY = 2,
  CUDAMATRIX_DEVICE_ERROR = 3,
  CUDAMATRIX_INTERRUPTED = 4 /* by the user, or by an error in R itself such as a time limit */
} cudamatrix_status;

/* Logicals and integers take 32 bits, as in R. */
typedef enum {
  CUDAMATRIX_LOGICAL = 0,
  CUDAMATRIX_INTEGER = 1,
  CUDAMATRIX_FLOAT = 2,
  CUDAMATRIX_DOUBLE = 3
} cudamatrix_type;

/* The storage of a device array. It stays valid until the caller returns to R or evaluates R code,
 * or asks to write the same array. Work on `data` must go to `stream`, after which it needs no
 * wait.
 */
typedef struct {
  void *data; /* by columns; host memory if `device` is -1 */
  cudamatrix_type type;
  int64_t rows, cols; /* anything but a matrix is one column */
  int device;         /* CUDA's number, or -1 on the CPU back end */
  void *stream;       /* a cudaStream_t */
} cudamatrix_array;

typedef struct {
  /* Why the last call failed. */
  const char *(*last_error)(void);

  /* These take host buffers of CUDAMATRIX_DOUBLE or CUDAMATRIX_FLOAT, stored by columns, which need
   * not fit on the device. The caller owns `out`, which is m x n and must not overlap an input.
   * After a failure its contents are undefined. */
  /* a + b */
  cudamatrix_status (*add)(cudamatrix_type type, int64_t m, int64_t n, const void *a, const void *b,
                           void *out);
  /* a', where a is n x m */
  cudamatrix_status (*transpose)(cudamatrix_type type, int64_t m, int64_t n, const void *a,
                                 void *out);
  /* a b, where a is m x k and b is k x n */
  cudamatrix_status (*multiply)(cudamatrix_type type, int64_t m, int64_t n, int64_t k,
                                const void *a, const void *b, void *out);
  /* a b', where a is m x k and b is n x k */
  cudamatrix_status (*tcrossprod)(cudamatrix_type type, int64_t m, int64_t n, int64_t k,
                                  const void *a, const void *b, void *out);

  /* Other arrays may share this storage, so never write it. */
  cudamatrix_status (*read_array)(struct SEXPREC *x, cudamatrix_array *out);
  /* For a double or single array. A write changes `x` and its plain aliases, as axpygpu() does. */
  cudamatrix_status (*write_array)(struct SEXPREC *x, cudamatrix_array *out);
  /* A matrix whose elements the caller must set. `*x` is not protected. */
  cudamatrix_status (*new_matrix)(cudamatrix_type type, int64_t rows, int64_t cols,
                                  struct SEXPREC **x, cudamatrix_array *out);
} cudamatrix_api;

/* Raises an R error if cudamatrix is not loaded, or is older than this header. */
static inline const cudamatrix_api *cudamatrix(void) {
  typedef const cudamatrix_api *(*getter)(int version);
  return ((getter)(void (*)(void))R_GetCCallable("cudamatrix", "api"))(CUDAMATRIX_API_VERSION);
}

#ifdef __cplusplus
}
#endif

#endif
