#include "graph/reduce.h"

#include "graph/compile.h"
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/transfer.h"
#include "runtime/names.h"

#define REDUCER_NAME(id, name) name,
static const char *const reducer_names[] = {CM_REDUCERS(REDUCER_NAME)};

cm_status cm_find_reducer(const char *name, cm_reducer *reducer) {
  const int found = cm_find_name(name, reducer_names, CM_REDUCER_COUNT);
  *reducer = (cm_reducer)found;
  return found < 0 ? CM_INVALID : CM_OK;
}

static cm_status run(cm_array *x, const cm_reduction *how, void *out, cm_type type) {
  CM_TRY(cm_prepare(x));
  if (how->groups == 0) {
    return CM_OK;
  }
  cm_program program;
  cm_compile(x, &program);
  cm_device.counters.fused_passes += 1;
  return cm_backend_in_order()->reduce(&program, how, out, type);
}

// What the tally is fed: the elements, or for a variance their squared distances from the mean.
static cm_array *terms_of(cm_array *x, const cm_reduction *how) {
  if (x == NULL || how->rule.reducer != CM_REDUCE_VARIANCE) {
    return x;
  }
  cm_reduction averaging = *how;
  averaging.rule.reducer = CM_REDUCE_MEAN;
  const cm_axis axes[] = {{how->by_row ? 1 : how->length, 0, NULL}, {how->groups, 1, NULL}};
  cm_array *means = cm_reduce(x, &averaging, CM_DOUBLE);
  return cm_binary(CM_OP_SQUARED_DEVIATION, x,
                   cm_select(means, &(cm_layout){0, x->length, 2, axes}));
}

cm_array *cm_reduce(cm_array *x, const cm_reduction *how, cm_type type) {
  if (x != NULL && (double)how->groups * (double)how->length != (double)x->length) {
    cm_fail(CM_INVALID, "the dimensions do not match the length");
    return NULL;
  }
  cm_array *terms = terms_of(x, how);
  cm_array *out = terms != NULL
                      ? cm_new_stored(type, how->groups * cm_results_of_group(how->rule.reducer))
                      : NULL;
  return out != NULL && run(terms, how, out->data, type) == CM_OK ? out : NULL;
}

cm_status cm_reduce_each(cm_array *const *arrays, int count, cm_tally_rule rule, double *out) {
  const int each = cm_results_of_group(rule.reducer);
  double *mailbox = cm_device.backend->mailbox();
  for (int k = 0; k < count; k++) {
    CM_NEED(arrays[k]);
    const cm_reduction how = {rule, 1, arrays[k]->length, false};
    CM_TRY(run(terms_of(arrays[k], &how), &how, mailbox + (ptrdiff_t)k * each, CM_DOUBLE));
  }
  return cm_read_mailbox(out, (size_t)(count * each) * sizeof *out);
}

cm_status cm_reduce_all(cm_array *x, cm_reducer reducer, bool skip_missing, double *out) {
  return cm_reduce_each(&x, 1, (cm_tally_rule){reducer, skip_missing}, out);
}

cm_status cm_largest_from(cm_array *x, int least, double *out) {
  double range[2] = {0, 0};
  CM_TRY(cm_reduce_all(x, CM_REDUCE_RANGE, false, range));
  *out = range[0] >= least ? range[1] : cm_na();
  return CM_OK;
}

static cm_status sum_of_squares(cm_array *x, double *out) {
  return cm_reduce_all(cm_unary(CM_OP_SQUARE, x), CM_REDUCE_SUM, false, out);
}

cm_status cm_norm2(cm_array *x, double *out) {
  x = cm_cast(x, CM_DOUBLE);
  double squares = 0;
  CM_TRY(sum_of_squares(x, &squares));
  double scale = 1;
  if (isinf(squares) || squares < 0x1p-900) {
    scale = isinf(squares) ? 0x1p-600 : 0x1p600;
    CM_TRY(sum_of_squares(cm_times(x, scale), &squares));
  }
  *out = sqrt(squares) / scale;
  return CM_OK;
}

cm_status cm_largest_line_sum(cm_array *x, int64_t rows, int64_t cols, bool by_row, double *out) {
  const cm_reduction how = {
      {CM_REDUCE_SUM, false}, by_row ? rows : cols, by_row ? cols : rows, by_row};
  cm_array *sums = cm_reduce(cm_unary(CM_OP_ABS, x), &how, CM_DOUBLE);
  CM_TRY(cm_reduce_all(sums, CM_REDUCE_MAX, false, out));
  *out = *out < 0 ? 0 : *out;
  return CM_OK;
}

cm_array *cm_scan(cm_array *x, cm_reducer reducer) {
  if (x != NULL && !cm_is_floating(x->type)) {
    x = cm_cast(x, reducer == CM_REDUCE_PRODUCT ? CM_DOUBLE : CM_INTEGER);
  }
  if (x == NULL || cm_prepare(x) != CM_OK) {
    return NULL;
  }
  const bool is_stored = x->kind == CM_STORED;
  cm_array *out = is_stored ? cm_new_stored(x->type, x->length) : cm_copy(x);
  if (out == NULL || out->length == 0) {
    return out;
  }
  const cm_scan_call call = {reducer, x->type, x->length, is_stored ? x->data : out->data,
                             out->data};
  return cm_backend_in_order()->scan(&call) == CM_OK ? out : NULL;
}
