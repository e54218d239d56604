// The primitives that a back end provides.
//
// Pointers are device pointers unless named `host`. Work runs in the order it was issued, and may
// still be running when a primitive returns. Sizes are positive unless a comment allows zero.
#ifndef CM_BACKEND_H
#define CM_BACKEND_H

#include "math/distance.h"
#include "math/steps.h"
#include "math/tally.h"
#include "runtime/ordering.h"
#include "runtime/packing.h"
#include "runtime/program.h"
#include "runtime/status.h"

#define CM_MOST_TRANSFERS 4
#define CM_MAILBOX_BYTES 4096

typedef struct {
  char name[256];
  char uuid[33]; // the same in every process that sees this card
  double memory;
  int major, minor, multiprocessors, clock_khz, warp_size, shared_memory, block_threads;
  int block_limits[3], grid_limits[3];
} cm_device_info;

#define CM_BLAS_ROUTINES(X)                                                                        \
  X(GEMV, "gemv")                                                                                  \
  X(GBMV, "gbmv")                                                                                  \
  X(SYMV, "symv")                                                                                  \
  X(SBMV, "sbmv")                                                                                  \
  X(TRSV, "trsv")                                                                                  \
  X(TBMV, "tbmv")                                                                                  \
  X(TBSV, "tbsv")                                                                                  \
  X(GEMM, "gemm")                                                                                  \
  X(SYMM, "symm")                                                                                  \
  X(TRMM, "trmm")                                                                                  \
  X(TRSM, "trsm")                                                                                  \
  X(SYRK, "syrk")                                                                                  \
  X(SYR2K, "syr2k")

#define CM_ROUTINE_ID(id, name) CM_##id,
typedef enum { CM_BLAS_ROUTINES(CM_ROUTINE_ID) CM_BLAS_ROUTINE_COUNT } cm_blas_routine;
#undef CM_ROUTINE_ID

// A column-major matrix, or a vector as one column. `rows` is also the leading dimension.
typedef struct {
  void *data;
  int64_t rows, cols;
} cm_block;

// BLAS wants a leading dimension of at least 1, even for an empty matrix.
static inline int64_t cm_leading(cm_block x) { return x.rows > 0 ? x.rows : 1; }

// The arguments of a BLAS routine, under BLAS's names. The operand that it writes is always `c`.
// A vector routine's order is `m`, and gbmv's kl is `k`. For syrk and syr2k, `k` may be zero.
typedef struct {
  cm_type type;
  bool trans_a, trans_b, upper, unit, right;
  int64_t m, n, k, ku;
  double alpha, beta;
  cm_block a, b, c;
} cm_blas_call;

// A decomposition of the square matrix `a`, which it destroys. `left` and `right` receive vectors.
typedef struct {
  cm_type type;
  cm_block a;
  void *values, *left, *right;
  bool vectors;
  bool fast;             // allows a method whose result the caller must check
  bool right_transposed; // set by the back end
  int info;              // likewise; positive if the iteration failed
} cm_spectral_call;

// One triangle of a sparse matrix. The back end makes `plan` at the first solve, if it needs one.
typedef struct {
  cm_csr matrix;
  bool upper;
  void *plan;
} cm_sparse_triangle;

// Gives a matrix whose count has become known the memory for its entries.
typedef cm_status (*cm_csr_provider)(cm_csr *matrix, void *context);

// For a primitive that has no version in this type.
static inline cm_status cm_lacks_type(cm_type type) {
  return cm_fail(CM_INVALID, "this operation cannot take type '%s'", cm_traits(type)->name);
}

struct cm_sampling; // see math/samplers.h

typedef struct {
  const char *name;

  // These two need no open device, and open none.
  cm_status (*count_devices)(int *count);
  cm_status (*describe)(int device, cm_device_info *info);
  // Yields the default limit on array memory.
  cm_status (*open)(int device, size_t *capacity);
  void (*close)(void);
  // Fails if this process can no longer use the open device.
  cm_status (*check_usable)(void);
  cm_status (*synchronize)(void);
  // CM_MAILBOX_BYTES that work can write, and that the host can read after synchronize().
  void *(*mailbox)(void);
  // The CUDA stream that holds the work, or NULL.
  void *(*stream)(void);

  // Slabs for runtime/heap.h. Both may be slow, and a release waits for the work that has been
  // issued.
  cm_status (*allocate)(size_t bytes, void **data);
  void (*release)(void *data);
  cm_status (*copy)(void *to, const void *from, size_t bytes);
  // The bytes that arrays could still get, given what other programs hold.
  cm_status (*available)(double *bytes);
  // Runs up to CM_MOST_TRANSFERS at once, and is done with the host's memory when it returns. If
  // `from_mark`, they follow only the work issued before the last mark, and overlap the rest. With
  // 0 `threads` the back end chooses their number.
  cm_status (*transfer)(const cm_transfer *jobs, int count, bool from_mark, int threads);
  cm_status (*mark)(void);

  // An input may be the destination itself if both use the identity map.
  cm_status (*store)(const cm_program *program, const cm_destination *to);
  // Waits for the programs that are being compiled in the background.
  void (*finish_compiling)(void);
  // Up to CM_MOST_MOVES copies. If none is longer than CM_LONGEST_ORDERED_MOVE, each ends before
  // the next begins. Otherwise only element i of one is sure to be done before element i of the
  // next.
  cm_status (*move)(const cm_move *moves, int count);
  cm_status (*reduce)(const cm_program *program, const cm_reduction *how, void *out, cm_type type);
  cm_status (*scan)(const cm_scan_call *call);
  cm_status (*sort)(const cm_sort_call *call);
  cm_status (*select)(const cm_rank_call *call);
  cm_status (*filter)(cm_filter_call *call);
  cm_status (*drop_repeats)(const cm_repeats_call *call);
  cm_status (*group_sums)(const cm_group_call *call);
  cm_status (*sample)(const struct cm_sampling *sampling);

  cm_status (*distances)(const cm_distance_call *call);
  cm_status (*transpose)(cm_type type, cm_block from, void *to);
  // Copies the strict lower triangle of a square matrix to the upper, and may then zero it.
  cm_status (*symmetrize)(cm_type type, cm_block a, bool clear_lower);
  cm_status (*blas)(cm_blas_routine routine, const cm_blas_call *call);
  // These follow LAPACK's getrf, potrf, geqrf, gesvd, syevd and geev. A triangle is the lower one.
  cm_status (*lu)(cm_type type, cm_block a, int64_t *host_pivots, int *host_info);
  cm_status (*cholesky)(cm_type type, cm_block a, int *host_info);
  cm_status (*qr)(cm_type type, cm_block a, void *tau);
  cm_status (*svd)(cm_spectral_call *call);
  // Leaves the vectors in `a`.
  cm_status (*symmetric_eigen)(cm_spectral_call *call);
  // Yields the real parts and then the imaginary ones, and right vectors only. May decline.
  cm_status (*general_eigen)(cm_spectral_call *call);

  cm_status (*search)(const cm_search_call *call);
  // `x` and `out` are stored by rows of `width` elements.
  cm_status (*sparse_multiply)(const cm_csr *a, const void *x, int64_t width, void *out);
  // `out` comes with its starts, and no entries. May decline.
  cm_status (*sparse_product)(const cm_csr *a, const cm_csr *b, cm_csr_provider provide,
                              void *context, cm_csr *out);
  // In place, with no fill and no pivoting. Every diagonal entry is stored.
  cm_status (*incomplete_lu)(const cm_csr *a);
  cm_status (*solve_triangle)(cm_sparse_triangle *t, const void *b, void *x);
  void (*drop_plan)(void *plan);
  cm_status (*banded_multiply)(const cm_banded_call *call);
  // As LAPACK's gtsv, with the three diagonals laid out as in cm_bands. It reports no singularity.
  cm_status (*tridiagonal)(cm_type type, cm_block diagonals, cm_block b);
  // Runs `count` steps, cycling through the `period` given ones.
  cm_status (*steps)(const cm_step_call *calls, int period, int count);
} cm_backend;

#endif
