// Converts between R objects and arrays: operand.c on the way in, and result.c on the way out.
#ifndef CM_R_HANDLE_H
#define CM_R_HANDLE_H

#include "dense/matrix.h"
#include "graph/transfer.h"
#include "r/classes.h"
#include "r/types.h"

bool cm_is_device_array(SEXP x);
// Whether `x` holds numbers and has no class but ours.
bool cm_is_operand(SEXP x);
// The same for each element of a list. With `or_null`, R's NULL passes too.
bool cm_are_operands(SEXP list, bool or_null);
// The arrays of a list's elements, in memory that the scope owns. R's NULL counts as empty.
cm_array **cm_operands(SEXP list);
// Fails unless `x` is one number or logical that is not missing.
cm_status cm_take_flag(SEXP x, const char *argument, bool *out);
// Whether `x` is one ordinary number. See `weak` in cm_array.
bool cm_is_host_scalar(SEXP x);
// Whether R holds `x` as just its two ends, as it does from:to, and the first is the smaller.
bool cm_is_rising_sequence(SEXP x);
// The storage type of an object that holds numbers.
cm_type cm_type_of(SEXP x);
void cm_free_handle(SEXP x);
// Needed only without a payload: version 2 of R's format saves a freed array as NA, with a mark.
cm_status cm_check_not_freed(SEXP x);
// The array of a device or host object, held by the current scope.
cm_array *cm_operand(SEXP x);
// The same in `type`, stored. Host data are converted on the way, with no copy in their own type.
cm_array *cm_operand_as(SEXP x, cm_type type);
// The same with its shape. A vector is one column.
cm_matrix cm_matrix_operand(SEXP x);
// The numbers of an ordinary object where they are, in the same shape.
cm_host_matrix cm_host_operand(SEXP x);

typedef struct {
  cm_array *array;
  bool writable; // see cm_is_writable()
} cm_target;

// For an in-place write to `x`. Call it after taking the other operands, one of which may be `x`.
cm_target cm_target_of(SEXP x, const char *argument);
// Ends an in-place write, and returns `x`. Passes NULL on.
SEXP cm_commit(SEXP x, cm_array *written);

// These four pass NULL on.

// A vector with no attributes. The caller gives it some, and then calls cm_classify().
SEXP cm_new_handle(cm_array *array);
SEXP cm_wrap(cm_array *array);
// With the attributes of `model`, but for its shape if the lengths differ.
SEXP cm_wrap_like(cm_array *array, SEXP model);
SEXP cm_wrap_matrix(cm_matrix x);

// A list of results under these names, which end with "". Its elements are set by cm_put(), which
// returns false for a null pointer.
SEXP cm_new_list(const char *const *names);
bool cm_put(SEXP list, int k, SEXP value);
// What an entry point returns after a failure: R's NULL if the input is left to base R.
SEXP cm_failed(void);
// Sets those in the list, other than what cm_classify() sets.
void cm_set_attributes(SEXP fresh, SEXP attributes);

// The element of a list that has this name, or R's NULL.
SEXP cm_field(SEXP list, const char *name);

// -1 for what is missing or out of range, which no array takes as its length.
static inline int64_t cm_as_count(SEXP x) {
  const double value = Rf_asReal(x);
  return fabs(value) < 0x1p63 ? (int64_t)value : -1;
}

static inline bool cm_as_flag(SEXP x) { return Rf_asLogical(x) == TRUE; }

static inline int64_t cm_count_field(SEXP list, const char *name) {
  return cm_as_count(cm_field(list, name));
}

static inline double cm_number_field(SEXP list, const char *name) {
  return Rf_asReal(cm_field(list, name));
}

static inline bool cm_flag_field(SEXP list, const char *name) {
  return cm_as_flag(cm_field(list, name));
}

static inline const char *cm_as_name(SEXP x) { return CHAR(STRING_ELT(x, 0)); }

#endif
