// What surrounds every entry point: starting the device, collection, clean-up and conditions.
#ifndef CM_R_GUARD_H
#define CM_R_GUARD_H

#include <stdbool.h>

#include "r/api.h"

// Runs `entry` in a scope, and again after making room if memory runs out. Returns a null pointer
// if it still fails.
SEXP cm_run_entry(SEXP (*entry)(const void *arguments), const void *arguments);
// The same, but raises the failure.
SEXP cm_guard(SEXP (*entry)(const void *arguments), const void *arguments);
// Raises the recorded failure as an R condition.
void cm_raise(void) __attribute__((noreturn));
// Calls one of the package's R functions.
SEXP cm_call_back(const char *function, SEXP argument);

#endif
