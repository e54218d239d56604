// Iterative solvers for A x = b, whatever the storage of A.
#ifndef CM_KRYLOV_H
#define CM_KRYLOV_H

#include "sparse/banded.h"
#include "sparse/sparse.h"

typedef enum { CM_JACOBI, CM_CG, CM_BICGSTAB, CM_GMRES } cm_method;

// Exactly one of the three has arrays.
typedef struct {
  cm_matrix dense;
  cm_sparse sparse;
  cm_banded banded;
} cm_any_matrix;

typedef struct {
  cm_method method;
  cm_any_matrix a;
  cm_array *b, *start;
  cm_array *diagonal;     // for Jacobi's method, or as a preconditioner; may be NULL
  cm_sparse lower, upper; // the other preconditioner; may have no arrays
  double tolerance;       // relative to b; 0 asks for exactly `most` iterations
  double omega;
  int64_t most, restart;
  // Called every few iterations. It may leave by longjmp, as the scope owns everything.
  void (*report)(void *context, int64_t iterations, double residual);
  void *context;
} cm_problem;

typedef enum { CM_SOLVED, CM_EXHAUSTED, CM_BROKE_DOWN, CM_DIVERGED, CM_STAGNATED } cm_outcome;

typedef struct {
  cm_outcome outcome;
  cm_array *x;
  int64_t iterations;
  double *residuals; // one more than the iterations, and owned by the scope
} cm_solution;

// `b` and `start` must be finite, and not empty.
cm_status cm_iterate(const cm_problem *problem, cm_solution *out);

#endif
