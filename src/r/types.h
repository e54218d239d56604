// Between the engine's element types and R's.
#ifndef CM_R_TYPES_H
#define CM_R_TYPES_H

#include "math/types.h"
#include "r/api.h"

SEXPTYPE cm_r_code(cm_type type);
// The type of a vector with this code, or -1 if it holds no numbers that the engine takes.
int cm_type_with_code(SEXPTYPE code);
// The name must be that of a type.
cm_type cm_type_named(SEXP name);

static inline bool cm_holds_numbers(SEXP x) { return cm_type_with_code(TYPEOF(x)) >= 0; }

// Of a vector that holds numbers.
static inline cm_type cm_host_type(SEXP x) { return (cm_type)cm_type_with_code(TYPEOF(x)); }

#endif
