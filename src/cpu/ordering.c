// Scanning, sorting, selecting, filtering and grouping.
#include <stdlib.h>

#include "cpu/cpu.h"

cm_status cm_cpu_scan(const cm_scan_call *call) {
  const cm_tally_rule rule = {call->reducer, false};
  const cm_tally_kind kind = cm_kind_of(call->reducer);
  cm_tally tally = cm_tally_start(kind);
  for (int64_t i = 0; i < call->length; i++) {
    cm_tally_add(&tally, kind, rule, cm_load(call->in, call->type, i), i);
    const double result = cm_tally_result(&tally, rule, i + 1);
    cm_save(call->out, call->type, i, result);
    if (!cm_is_floating(call->type) && fabs(result) > INT32_MAX) {
      cm_add_special(&tally, cm_na());
    }
  }
  return CM_OK;
}

typedef struct {
  double key;
  int64_t index; // breaks ties, as qsort is not stable
} sort_item;

static int compare_items(const void *first, const void *second) {
  const sort_item *a = first;
  const sort_item *b = second;
  const int by_key = isnan(a->key) || isnan(b->key) ? !isnan(b->key) - !isnan(a->key)
                                                    : (a->key > b->key) - (a->key < b->key);
  return by_key != 0 ? by_key : (a->index > b->index) - (a->index < b->index);
}

// The caller frees the items. An integer NA comes last, unless `as_bits`.
static cm_status sort_items(const void *keys, cm_type type, int64_t length, bool as_bits,
                            sort_item **out) {
  void *memory = NULL;
  CM_TRY(cm_cpu_allocate((size_t)length * sizeof(sort_item), &memory));
  *out = memory;
  for (int64_t i = 0; i < length; i++) {
    const double key = cm_load(keys, type, i);
    (*out)[i] = (sort_item){as_bits && !cm_is_floating(type) && isnan(key) ? -INFINITY : key, i};
  }
  qsort(*out, (size_t)length, sizeof **out, compare_items);
  return CM_OK;
}

cm_status cm_cpu_sort(const cm_sort_call *call) {
  sort_item *items = NULL;
  CM_TRY(sort_items(call->keys, call->type, call->length, true, &items));
  for (int64_t i = 0; i < call->length; i++) {
    cm_save(call->sorted_keys, call->type, i, items[i].key);
    if (call->followers != NULL) {
      cm_save(call->sorted_followers, call->follower_type, i,
              cm_load(call->followers, call->follower_type, items[i].index));
    }
  }
  free(items);
  return CM_OK;
}

cm_status cm_cpu_select(const cm_rank_call *call) {
  sort_item *items = NULL;
  CM_TRY(sort_items(call->data, call->type, call->length, false, &items));
  for (int k = 0; k < call->count; k++) {
    call->out[k] = items[call->ranks[k]].key;
  }
  free(items);
  return CM_OK;
}

static bool is_kept(const cm_filter_call *call, int64_t i) {
  return call->mask[i] == CM_NA_INTEGER ? call->keeps_missing : call->mask[i] != 0;
}

cm_status cm_cpu_filter(cm_filter_call *call) {
  for (int64_t i = 0; i < call->length; i++) {
    call->count += is_kept(call, i);
    call->has_missing |= is_kept(call, i) && call->mask[i] == CM_NA_INTEGER;
  }
  CM_TRY(call->provide(call));
  for (int64_t i = 0, k = 0; k < call->count; i++) {
    if (is_kept(call, i)) {
      const double value =
          call->values != NULL ? cm_load(call->values, call->type, i) : (double)(i + 1);
      cm_save(call->out, call->type, k++, call->mask[i] == CM_NA_INTEGER ? cm_na() : value);
    }
  }
  return CM_OK;
}

cm_status cm_cpu_drop_repeats(const cm_repeats_call *call) {
  void *memory = NULL;
  CM_TRY(cm_cpu_allocate((size_t)call->extent * sizeof(bool), &memory));
  bool *taken = memset(memory, 0, (size_t)call->extent * sizeof(bool));
  for (int64_t k = call->length - 1; k >= 0; k--) {
    const int32_t position = call->positions[k];
    const bool is_last = position >= 1 && position <= call->extent && !taken[position - 1];
    call->out[k] = is_last ? position : CM_NA_INTEGER;
    if (is_last) {
      taken[position - 1] = true;
    }
  }
  free(taken);
  return CM_OK;
}

cm_status cm_cpu_group_sums(const cm_group_call *call) {
  const cm_tally_rule rule = {CM_REDUCE_SUM, call->skip_missing};
  for (int64_t column = 0; column < call->cols; column++) {
    for (int64_t group = 0; group < call->groups; group++) {
      cm_tally tally = cm_tally_start(CM_TALLY_SUM);
      for (int64_t k = call->starts[group] - 1; k < call->starts[group + 1] - 1; k++) {
        const int64_t i = column * call->rows + call->order[k] - 1;
        cm_tally_add(&tally, CM_TALLY_SUM, rule, cm_load(call->values, call->type, i), i);
      }
      call->out[column * call->groups + group] = cm_tally_result(&tally, rule, call->rows);
    }
  }
  return CM_OK;
}
