// The QR factorization of a matrix with at least as many rows as columns, for callers that need
// only R and products with Q. It takes the fastest method that the matrix's condition allows.
#ifndef CM_TALL_QR_H
#define CM_TALL_QR_H

#include "dense/householder.h"
#include "dense/triangular.h"

// Q is `basis` times the inverse of `correction`, or with no basis it is `reflectors`.
typedef struct {
  cm_matrix r, basis;
  cm_triangle correction;
  cm_reflectors reflectors;
} cm_tall_qr;

// What Q is needed for. Only a complete one has more columns than the matrix.
typedef enum { CM_QR_TO_SOLVE, CM_QR_THIN, CM_QR_COMPLETE } cm_qr_use;

// Fails if the matrix is not finite.
cm_status cm_factor_tall(cm_matrix a, cm_type type, cm_qr_use use, cm_tall_qr *out);
// The least-squares solution of a x = y, where `qr` factors `a`. `residuals` may be NULL.
cm_array *cm_tall_solve(const cm_tall_qr *qr, cm_matrix a, cm_matrix y, cm_array **residuals);
// Q times the square matrix `small`, followed by the further columns of Q up to `cols` in all.
cm_array *cm_tall_expand(const cm_tall_qr *qr, cm_array *small, int64_t cols);

#endif
