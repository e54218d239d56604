// The element types, and what the layers need to know about each.
#ifndef CM_TYPES_H
#define CM_TYPES_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// X(id, name, C type, the type that R sees, R's code, CUDA's code, epsilon, smallest normal), in
// order of promotion. Each layer expands only the columns whose names it knows.
#define CM_TYPES(X)                                                                                \
  X(LOGICAL, "logical", int32_t, LOGICAL, LGLSXP, CUDA_R_32I, 0, 0)                                \
  X(INTEGER, "integer", int32_t, INTEGER, INTSXP, CUDA_R_32I, 0, 0)                                \
  X(SINGLE, "single", float, DOUBLE, REALSXP, CUDA_R_32F, FLT_EPSILON, FLT_MIN)                    \
  X(DOUBLE, "double", double, DOUBLE, REALSXP, CUDA_R_64F, DBL_EPSILON, DBL_MIN)

#define CM_TYPE_ID(id, ...) CM_##id,
typedef enum { CM_TYPES(CM_TYPE_ID) } cm_type;
#undef CM_TYPE_ID

#define CM_TYPE_SLOT(id, ...) CM_SLOT_OF_##id,
enum { CM_TYPES(CM_TYPE_SLOT) CM_TYPE_COUNT };
#undef CM_TYPE_SLOT

// Chooses among the routines or kernels that exist once for each floating type. A new floating
// type adds an argument here, so that no such choice compiles until it has been extended.
#define CM_BY_FLOATING_TYPE(type, if_single, if_double, otherwise)                                 \
  ((type) == CM_DOUBLE ? (if_double) : (type) == CM_SINGLE ? (if_single) : (otherwise))

typedef struct {
  const char *name;
  size_t size;
  cm_type on_host;
  double epsilon, smallest_normal; // zero unless the type is floating
} cm_type_traits;

static inline const cm_type_traits *cm_traits(cm_type type) {
#define CM_TRAITS(id, name, element, on_host, r_code, cuda_code, epsilon, smallest)                \
  {name, sizeof(element), CM_##on_host, epsilon, smallest},
  static const cm_type_traits table[] = {CM_TYPES(CM_TRAITS)};
#undef CM_TRAITS
  return &table[type];
}

static inline size_t cm_type_size(cm_type type) { return cm_traits(type)->size; }

static inline bool cm_is_floating(cm_type type) { return cm_traits(type)->epsilon > 0; }

// The type of a result that need not be a whole number.
static inline cm_type cm_real_type(cm_type type) { return cm_is_floating(type) ? type : CM_DOUBLE; }

static inline double cm_epsilon(cm_type type) { return cm_traits(type)->epsilon; }

#endif
