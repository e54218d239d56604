// The entry points of c, cbind and rbind, with base R's rules for the shape and the labels.
#include "graph/bind.h"

#include <limits.h>

#include "r/shape.h"
#include "r/sparse.h"

// Each part adds widths[k] lines, which are columns for cbind and rows for rbind.
typedef struct {
  SEXP parts;
  int count;
  int along; // the dimension that lines run along
  int64_t extent, total;
  int64_t *widths;
  bool uneven; // whether a vector does not recycle exactly
} binding;

static bool is_matrix(SEXP part) { return Rf_length(cm_dim_of(part)) == 2; }

static const char *element_word(const binding *b) { return b->along == 0 ? "rows" : "columns"; }

static cm_status find_extent(binding *b) {
  int64_t of_matrices = -1, longest = 0;
  for (int k = 0; k < b->count; k++) {
    SEXP part = VECTOR_ELT(b->parts, k);
    if (!is_matrix(part)) {
      longest = Rf_xlength(part) > longest ? Rf_xlength(part) : longest;
      continue;
    }
    const int extent = INTEGER_ELT(cm_dim_of(part), b->along);
    if (of_matrices >= 0 && extent != of_matrices) {
      return cm_fail(
          CM_INVALID,
          "number of %s of matrices must match, but argument %d has %d where others have %d",
          element_word(b), k + 1, extent, (int)of_matrices);
    }
    of_matrices = extent;
  }
  b->extent = of_matrices >= 0 ? of_matrices : longest;
  return CM_OK;
}

static cm_status plan_binding(SEXP parts, SEXP as_rows, binding *b) {
  *b = (binding){.parts = parts, .count = Rf_length(parts), .along = cm_as_flag(as_rows)};
  b->widths = cm_scratch((size_t)b->count, sizeof *b->widths);
  CM_NEED(b->widths);
  CM_TRY(find_extent(b));
  for (int k = 0; k < b->count; k++) {
    SEXP part = VECTOR_ELT(parts, k);
    if (is_matrix(part)) {
      b->widths[k] = INTEGER_ELT(cm_dim_of(part), !b->along);
    } else {
      const R_xlen_t length = Rf_xlength(part);
      b->widths[k] = length > 0 || b->extent == 0;
      b->uneven = b->uneven || (length > 0 && (length > b->extent || b->extent % length != 0));
    }
    b->total += b->widths[k];
  }
  return b->extent <= INT_MAX && b->total <= INT_MAX
             ? CM_OK
             : cm_fail(CM_INVALID, "the result would have more than %d rows or columns", INT_MAX);
}

static void warn_if_uneven(const binding *b) {
  if (b->uneven) {
    Rf_warningcall(R_NilValue, "number of %s of result is not a multiple of vector length",
                   element_word(b));
  }
}

// Those of the first part that labels the elements of a line.
static SEXP shared_labels(const binding *b) {
  SEXP found = R_NilValue;
  for (int k = 0; found == R_NilValue && k < b->count; k++) {
    SEXP part = VECTOR_ELT(b->parts, k);
    if (is_matrix(part)) {
      found = cm_labels_at(cm_dimnames_of(part), b->along);
    } else if (Rf_xlength(part) == b->extent) {
      found = Rf_getAttrib(part, R_NamesSymbol);
    }
  }
  return found;
}

// A vector's line is named by its tag, or else by its expression if that is a symbol.
static SEXP vector_label(SEXP tags, int k, SEXP expression) {
  if (tags != R_NilValue && CHAR(STRING_ELT(tags, k))[0] != '\0') {
    return STRING_ELT(tags, k);
  }
  return TYPEOF(expression) == SYMSXP ? PRINTNAME(expression) : R_NilValue;
}

// R's NULL if no line has a label. There may be millions of lines, so nothing is made until one
// has.
static SEXP line_labels(const binding *b, SEXP call) {
  SEXP out = R_NilValue;
  SEXP tags = Rf_getAttrib(b->parts, R_NamesSymbol);
  SEXP expressions = CDR(call);
  int64_t done = 0;
  for (int k = 0; k < b->count; done += b->widths[k++], expressions = CDR(expressions)) {
    SEXP part = VECTOR_ELT(b->parts, k);
    const bool has_many = is_matrix(part);
    SEXP own = has_many ? cm_labels_at(cm_dimnames_of(part), !b->along)
                        : vector_label(tags, k, CAR(expressions));
    for (int64_t j = 0; own != R_NilValue && j < b->widths[k]; j++) {
      out = out != R_NilValue ? out : PROTECT(Rf_allocVector(STRSXP, b->total));
      SET_STRING_ELT(out, done + j, has_many ? STRING_ELT(own, j) : own);
    }
  }
  UNPROTECT(out != R_NilValue);
  return out;
}

// `call` holds the expressions of the parts, and `level` is deparse.level, or R's NULL for its
// default. Returns R's NULL for parts that are not plain numbers, and for labels that need
// deparsing.
SEXP cm_r_bind(SEXP parts, SEXP call, SEXP level, SEXP as_rows) {
  const int deparse_level = level != R_NilValue ? Rf_asInteger(level) : 1;
  if (!cm_are_operands(parts, true) || deparse_level == 2) {
    return R_NilValue;
  }
  call = deparse_level == 1 ? call : R_NilValue;
  binding b;
  cm_array **arrays = plan_binding(parts, as_rows, &b) == CM_OK ? cm_operands(parts) : NULL;
  SEXP out =
      arrays != NULL ? cm_new_handle(cm_bind(arrays, b.widths, b.count, b.extent, b.along)) : NULL;
  if (out == NULL) {
    return NULL;
  }
  PROTECT(out);
  const int64_t extents[] = {b.extent, b.total};
  SEXP const labels[] = {shared_labels(&b), PROTECT(line_labels(&b, call))};
  cm_set_matrix_dim(out, extents[b.along], extents[!b.along]);
  if (b.extent == 0) {
    Rf_setAttrib(out, R_DimNamesSymbol, PROTECT(Rf_allocVector(VECSXP, 2)));
    UNPROTECT(1);
  }
  cm_set_matrix_labels(out, labels[b.along], labels[!b.along]);
  cm_classify(out);
  warn_if_uneven(&b);
  UNPROTECT(2);
  return out;
}

// The same rules, for parts of which some are sparse.
SEXP cm_r_binding_plan(SEXP parts, SEXP as_rows) {
  binding b;
  if (plan_binding(parts, as_rows, &b) != CM_OK) {
    return NULL;
  }
  SEXP out = PROTECT(
      cm_new_list((const char *[]){"extent", "widths", "shared_labels", "line_labels", ""}));
  cm_put(out, 0, Rf_ScalarReal((double)b.extent));
  cm_put(out, 1, Rf_allocVector(REALSXP, b.count));
  for (int k = 0; k < b.count; k++) {
    REAL(VECTOR_ELT(out, 1))[k] = (double)b.widths[k];
  }
  cm_put(out, 2, shared_labels(&b));
  cm_put(out, 3, line_labels(&b, R_NilValue));
  warn_if_uneven(&b);
  UNPROTECT(1);
  return out;
}

// A bare vector, or R's NULL for parts that are not plain numbers.
SEXP cm_r_concatenate(SEXP parts) {
  if (!cm_are_operands(parts, true)) {
    return R_NilValue;
  }
  const int count = Rf_length(parts);
  cm_array **arrays = cm_operands(parts);
  int64_t *lengths = cm_scratch((size_t)count, sizeof *lengths);
  if (arrays == NULL || lengths == NULL) {
    return NULL;
  }
  for (int k = 0; k < count; k++) {
    lengths[k] = arrays[k]->length;
  }
  return cm_wrap(count == 1 ? arrays[0] : cm_bind(arrays, lengths, count, 1, false));
}

// As c(), but returns R's NULL also if the result would have names.
SEXP cm_r_combine(SEXP parts) {
  bool named = Rf_getAttrib(parts, R_NamesSymbol) != R_NilValue;
  for (R_xlen_t k = 0; !named && k < XLENGTH(parts); k++) {
    SEXP part = VECTOR_ELT(parts, k);
    named = cm_is_operand(part) && Rf_getAttrib(part, R_NamesSymbol) != R_NilValue;
  }
  return named ? R_NilValue : cm_r_concatenate(parts);
}
