// Scans, sorting, and moving the elements of a matrix.
#include <stdlib.h>

#include "cpu/cpu.h"

cm_status cm_cpu_scan(cm_reducer reducer, double *data, int64_t length) {
  const cm_tally_rule rule = {reducer, false};
  const cm_tally_kind kind = cm_kind_of(reducer);
  cm_tally tally = cm_tally_start(kind);
  for (int64_t i = 0; i < length; i++) {
    cm_tally_add(&tally, kind, rule, data[i], i);
    data[i] = cm_tally_result(&tally, rule, i + 1);
  }
  return CM_OK;
}

typedef struct {
  double key, follower;
  int64_t rank; // breaks ties, as qsort is not stable
} sort_item;

static int compare_items(const void *first, const void *second) {
  const sort_item *a = first;
  const sort_item *b = second;
  const int by_key = isnan(a->key) || isnan(b->key) ? !isnan(b->key) - !isnan(a->key)
                                                    : (a->key > b->key) - (a->key < b->key);
  return by_key != 0 ? by_key : (a->rank > b->rank) - (a->rank < b->rank);
}

cm_status cm_cpu_sort(double *keys, double *followers, int64_t length) {
  void *memory = NULL;
  CM_TRY(cm_cpu_allocate((size_t)length * sizeof(sort_item), &memory));
  sort_item *items = memory;
  for (int64_t i = 0; i < length; i++) {
    items[i] = (sort_item){keys[i], followers != NULL ? followers[i] : 0, i};
  }
  qsort(items, (size_t)length, sizeof *items, compare_items);
  for (int64_t i = 0; i < length; i++) {
    keys[i] = items[i].key;
    if (followers != NULL) {
      followers[i] = items[i].follower;
    }
  }
  free(items);
  return CM_OK;
}

cm_status cm_cpu_which(const int32_t *mask, int64_t length, double *positions) {
  for (int64_t i = 0; i < length; i++) {
    if (mask[i] == 1) {
      *positions++ = (double)(i + 1);
    }
  }
  return CM_OK;
}

cm_status cm_cpu_transpose(cm_type type, cm_block from, void *to) {
  for (int64_t j = 0; j < from.cols; j++) {
    for (int64_t i = 0; i < from.rows; i++) {
      cm_save(to, type, j + i * from.cols, cm_load(from.data, type, i + j * from.rows));
    }
  }
  return CM_OK;
}

cm_status cm_cpu_symmetrize(cm_type type, cm_block a, bool clear_lower) {
  for (int64_t j = 0; j < a.cols; j++) {
    for (int64_t i = j + 1; i < a.rows; i++) {
      cm_save(a.data, type, j + i * a.rows, cm_load(a.data, type, i + j * a.rows));
      if (clear_lower) {
        cm_save(a.data, type, i + j * a.rows, 0);
      }
    }
  }
  return CM_OK;
}
