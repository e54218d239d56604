// What the entry points that take and return ordinary matrices share.
#ifndef CM_R_TILED_H
#define CM_R_TILED_H

#include "r/handle.h"
#include "tiled/tiled.h"

// A job that fills `out`, can be interrupted, and tells the R function `progress` how far it is.
cm_host_job cm_job_of(SEXP x, SEXP y, SEXP out, SEXP type, SEXP progress);

#endif
