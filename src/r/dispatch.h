// Runs a row of the method table; see R/engine-dispatch.R.
#ifndef CM_R_DISPATCH_H
#define CM_R_DISPATCH_H

#include <stdbool.h>

#include "r/api.h"

// As missing() in that frame.
bool cm_is_missing(SEXP symbol, SEXP frame);

#endif
