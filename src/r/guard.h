// What surrounds every entry point: starting the device, collection, clean-up and conditions.
#ifndef CM_R_GUARD_H
#define CM_R_GUARD_H

#include <stdbool.h>

#include "r/api.h"

SEXP cm_guard(SEXP (*entry)(const SEXP *arguments), const SEXP *arguments);
// Raises the recorded failure as an R condition.
void cm_raise(void) __attribute__((noreturn));
// Calls one of the package's R functions.
SEXP cm_call_back(const char *function, SEXP argument);
void cm_run_collector(bool full);

#endif
