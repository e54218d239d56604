// The rank and the column order that base R's qr() reports.
#ifndef CM_RANK_H
#define CM_RANK_H

#include "dense/matrix.h"

// Going from left to right, a column moves to the end if what the kept columns leave of it is
// shorter than `tolerance` times its length. That depends only on angles, so the upper triangle of
// `r`, from any QR without pivoting, decides it. `pivot` is r.cols 1-based host positions.
cm_status cm_rank_columns(cm_matrix r, double tolerance, int *pivot, int *rank);

#endif
