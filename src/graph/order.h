// Sorting, and what would otherwise need a sort. Positions are 1-based, in the type that R would
// give them.
#ifndef CM_ORDER_H
#define CM_ORDER_H

#include "graph/array.h"

cm_array *cm_without_missing(cm_array *x);
// Stable, and without the missing values.
cm_array *cm_sort(cm_array *x, bool decreasing);
// Stable, with the missing values last. `keys`, if given, receives an array in that order whose
// neighbours are equal where those of `x` are, if none is missing.
cm_array *cm_order(cm_array *x, bool decreasing, cm_array **keys);

typedef struct {
  cm_array *order;
  cm_array *starts; // the positions in that order at which each group starts, and the last ends
  cm_array *first;  // the position in `x` of each group's first element
} cm_groups;

// Groups the equal elements of `x`, which has some, and none missing.
cm_status cm_find_groups(cm_array *x, cm_groups *out);

// What an ascending sort, with the missing values last, would put at these 0-based places. They
// must be in increasing order, and no more than CM_MOST_RANKS.
cm_status cm_order_statistics(cm_array *x, const int64_t *ranks, int count, double *out);
// See cm_repeats_call.
cm_array *cm_drop_repeats(cm_array *positions, int64_t extent);
// See cm_group_call. `x` is a matrix with as many rows as `order` has elements.
cm_array *cm_group_sums(cm_array *x, cm_array *order, cm_array *starts, bool skip_missing);
// See cm_search_element(). `from` and `to` are both given, or both NULL.
cm_array *cm_search(cm_array *table, cm_array *wanted, cm_array *from, cm_array *to);

#endif
