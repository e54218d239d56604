#include "graph/order.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/reduce.h"

static cm_array *as_index(cm_array *positions, int64_t extent) {
  return extent > INT32_MAX ? positions : cm_store(cm_cast(positions, CM_INTEGER));
}

cm_array *cm_which(cm_array *mask) {
  double count = 0;
  mask = cm_store(cm_cast(mask, CM_LOGICAL));
  if (cm_reduce_all(mask, CM_REDUCE_SUM, true, &count) != CM_OK) {
    return NULL;
  }
  cm_array *out = cm_new_stored(CM_DOUBLE, (int64_t)count);
  if (out == NULL ||
      (count > 0 && cm_backend_in_order()->which(mask->data, mask->length, out->data) != CM_OK)) {
    return NULL;
  }
  return as_index(out, mask->length);
}

static cm_array *directed(cm_array *x, bool decreasing) {
  return decreasing ? cm_unary(CM_OP_NEGATE, x) : x;
}

// NA and NaN must tie, so both become one NaN. The back end already takes -0 and 0 as equal.
static cm_array *sorted_keys(cm_array *x, bool decreasing, const cm_array *followers) {
  cm_array *present = directed(cm_cast(x, CM_DOUBLE), decreasing);
  cm_array *keys = cm_copy(cm_ifelse(cm_unary(CM_OP_IS_NA, x), cm_number(NAN), present));
  if (keys == NULL || keys->length < 2) {
    return keys;
  }
  double *moving = followers != NULL ? followers->data : NULL;
  return cm_backend_in_order()->sort(keys->data, moving, keys->length) == CM_OK ? keys : NULL;
}

cm_array *cm_sort(cm_array *x, bool decreasing) {
  cm_array *keys = sorted_keys(x, decreasing, NULL);
  if (keys == NULL) {
    return NULL;
  }
  return cm_cast(directed(keys, decreasing), x->type);
}

cm_array *cm_order(cm_array *x, bool decreasing) {
  cm_array *positions = x != NULL ? cm_store(cm_sequence(x->length)) : NULL;
  if (positions == NULL || sorted_keys(x, decreasing, positions) == NULL) {
    return NULL;
  }
  return as_index(positions, x->length);
}

static bool store_integers(cm_array **x) {
  *x = cm_store(cm_cast(*x, CM_INTEGER));
  return *x != NULL;
}

cm_array *cm_search(cm_array *table, cm_array *wanted, cm_array *from, cm_array *to) {
  const bool bounded = from != NULL;
  if (!store_integers(&table) || !store_integers(&wanted) ||
      (bounded && (!store_integers(&from) || !store_integers(&to)))) {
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
