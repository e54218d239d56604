// The entry points of ifelse, pmin and pmax.
#include "graph/expression.h"
#include "graph/reduce.h"
#include "r/handle.h"

// The share of the known elements of `test` that are true, and NaN if none is known.
SEXP cm_r_share_true(SEXP test) {
  double share = 0;
  const cm_status status =
      cm_reduce_all(cm_cast(cm_operand(test), CM_LOGICAL), CM_REDUCE_MEAN, true, &share);
  return status == CM_OK ? Rf_ScalarReal(share) : NULL;
}

static bool is_branch(SEXP x) { return cm_is_operand(x) && XLENGTH(x) > 0; }

// Returns R's NULL for branches that are left to base R.
SEXP cm_r_ifelse(SEXP test, SEXP yes, SEXP no) {
  if (!is_branch(yes) || !is_branch(no)) {
    return R_NilValue;
  }
  const int64_t length = XLENGTH(test);
  return cm_wrap_like(cm_ifelse(cm_cast(cm_operand(test), CM_LOGICAL),
                                cm_recycle(cm_operand(yes), length),
                                cm_recycle(cm_operand(no), length)),
                      test);
}

static int64_t recycled_length(cm_array *const *arrays, int count, bool *uneven) {
  int64_t longest = 0;
  for (int k = 0; k < count; k++) {
    if (arrays[k]->length == 0) {
      return 0;
    }
    longest = arrays[k]->length > longest ? arrays[k]->length : longest;
  }
  for (int k = 0; k < count; k++) {
    *uneven = *uneven || longest % arrays[k]->length != 0;
  }
  return longest;
}

SEXP cm_r_parallel_extreme(SEXP name, SEXP operands, SEXP na_rm) {
  const int count = Rf_length(operands);
  bool skip_missing = false, uneven = false;
  cm_array **arrays =
      cm_take_flag(na_rm, "na.rm", &skip_missing) == CM_OK ? cm_operands(operands) : NULL;
  if (arrays == NULL) {
    return NULL;
  }
  static const cm_op ops[2][2] = {{CM_OP_PMIN, CM_OP_PMIN_PRESENT},
                                  {CM_OP_PMAX, CM_OP_PMAX_PRESENT}};
  const cm_op op = ops[strcmp(cm_as_name(name), "pmax") == 0][skip_missing];
  const int64_t length = recycled_length(arrays, count, &uneven);
  cm_array *result = cm_recycle(arrays[0], length);
  for (int k = 1; k < count; k++) {
    result = cm_binary(op, result, cm_recycle(arrays[k], length));
  }
  SEXP out = cm_wrap_like(result, VECTOR_ELT(operands, 0));
  if (out != NULL && uneven) {
    PROTECT(out);
    Rf_warningcall(R_NilValue, "an argument will be fractionally recycled");
    UNPROTECT(1);
  }
  return out;
}
