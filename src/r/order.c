// Entry points for sorting and searching.
#include "graph/order.h"

#include "r/handle.h"

SEXP cm_r_which(SEXP mask) { return cm_wrap(cm_which(cm_operand(mask))); }

SEXP cm_r_sort(SEXP x, SEXP decreasing) {
  return cm_wrap(cm_sort(cm_operand(x), cm_as_flag(decreasing)));
}

SEXP cm_r_order(SEXP x, SEXP decreasing) {
  return cm_wrap(cm_order(cm_operand(x), cm_as_flag(decreasing)));
}

SEXP cm_r_search(SEXP table, SEXP wanted, SEXP from, SEXP to) {
  cm_array *low = from != R_NilValue ? cm_operand(from) : NULL;
  if (from != R_NilValue && low == NULL) {
    return NULL;
  }
  return cm_wrap(
      cm_search(cm_operand(table), cm_operand(wanted), low, low != NULL ? cm_operand(to) : NULL));
}
