#include "graph/order.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/filter.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "graph/transfer.h"

// From this length, the passes that learn the range of integers cost less than those that it
// spares.
#define NARROWED_FROM 4096

static cm_array *directed(cm_array *x, bool decreasing) {
  return decreasing ? cm_unary(CM_OP_NEGATE, x) : x;
}

static int all_bits(const cm_array *x) { return 8 * (int)cm_type_size(x->type); }

// How many of the lowest bits tell the elements apart. All, unless they are integers from 0 up.
static cm_status count_bits(cm_array *x, int *bits) {
  *bits = all_bits(x);
  if (cm_is_floating(x->type) || x->length < NARROWED_FROM) {
    return CM_OK;
  }
  double largest = 0;
  CM_TRY(cm_largest_from(x, 0, &largest));
  *bits = isnan(largest) ? *bits : 1 + ilogb(fmax(largest, 1));
  return CM_OK;
}

// Replaces both with their sorted versions.
static cm_status sort_together(cm_array **keys, cm_array **followers, int bits) {
  *keys = cm_store(*keys);
  CM_NEED(*keys);
  cm_sort_call call = {
      .type = (*keys)->type, .length = (*keys)->length, .bits = bits, .keys = (*keys)->data};
  if (followers != NULL) {
    *followers = cm_store(*followers);
    CM_NEED(*followers);
    call.follower_type = (*followers)->type;
    call.followers = (*followers)->data;
    *followers = cm_new_stored(call.follower_type, call.length);
    CM_NEED(*followers);
    call.sorted_followers = (*followers)->data;
  }
  *keys = cm_new_stored(call.type, call.length);
  CM_NEED(*keys);
  call.sorted_keys = (*keys)->data;
  return call.length > 0 ? cm_backend_in_order()->sort(&call) : CM_OK;
}

cm_array *cm_without_missing(cm_array *x) {
  double largest = 0;
  if (cm_reduce_all(x, CM_REDUCE_MAX, false, &largest) != CM_OK) {
    return NULL;
  }
  return isnan(largest) ? cm_filter(x, cm_unary(CM_OP_NOT, cm_unary(CM_OP_IS_NA, x))) : x;
}

cm_array *cm_sort(cm_array *x, bool decreasing) {
  int bits = 0;
  cm_array *keys = cm_store(directed(x, decreasing));
  if (keys == NULL || count_bits(keys, &bits) != CM_OK) {
    return NULL;
  }
  keys = bits < all_bits(keys) ? keys : cm_without_missing(keys);
  return sort_together(&keys, NULL, bits) == CM_OK ? cm_cast(directed(keys, decreasing), x->type)
                                                   : NULL;
}

// NA and NaN must tie, so both become one NaN. Integers move down by one, which frees the largest
// for NA. The smallest then has the bits of NA, which the sort takes as they are.
static cm_array *with_missing_last(cm_array *x) {
  cm_array *missing = cm_unary(CM_OP_IS_NA, x);
  if (cm_is_floating(x->type)) {
    return cm_ifelse(missing, cm_number(NAN), x);
  }
  return cm_ifelse(missing, cm_scalar(INT32_MAX, CM_INTEGER),
                   cm_binary(CM_OP_SUBTRACT, x, cm_scalar(1, CM_INTEGER)));
}

cm_array *cm_order(cm_array *x, bool decreasing, cm_array **keys) {
  int bits = 0;
  const bool is_long = x != NULL && cm_position_type(x->length) == CM_DOUBLE;
  x = directed(is_long ? cm_cast(x, CM_DOUBLE) : x, decreasing);
  if (x == NULL || count_bits(x, &bits) != CM_OK) {
    return NULL;
  }
  x = bits < all_bits(x) ? x : with_missing_last(x);
  cm_array *positions =
      x != NULL ? cm_cast(cm_sequence(x->length), cm_position_type(x->length)) : NULL;
  if (sort_together(&x, &positions, bits) != CM_OK) {
    return NULL;
  }
  if (keys != NULL) {
    *keys = x;
  }
  return positions;
}

cm_status cm_find_groups(cm_array *x, cm_groups *out) {
  cm_array *keys = NULL;
  out->order = cm_order(x, false, &keys);
  CM_NEED(out->order);
  cm_array *at = cm_cast(cm_sequence(x->length + 1), cm_position_type(x->length + 1));
  cm_array *one = cm_scalar(1, CM_INTEGER);
  // Past either end a key is NA. So is that of the smallest integer, which comes first.
  cm_array *key = cm_lookup(keys, at),
           *previous = cm_lookup(keys, cm_binary(CM_OP_SUBTRACT, at, one));
  cm_array *is_an_end = cm_binary(CM_OP_OR, cm_binary(CM_OP_EQUAL, at, one),
                                  cm_binary(CM_OP_GREATER, at, cm_number((double)x->length)));
  cm_array *differs =
      cm_ifelse(cm_unary(CM_OP_IS_NA, previous), cm_unary(CM_OP_NOT, cm_unary(CM_OP_IS_NA, key)),
                cm_binary(CM_OP_UNEQUAL, key, previous));
  out->starts = cm_which(cm_binary(CM_OP_OR, is_an_end, differs), NULL);
  CM_NEED(out->starts);
  out->first = cm_lookup(out->order, cm_slice(out->starts, 0, out->starts->length - 1, 1));
  CM_NEED(out->first);
  return CM_OK;
}

cm_status cm_order_statistics(cm_array *x, const int64_t *ranks, int count, double *out) {
  CM_NEED(cm_store(x));
  cm_rank_call call = {x->type, x->length, x->data, count, {0}, cm_device.backend->mailbox()};
  for (int k = 0; k < count; k++) {
    if (ranks[k] < (k > 0 ? ranks[k - 1] : 0) || ranks[k] >= x->length) {
      return cm_fail(CM_INVALID, "subscript out of bounds");
    }
    call.ranks[k] = ranks[k];
  }
  CM_TRY(cm_backend_in_order()->select(&call));
  return cm_read_mailbox(out, (size_t)count * sizeof *out);
}

cm_array *cm_drop_repeats(cm_array *positions, int64_t extent) {
  cm_array *out = cm_store_as(&positions, CM_INTEGER) == CM_OK
                      ? cm_new_stored(CM_INTEGER, positions->length)
                      : NULL;
  if (out == NULL || out->length == 0) {
    return out;
  }
  const cm_repeats_call call = {out->length, extent > 0 ? extent : 1, positions->data, out->data};
  return cm_backend_in_order()->drop_repeats(&call) == CM_OK ? out : NULL;
}

cm_array *cm_group_sums(cm_array *x, cm_array *order, cm_array *starts, bool skip_missing) {
  if (cm_store(x) == NULL || cm_store_as(&order, CM_INTEGER) != CM_OK ||
      cm_store_as(&starts, CM_INTEGER) != CM_OK) {
    return NULL;
  }
  const int64_t groups = starts->length - 1,
                cols = order->length > 0 ? x->length / order->length : 0;
  cm_array *out = cm_new_stored(CM_DOUBLE, groups * cols);
  if (out == NULL || out->length == 0) {
    return out;
  }
  const cm_group_call call = {x->type,     order->length, cols,         groups,   x->data,
                              order->data, starts->data,  skip_missing, out->data};
  return cm_backend_in_order()->group_sums(&call) == CM_OK ? out : NULL;
}

static cm_status store_search(cm_array **table, cm_array **wanted, cm_array **from, cm_array **to) {
  CM_TRY(cm_store_as(table, CM_INTEGER));
  CM_TRY(cm_store_as(wanted, CM_INTEGER));
  CM_TRY(*from != NULL ? cm_store_as(from, CM_INTEGER) : CM_OK);
  return *from != NULL ? cm_store_as(to, CM_INTEGER) : CM_OK;
}

cm_array *cm_search(cm_array *table, cm_array *wanted, cm_array *from, cm_array *to) {
  const bool bounded = from != NULL;
  if (store_search(&table, &wanted, &from, &to) != CM_OK) {
    return NULL;
  }
  cm_array *out = cm_new_stored(CM_INTEGER, wanted->length);
  if (out == NULL || out->length == 0) {
    return out;
  }
  const cm_search_call call = {.table_length = table->length,
                               .length = out->length,
                               .table = table->data,
                               .wanted = wanted->data,
                               .from = bounded ? from->data : NULL,
                               .to = bounded ? to->data : NULL,
                               .out = out->data};
  return cm_backend_in_order()->search(&call) == CM_OK ? out : NULL;
}
