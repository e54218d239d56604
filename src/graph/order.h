// Sorting and searching. Positions are 1-based, in the type that R would give them.
#ifndef CM_ORDER_H
#define CM_ORDER_H

#include "graph/array.h"

// The positions of the true elements of a logical array.
cm_array *cm_which(cm_array *mask);
// Both are stable, and put missing values last. cm_sort() leaves those as NaN.
cm_array *cm_sort(cm_array *x, bool decreasing);
cm_array *cm_order(cm_array *x, bool decreasing);
// See cm_search_element(). `from` and `to` are both given, or both NULL.
cm_array *cm_search(cm_array *table, cm_array *wanted, cm_array *from, cm_array *to);

#endif
