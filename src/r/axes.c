#include "r/axes.h"

#include <stdio.h>

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/filter.h"
#include "graph/reduce.h"
#include "r/dispatch.h"
#include "r/handle.h"

// Beside this length, R's own time is small.
#define LONGEST_PLAIN 4096
#define LARGEST_POSITION 0x1p52

static cm_status not_plain(void) { return cm_fail(CM_DECLINED, "the subscript is not plain"); }

static SEXP dots_symbol(int k) {
  static SEXP first[2];
  if (k < 2 && first[k] != NULL) {
    return first[k];
  }
  char name[16];
  snprintf(name, sizeof name, "..%d", k + 1);
  return k < 2 ? (first[k] = Rf_install(name)) : Rf_install(name);
}

// list(...) in the calling frame, with the one argument in place of each that is empty.
SEXP cm_r_subscripts(SEXP call, SEXP op, SEXP arguments, SEXP frame) {
  (void)call, (void)op;
  static SEXP length_call;
  if (length_call == NULL) {
    length_call = Rf_lang1(Rf_findFun(Rf_install("...length"), R_BaseEnv));
    R_PreserveObject(length_call);
  }
  const int count = Rf_asInteger(Rf_eval(length_call, frame));
  SEXP out = PROTECT(Rf_allocVector(VECSXP, count));
  for (int k = 0; k < count; k++) {
    SEXP symbol = dots_symbol(k);
    SET_VECTOR_ELT(out, k, cm_is_missing(symbol, frame) ? CADR(arguments) : Rf_eval(symbol, frame));
  }
  UNPROTECT(1);
  return out;
}

// Yields the positions that a host vector picks, and their number.
static cm_status list_positions(SEXP i, int64_t extent, double limit, double *positions,
                                int64_t *count) {
  const bool is_mask = TYPEOF(i) == LGLSXP;
  const void *values = DATAPTR_RO(i);
  const cm_type type = cm_host_type(i);
  const int64_t length = XLENGTH(i);
  CM_TRY(is_mask && length != extent ? not_plain() : CM_OK);
  for (int64_t k = 0; k < length; k++) {
    const double value = trunc(cm_load(values, type, k));
    CM_TRY(value >= !is_mask && value <= limit ? CM_OK : not_plain());
    if (value > 0) {
      positions[(*count)++] = is_mask ? (double)(k + 1) : value;
    }
  }
  return *count > 0 ? CM_OK : not_plain();
}

static cm_status take_run(int64_t from, int64_t to, double limit, cm_subscript *out) {
  *out = (cm_subscript){.count = to - from + 1, .from = from, .largest = to, .distinct = true};
  return from >= 1 && to >= from - 1 && (double)to <= limit ? CM_OK : not_plain();
}

static cm_status take_device_positions(cm_array *positions, double limit, cm_subscript *out) {
  positions = cm_store(positions);
  double largest = 0;
  CM_TRY(cm_largest_from(positions, 1, &largest));
  CM_TRY(largest <= limit ? CM_OK : not_plain());
  *out = (cm_subscript){
      .count = positions->length, .from = 1, .largest = (int64_t)largest, .positions = positions};
  return CM_OK;
}

static bool holds_device_coordinates(SEXP i, SEXP dim) {
  return TYPEOF(i) != LGLSXP && cm_is_device_array(i) && cm_is_operand(i) && XLENGTH(i) > 0 &&
         Rf_isMatrix(i) && Rf_ncols(i) == Rf_length(dim);
}

// The position that each row of `i` names, or NA unless it lies inside the array.
static cm_array *positions_of_coordinates(SEXP i, SEXP dim, cm_type type) {
  const int64_t count = Rf_nrows(i);
  cm_array *coordinates = cm_operand(i), *one = cm_scalar(1, CM_INTEGER), *positions = one;
  for (int64_t k = 0, stride = 1; k < Rf_length(dim); stride *= INTEGER_ELT(dim, k++)) {
    cm_array *at = cm_cast(cm_slice(coordinates, k * count, count, 1), CM_INTEGER);
    cm_array *inside =
        cm_binary(CM_OP_AND, cm_binary(CM_OP_AT_LEAST, at, one),
                  cm_binary(CM_OP_AT_MOST, at, cm_scalar(INTEGER_ELT(dim, k), CM_INTEGER)));
    cm_array *offset = cm_binary(CM_OP_MULTIPLY, cm_binary(CM_OP_SUBTRACT, at, one),
                                 cm_scalar((double)stride, type));
    positions =
        cm_ifelse(inside, cm_binary(CM_OP_ADD, positions, offset), cm_scalar(cm_na(), type));
  }
  return positions;
}

static cm_status take_plain(SEXP i, int64_t extent, double limit, cm_subscript *out) {
  if (Rf_inherits(i, "cudamatrix_omitted")) {
    return take_run(1, extent, limit, out);
  }
  CM_TRY(cm_is_operand(i) && !Rf_isMatrix(i) && XLENGTH(i) > 0 ? CM_OK : not_plain());
  if (Rf_isObject(i)) {
    return TYPEOF(i) == INTSXP ? take_device_positions(cm_operand(i), limit, out) : not_plain();
  }
  if (cm_is_rising_sequence(i)) {
    return take_run(INTEGER_ELT(i, 0), INTEGER_ELT(i, XLENGTH(i) - 1), limit, out);
  }
  const double left_out = XLENGTH(i) == 1 ? -Rf_asReal(i) : 0;
  if (extent > 1 && (left_out == 1 || left_out == (double)extent)) {
    return left_out == 1 ? take_run(2, extent, limit, out) : take_run(1, extent - 1, limit, out);
  }
  CM_TRY(XLENGTH(i) <= LONGEST_PLAIN ? CM_OK : not_plain());
  double *positions = cm_scratch((size_t)XLENGTH(i), sizeof *positions);
  CM_NEED(positions);
  *out = (cm_subscript){.from = 1, .host_positions = positions, .distinct = true};
  CM_TRY(list_positions(i, extent, limit, positions, &out->count));
  for (int64_t k = 0; k < out->count; k++) {
    out->distinct = out->distinct && (int64_t)positions[k] > out->largest;
    out->largest = (int64_t)fmax((double)out->largest, positions[k]);
  }
  if (out->distinct && out->largest - (int64_t)positions[0] == out->count - 1) {
    out->from = (int64_t)positions[0];
    return CM_OK;
  }
  out->positions = cm_upload(positions, CM_DOUBLE, out->count, CM_DOUBLE);
  CM_NEED(out->positions);
  return CM_OK;
}

static cm_status take_resolved(SEXP axis, cm_subscript *out) {
  *out = (cm_subscript){.count = cm_count_field(axis, "count"),
                        .from = cm_count_field(axis, "from"),
                        .largest = cm_count_field(axis, "largest"),
                        .distinct = cm_flag_field(axis, "distinct")};
  SEXP positions = cm_field(axis, "positions");
  if (positions != R_NilValue) {
    out->positions = cm_operand(positions);
    CM_NEED(out->positions);
  }
  return out->largest >= 0 && (double)out->largest <= LARGEST_POSITION
             ? CM_OK
             : cm_fail(CM_INVALID, "subscript too large");
}

cm_status cm_take_selection(SEXP x, SEXP subscripts, bool resolved, bool may_stretch,
                            cm_selection *out) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  const int rank = Rf_length(subscripts);
  CM_TRY(rank == 1 || (rank > 1 && rank == Rf_length(dim)) ? CM_OK : not_plain());
  cm_subscript *axes = cm_scratch((size_t)rank, sizeof *axes);
  cm_axis *steps = cm_scratch((size_t)rank, sizeof *steps);
  CM_NEED(axes);
  CM_NEED(steps);
  *out = (cm_selection){rank, axes, steps, {0, 1, rank, steps}};
  double length = 1;
  for (int64_t k = 0, stride = 1; k < rank; k++) {
    const int64_t extent = rank == 1 ? XLENGTH(x) : INTEGER_ELT(dim, k);
    const double limit = rank == 1 && may_stretch ? LARGEST_POSITION : (double)extent;
    SEXP i = VECTOR_ELT(subscripts, k);
    if (rank == 1 && holds_device_coordinates(i, dim)) {
      CM_TRY(take_device_positions(positions_of_coordinates(i, dim, cm_position_type(extent)),
                                   limit, axes));
    } else {
      CM_TRY(resolved ? take_resolved(i, &axes[k]) : take_plain(i, extent, limit, &axes[k]));
    }
    steps[k] = (cm_axis){axes[k].count, stride, axes[k].positions};
    out->layout.offset += (axes[k].from - 1) * stride;
    length *= (double)axes[k].count;
    stride *= extent;
  }
  CM_TRY(length <= LARGEST_POSITION ? CM_OK
                                    : cm_fail(CM_INVALID, "the subscripts pick too many elements"));
  out->layout.length = (int64_t)length;
  return CM_OK;
}

SEXP cm_pick_labels(SEXP labels, cm_subscript *axis) {
  if (labels == R_NilValue ||
      (axis->positions == NULL && axis->from == 1 && axis->count == XLENGTH(labels))) {
    return labels;
  }
  if (axis->positions != NULL && axis->host_positions == NULL) {
    axis->host_positions = cm_host_copy(axis->positions);
    if (axis->host_positions == NULL) {
      return NULL;
    }
  }
  SEXP out = PROTECT(Rf_allocVector(STRSXP, axis->count));
  for (int64_t k = 0; k < axis->count; k++) {
    const double position =
        axis->positions != NULL ? axis->host_positions[k] : (double)(axis->from + k);
    const bool inside = position >= 1 && position <= (double)XLENGTH(labels);
    SET_STRING_ELT(out, k, inside ? STRING_ELT(labels, (R_xlen_t)position - 1) : NA_STRING);
  }
  UNPROTECT(1);
  return out;
}
