// Entry points for sorting, searching and filtering.
#include "graph/order.h"

#include "graph/filter.h"
#include "r/handle.h"

SEXP cm_r_which(SEXP mask) { return cm_wrap(cm_which(cm_operand(mask), NULL)); }

SEXP cm_r_mask_positions(SEXP mask) {
  bool has_missing = false;
  cm_array *positions = cm_which(cm_operand(mask), &has_missing);
  SEXP out = PROTECT(cm_new_list((const char *[]){"positions", "has_na", ""}));
  const bool done =
      cm_put(out, 0, cm_wrap(positions)) && cm_put(out, 1, Rf_ScalarLogical(has_missing));
  UNPROTECT(1);
  return done ? out : NULL;
}

SEXP cm_r_without_missing(SEXP x) { return cm_wrap(cm_without_missing(cm_operand(x))); }

SEXP cm_r_sort(SEXP x, SEXP decreasing) {
  return cm_wrap(cm_sort(cm_operand(x), cm_as_flag(decreasing)));
}

SEXP cm_r_order(SEXP x, SEXP decreasing) {
  return cm_wrap(cm_order(cm_operand(x), cm_as_flag(decreasing), NULL));
}

SEXP cm_r_group_rows(SEXP x) {
  cm_groups groups = {NULL, NULL, NULL};
  if (cm_find_groups(cm_operand(x), &groups) != CM_OK) {
    return NULL;
  }
  SEXP out = PROTECT(cm_new_list((const char *[]){"order", "starts", "first", ""}));
  const bool done = cm_put(out, 0, cm_wrap(groups.order)) &&
                    cm_put(out, 1, cm_wrap(groups.starts)) && cm_put(out, 2, cm_wrap(groups.first));
  UNPROTECT(1);
  return done ? out : NULL;
}

// R's NULL if there are too many ranks for a selection.
SEXP cm_r_order_statistics(SEXP x, SEXP ranks) {
  if (XLENGTH(ranks) > CM_MOST_RANKS) {
    return R_NilValue;
  }
  int64_t places[CM_MOST_RANKS];
  const int count = Rf_length(ranks);
  for (int k = 0; k < count; k++) {
    places[k] = (int64_t)REAL_ELT(ranks, k) - 1;
  }
  SEXP out = PROTECT(Rf_allocVector(REALSXP, count));
  const cm_status status = cm_order_statistics(cm_operand(x), places, count, REAL(out));
  UNPROTECT(1);
  return status == CM_OK ? out : NULL;
}

SEXP cm_r_group_sums(SEXP x, SEXP order, SEXP starts, SEXP skip_missing) {
  return cm_wrap(cm_group_sums(cm_operand(x), cm_operand(order), cm_operand(starts),
                               cm_as_flag(skip_missing)));
}

SEXP cm_r_search(SEXP table, SEXP wanted, SEXP from, SEXP to) {
  cm_array *low = from != R_NilValue ? cm_operand(from) : NULL;
  if (from != R_NilValue && low == NULL) {
    return NULL;
  }
  return cm_wrap(
      cm_search(cm_operand(table), cm_operand(wanted), low, low != NULL ? cm_operand(to) : NULL));
}
