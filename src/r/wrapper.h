// R's own ALTREP wrapper, which users hold. It carries the attributes, and a payload sits inside
// it. R copies only the wrapper when attributes change, so several objects may share one payload.
#ifndef CM_R_WRAPPER_H
#define CM_R_WRAPPER_H

#include <stdbool.h>

#include "r/api.h"

void cm_learn_wrapper_classes(void);
bool cm_is_wrapper(SEXP x);
// What is inside all the wrappers.
SEXP cm_unwrapped(SEXP x);
SEXP cm_wrapper_around(SEXP inside);
// Call when the values change, as the wrapper may remember that they were sorted or had no NA.
void cm_reset_wrapper(SEXP wrapper);

#endif
