// This is in C because it stands before every method, and in R would cost more than a small call.
#include "r/dispatch.h"

#include "r/handle.h"

static SEXP base_function(const char *name) { return Rf_findFun(Rf_install(name), R_BaseEnv); }

// One call serves every time, as missing() evaluates nothing.
bool cm_is_missing(SEXP symbol, SEXP frame) {
  static SEXP call;
  if (call == NULL) {
    call = Rf_lang2(base_function("missing"), R_NilValue);
    R_PreserveObject(call);
  }
  SETCADR(call, symbol);
  return cm_as_flag(Rf_eval(call, frame));
}

// `arguments` is a pairlist of the names of the frame's formal arguments. The result passes on
// those that the caller supplied, by name, so that the callee's own defaults apply to the others.
static SEXP supplied_arguments(SEXP arguments, SEXP frame) {
  SEXP head = PROTECT(Rf_cons(R_NilValue, R_NilValue)), last = head;
  for (; arguments != R_NilValue; arguments = CDR(arguments)) {
    SEXP symbol = CAR(arguments);
    if (symbol == R_DotsSymbol || !cm_is_missing(symbol, frame)) {
      last = SETCDR(last, Rf_cons(symbol, R_NilValue));
      SET_TAG(last, symbol != R_DotsSymbol ? symbol : R_NilValue);
    }
  }
  UNPROTECT(1);
  return CDR(head);
}

static bool is_among(SEXP symbol, SEXP symbols) {
  while (symbols != R_NilValue && CAR(symbols) != symbol) {
    symbols = CDR(symbols);
  }
  return symbols != R_NilValue;
}

typedef struct {
  SEXP classes; // those that the row has a device form for
  bool on_device, sparse, unusable;
} findings;

static void examine(SEXP x, bool must_be_operand, findings *found) {
  for (R_xlen_t k = 0; !found->on_device && k < XLENGTH(found->classes); k++) {
    found->on_device = Rf_inherits(x, CHAR(STRING_ELT(found->classes, k)));
  }
  found->sparse = found->sparse || (TYPEOF(x) == VECSXP && Rf_inherits(x, "gpusparse"));
  found->unusable = found->unusable || (must_be_operand && !cm_is_operand(x));
}

static void examine_dots(SEXP frame, bool must_be_operands, findings *found) {
  static SEXP list;
  list = list != NULL ? list : base_function("list");
  SEXP values = PROTECT(Rf_eval(PROTECT(Rf_lang2(list, R_DotsSymbol)), frame));
  for (R_xlen_t k = 0; k < XLENGTH(values); k++) {
    examine(VECTOR_ELT(values, k), must_be_operands, found);
  }
  UNPROTECT(2);
}

static findings examine_arguments(SEXP row, SEXP supplied, SEXP frame) {
  findings found = {.classes = cm_field(row, "classes")};
  SEXP operands = cm_field(row, "operands");
  for (SEXP next = cm_field(row, "device"); next != R_NilValue; next = CDR(next)) {
    SEXP symbol = CAR(next);
    if (symbol == R_DotsSymbol) {
      examine_dots(frame, is_among(symbol, operands), &found);
    } else if (is_among(symbol, supplied)) {
      examine(PROTECT(Rf_eval(symbol, frame)), is_among(symbol, operands), &found);
      UNPROTECT(1);
    }
  }
  return found;
}

// `start` is a call with at most one argument, or R's NULL, which is then the result.
static SEXP call_with(SEXP start, SEXP supplied, SEXP frame) {
  if (start == R_NilValue) {
    return R_NilValue;
  }
  SEXP arguments = supplied;
  if (CDR(start) != R_NilValue) {
    arguments = Rf_cons(CADR(start), supplied);
    SET_TAG(arguments, TAG(CDR(start)));
  }
  SEXP out = Rf_eval(PROTECT(Rf_lcons(CAR(start), arguments)), frame);
  UNPROTECT(1);
  return out;
}

SEXP cm_r_dispatch(SEXP call, SEXP op, SEXP arguments, SEXP frame) {
  (void)call, (void)op;
  SEXP row = CADR(arguments);
  SEXP supplied = PROTECT(supplied_arguments(cm_field(row, "arguments"), frame));
  const findings found = examine_arguments(row, supplied, frame);
  SEXP out = R_NilValue;
  if (found.on_device && found.sparse) {
    out = call_with(cm_field(row, "sparse"), supplied, frame);
  } else if (found.on_device && !found.unusable) {
    out = call_with(cm_field(row, "dense"), supplied, frame);
  }
  if (out == R_NilValue) {
    out = call_with(cm_field(row, found.on_device ? "host" : "ordinary"), supplied, frame);
  }
  UNPROTECT(1);
  return out;
}

SEXP cm_r_find_function(SEXP name, SEXP environment) {
  return Rf_findFun(Rf_installTrChar(STRING_ELT(name, 0)), environment);
}
