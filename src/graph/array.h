// Arrays: reference-counted runs of elements whose values never change while they are shared.
//
// An array has a type and a length; shapes belong to the caller. It is either stored, or a recipe
// that turns into stored data when the values are needed.
//
// Functions that return an array return NULL after recording a failure, and pass a NULL operand
// on, so compositions check once, at the end. The current scope owns every array that they create.
#ifndef CM_ARRAY_H
#define CM_ARRAY_H

#include "runtime/device.h"
#include "runtime/scope.h"

typedef enum {
  CM_STORED,
  CM_CONSTANT,  // `value` throughout
  CM_VIEW,      // the stored inputs[0] seen through `map`, or with no input the indices themselves
  CM_OPERATION, // `op` applied to `inputs`, which all have this length, bar a lookup's table
  CM_DEFERRED,  // what `deferred` will compute from `inputs`
  CM_SUPERSEDED // the start of `successor`, with any inputs[0] put back at `map` or positions
                // inputs[1]
} cm_array_kind;

typedef struct cm_array cm_array;

// Work of a higher layer that is no element-wise program, and waits until its values are needed.
// The array's `op` and `value` are that layer's to use, and `data` may already hold its memory.
typedef struct {
  // Makes `x` stored.
  cm_status (*compute)(cm_array *x);
  // Offers a binary operator, of which operands[own] is the deferred array. Returns whether the
  // work can take it into its own pass, and then `out` is the result, or NULL after a failure.
  bool (*absorb)(cm_op op, cm_array *const *operands, int own, cm_array **out);
} cm_deferred;

struct cm_array {
  cm_array_kind kind;
  cm_type type;
  int64_t length;
  bool weak;      // a host scalar, which does not promote single precision
  uint8_t passes; // that have computed this operation, counted up to 2
  bool pinned;    // another package has been given `data`, so it must not move
  int references;
  int readers; // the references from arrays that need this one to stay stored

  cm_op op;
  void *data;
  int64_t spare; // elements of memory beyond `length`, into which an append can grow
  double value;
  cm_index_map map;
  cm_array *inputs[CM_MAX_OPERANDS];
  const cm_deferred *deferred;
  cm_array *successor;
  double patch_bytes; // what the superseded versions of this array may be holding

  cm_array *newer, *older; // in the list of all arrays
};

cm_array *cm_new_recipe(cm_array_kind kind, cm_type type, int64_t length);
// The elements are not initialised.
cm_array *cm_new_stored(cm_type type, int64_t length);
void cm_set_input(cm_array *x, int k, cm_array *input);
// Moves the memory of `from`, which must be enough, into `x`, which drops its recipe. `from` must
// not be read again.
void cm_take_data(cm_array *x, cm_array *from);

// For an operation whose values `source` holds. The caller must hold a reference to `source`.
void cm_become_copy_of(cm_array *operation, cm_array *source);

// Gives the current scope a reference to `x`.
cm_array *cm_hold(cm_array *x);
cm_array *cm_retain(cm_array *x);
void cm_release(cm_array *x);
cm_array *cm_newest_array(void);

static inline int64_t cm_smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static inline double cm_bytes(const cm_array *x) {
  return (double)x->length * (double)cm_type_size(x->type);
}

static inline double cm_allocated_bytes(const cm_array *x) {
  return (double)(x->length + x->spare) * (double)cm_type_size(x->type);
}

// Whether `x` can be part of a program as it is.
static inline bool cm_is_readable(const cm_array *x) {
  return x->kind != CM_SUPERSEDED && x->kind != CM_DEFERRED;
}

static inline void *cm_address(const cm_array *stored, int64_t index) {
  return (char *)stored->data + (size_t)index * cm_type_size(stored->type);
}

// For functions that return a status, where a NULL array means that a failure is on record.
#define CM_NEED(pointer)                                                                           \
  do {                                                                                             \
    if ((pointer) == NULL) {                                                                       \
      return cm_last_failure()->status;                                                            \
    }                                                                                              \
  } while (0)

#endif
