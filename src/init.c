// Registers the entry points of r/api.h, and puts the guard around those that use the device.
#include <R_ext/Visibility.h>

#include "r/c_api.h"
#include "r/conflict.h"
#include "r/guard.h"
#include "r/payload.h"

#define PACKED_0 NULL
#define PACKED_1 a
#define PACKED_2 PACKED_1, b
#define PACKED_3 PACKED_2, c
#define PACKED_4 PACKED_3, d
#define PACKED_5 PACKED_4, e
#define PACKED_6 PACKED_5, f

#define UNPACKED_0
#define UNPACKED_1 arguments[0]
#define UNPACKED_2 UNPACKED_1, arguments[1]
#define UNPACKED_3 UNPACKED_2, arguments[2]
#define UNPACKED_4 UNPACKED_3, arguments[3]
#define UNPACKED_5 UNPACKED_4, arguments[4]
#define UNPACKED_6 UNPACKED_5, arguments[5]

#define GUARDED_ENTRY(name, count)                                                                 \
  static SEXP unpack_##name(const void *packed) {                                                  \
    const SEXP *arguments = packed;                                                                \
    (void)arguments;                                                                               \
    return cm_r_##name(UNPACKED_##count);                                                          \
  }                                                                                                \
  static SEXP guarded_##name(CM_PARAMETERS_##count) {                                              \
    return cm_guard(unpack_##name, (SEXP[]){PACKED_##count});                                      \
  }
CM_ENTRY_POINTS(GUARDED_ENTRY)

#define ROUTINE(name, function, count) {name, (DL_FUNC)(void (*)(void))(function), count},
#define GUARDED_ROUTINE(name, count) ROUTINE(#name, guarded_##name, count)
#define PLAIN_ROUTINE(name, count) ROUTINE(#name, cm_r_##name, count)
#define ROUTINES CM_ENTRY_POINTS(GUARDED_ROUTINE) CM_PLAIN_ENTRY_POINTS(PLAIN_ROUTINE)

static const R_CallMethodDef routines[] = {ROUTINES{NULL, NULL, 0}};

#define FRAME_ROUTINE(name, count) ROUTINE(#name, cm_r_##name, 1)
static const R_ExternalMethodDef frame_routines[] = {
    CM_FRAME_ENTRY_POINTS(FRAME_ROUTINE){NULL, NULL, 0}};

void R_init_cudamatrix(DllInfo *dll);

attribute_visible void R_init_cudamatrix(DllInfo *dll) {
  R_registerRoutines(dll, NULL, routines, NULL, frame_routines);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
  cm_register_payload_classes(dll);
  cm_register_tripwire_class(dll);
  cm_register_c_api();
}
