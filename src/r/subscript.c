// The entry points of `[`, `[[` and their replacement forms. Each takes the user's subscripts, and
// returns R's NULL unless they are plain. R then resolves them, and calls again.
#include <limits.h>

#include "graph/assign.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/filter.h"
#include "graph/order.h"
#include "r/axes.h"
#include "r/handle.h"
#include "r/payload.h"
#include "r/shape.h"

#define MOST_PLACES_EACH 256

// An ordinary scalar.
static SEXP one_element(int code, cm_array *element) {
  SEXP out = PROTECT(Rf_allocVector((SEXPTYPE)code, 1));
  const cm_status status = cm_download(element, cm_writable_data(out));
  UNPROTECT(1);
  return status == CM_OK ? out : NULL;
}

// Returns a null pointer after a failure.
static SEXP picked_dimnames(SEXP dimnames, const cm_selection *selection) {
  SEXP out = PROTECT(Rf_shallow_duplicate(dimnames));
  bool done = true;
  for (int k = 0; done && k < Rf_length(dimnames); k++) {
    cm_subscript *axis = &selection->axes[k];
    done = cm_put(out, k,
                  axis->count > 0 ? cm_pick_labels(VECTOR_ELT(dimnames, k), axis) : R_NilValue);
  }
  UNPROTECT(1);
  return done ? out : NULL;
}

static cm_status set_array_shape(SEXP fresh, SEXP x, const cm_selection *selection, bool drop) {
  for (int k = 0; k < selection->rank; k++) {
    CM_TRY(selection->axes[k].count <= INT_MAX
               ? CM_OK
               : cm_fail(CM_INVALID, "a subscript is too long for an array"));
  }
  SEXP dimnames = picked_dimnames(Rf_getAttrib(x, R_DimNamesSymbol), selection);
  CM_NEED(dimnames);
  PROTECT(dimnames);
  SEXP dim = PROTECT(Rf_allocVector(INTSXP, selection->rank));
  for (int k = 0; k < selection->rank; k++) {
    INTEGER(dim)[k] = (int)selection->axes[k].count;
  }
  cm_status status = CM_OK;
  if (drop) {
    status = cm_set_dropped_shape(fresh, dim, dimnames);
  } else {
    Rf_setAttrib(fresh, R_DimSymbol, dim);
    Rf_setAttrib(fresh, R_DimNamesSymbol, dimnames);
  }
  UNPROTECT(2);
  return status;
}

static cm_status set_names(SEXP fresh, SEXP x, cm_subscript *axis) {
  SEXP names = cm_pick_labels(Rf_getAttrib(x, R_NamesSymbol), axis);
  CM_NEED(names);
  Rf_setAttrib(fresh, R_NamesSymbol, PROTECT(names));
  UNPROTECT(1);
  return CM_OK;
}

// Whether x[i] is just the elements at which a device mask is true, with no names to pick.
static bool is_plain_filter(SEXP x, SEXP i) {
  return TYPEOF(i) == LGLSXP && cm_is_device_array(i) && cm_is_operand(i) && cm_is_operand(x) &&
         XLENGTH(i) == XLENGTH(x) && Rf_getAttrib(x, R_NamesSymbol) == R_NilValue &&
         Rf_length(Rf_getAttrib(x, R_DimSymbol)) != 1;
}

static SEXP filter(SEXP x, SEXP mask) {
  cm_array *kept = cm_filter(cm_operand(x), cm_operand(mask));
  return kept != NULL && kept->length == 1 ? one_element(TYPEOF(x), kept) : cm_wrap(kept);
}

SEXP cm_r_extract(SEXP x, SEXP subscripts, SEXP resolved, SEXP drop) {
  if (!cm_is_last_to_dispatch(x)) {
    return R_NilValue;
  }
  if (Rf_length(subscripts) == 1 && Rf_inherits(VECTOR_ELT(subscripts, 0), "cudamatrix_omitted")) {
    return cm_is_operand(x) ? cm_wrap_like(cm_operand(x), x) : R_NilValue;
  }
  if (Rf_length(subscripts) == 1 && is_plain_filter(x, VECTOR_ELT(subscripts, 0))) {
    return filter(x, VECTOR_ELT(subscripts, 0));
  }
  cm_selection selection;
  if (cm_take_selection(x, subscripts, cm_as_flag(resolved), false, &selection) != CM_OK) {
    return cm_failed();
  }
  const cm_layout *layout = &selection.layout;
  const bool dropping = Rf_asLogical(drop) != FALSE;
  const bool is_array =
      selection.rank > 1 || (layout->length > 0 && Rf_length(Rf_getAttrib(x, R_DimSymbol)) == 1);
  const bool is_scalar = layout->length == 1 && (dropping || !is_array);
  cm_array *picked = cm_select(cm_operand(x), layout);
  // A stored result does not keep `x` alive, nor need a copy of it after a later assignment.
  SEXP out = is_scalar ? one_element(TYPEOF(x), picked) : cm_new_handle(cm_store(picked));
  if (out == NULL) {
    return NULL;
  }
  PROTECT(out);
  const cm_status status =
      is_array ? set_array_shape(out, x, &selection, dropping) : set_names(out, x, selection.axes);
  UNPROTECT(1);
  if (status != CM_OK) {
    return NULL;
  }
  return is_scalar ? out : cm_classify(out);
}

// Whether each is one ordinary number that is not negative, and so picks one element at most.
static bool are_single_numbers(SEXP subscripts) {
  for (R_xlen_t k = 0; k < XLENGTH(subscripts); k++) {
    SEXP i = VECTOR_ELT(subscripts, k);
    if ((TYPEOF(i) != INTSXP && TYPEOF(i) != REALSXP) || XLENGTH(i) != 1 || Rf_isObject(i) ||
        Rf_asReal(i) < 1) {
      return false;
    }
  }
  return true;
}

// As x[[...]].
SEXP cm_r_element(SEXP x, SEXP subscripts, SEXP resolved) {
  if (!cm_is_last_to_dispatch(x) || !(cm_as_flag(resolved) || are_single_numbers(subscripts))) {
    return R_NilValue;
  }
  cm_selection selection;
  if (cm_take_selection(x, subscripts, cm_as_flag(resolved), false, &selection) != CM_OK) {
    return cm_failed();
  }
  return one_element(TYPEOF(x), cm_select(cm_operand(x), &selection.layout));
}

// A longer vector loses its `dim`, and its new elements have empty names.
static SEXP wrap_stretched(cm_array *array, SEXP x) {
  SEXP out = cm_wrap_like(array, x);
  SEXP names = Rf_getAttrib(x, R_NamesSymbol);
  if (out != NULL && names != R_NilValue) {
    PROTECT(out);
    SEXP longer = PROTECT(Rf_allocVector(STRSXP, XLENGTH(out)));
    for (R_xlen_t k = 0; k < XLENGTH(names); k++) {
      SET_STRING_ELT(longer, k, STRING_ELT(names, k));
    }
    Rf_setAttrib(out, R_NamesSymbol, longer);
    UNPROTECT(2);
  }
  return out;
}

static cm_array *assign_beyond(cm_array *x, const cm_selection *selection, cm_array *values) {
  const cm_subscript *axis = selection->axes;
  if (x == NULL) {
    return NULL;
  }
  if (axis->positions == NULL && axis->from == x->length + 1 &&
      axis->count == axis->largest - x->length) {
    return cm_append(x, cm_recycle(values, axis->count));
  }
  cm_array *gap = cm_constant(cm_na(), CM_LOGICAL, axis->largest - x->length);
  return cm_assign(cm_append(x, gap), &selection->layout, values);
}

// Marks for every place cost less than R's sort, unless the positions are few.
static bool can_mark_repeats(const cm_subscript *axis) {
  return axis->largest <= MOST_PLACES_EACH * axis->count && axis->largest <= INT_MAX &&
         axis->count <= INT_MAX;
}

// The device writes in no fixed order, so all but the last of a repeated position become NA.
static cm_status keep_last_of_repeats(cm_selection *selection) {
  for (int k = 0; k < selection->rank; k++) {
    const cm_subscript *axis = &selection->axes[k];
    if (!axis->distinct) {
      CM_TRY(can_mark_repeats(axis) ? CM_OK : cm_fail(CM_DECLINED, "the positions need a sort"));
      selection->steps[k].positions = cm_drop_repeats(axis->positions, axis->largest);
      CM_NEED(selection->steps[k].positions);
    }
  }
  return CM_OK;
}

SEXP cm_r_replace(SEXP x, SEXP subscripts, SEXP resolved, SEXP value) {
  if (!cm_is_operand(x) || !cm_is_operand(value)) {
    return R_NilValue;
  }
  cm_selection selection;
  if (cm_take_selection(x, subscripts, cm_as_flag(resolved), true, &selection) != CM_OK) {
    return cm_failed();
  }
  const R_xlen_t supplied = XLENGTH(value);
  if (!cm_as_flag(resolved) && (supplied == 0 || selection.layout.length % supplied != 0)) {
    return R_NilValue;
  }
  if (supplied > 1 && keep_last_of_repeats(&selection) != CM_OK) {
    return cm_failed();
  }
  cm_array *array = cm_operand(x);
  cm_array *values = cm_operand(value);
  if (selection.rank == 1 && selection.axes->largest > XLENGTH(x)) {
    return wrap_stretched(assign_beyond(array, &selection, values), x);
  }
  return cm_wrap_like(cm_assign(array, &selection.layout, values), x);
}

// As x[[...]] <- value.
SEXP cm_r_replace_element(SEXP x, SEXP subscripts, SEXP value) {
  return are_single_numbers(subscripts)
             ? cm_r_replace(x, subscripts, Rf_ScalarLogical(FALSE), value)
             : R_NilValue;
}
