// The entry points of the level-2 and level-3 BLAS functions. R/rcuda-blas.R explains `shapes`.
#include "dense/blas.h"

#include <limits.h>

#include "r/handle.h"

#define MOST_OPERANDS 3

// The extents that a shape can name.
enum { K, L, M, N, LETTER_COUNT };

typedef struct {
  int64_t named[LETTER_COUNT];
  bool is_known[LETTER_COUNT];
  cm_matrix operands[MOST_OPERANDS];
} extents;

static bool has_extent(extents *self, char letter, int64_t extent) {
  if (letter == '1') {
    return extent == 1;
  }
  const int k = letter - 'k';
  if (!self->is_known[k]) {
    self->named[k] = extent;
    self->is_known[k] = true;
  }
  return self->named[k] == extent && extent <= INT_MAX;
}

static bool take_shape(extents *self, SEXP x, const char *shape, cm_matrix *out) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  int long_sides = 0;
  for (int k = 0; k < Rf_length(dim); k++) {
    long_sides += INTEGER_ELT(dim, k) != 1;
  }
  const bool is_vector = shape[1] == '1';
  *out = !is_vector && Rf_length(dim) == 2
             ? cm_shaped(NULL, INTEGER_ELT(dim, 0), INTEGER_ELT(dim, 1))
             : cm_shaped(NULL, Rf_xlength(x), 1);
  return (is_vector ? long_sides <= 1 : Rf_length(dim) <= 2) &&
         has_extent(self, shape[0], out->rows) && has_extent(self, shape[1], out->cols);
}

static bool take_shapes(extents *self, SEXP operands, SEXP shapes) {
  bool fit = XLENGTH(operands) <= MOST_OPERANDS;
  for (R_xlen_t k = 0; fit && k < XLENGTH(operands); k++) {
    fit =
        take_shape(self, VECTOR_ELT(operands, k), CHAR(STRING_ELT(shapes, k)), &self->operands[k]);
  }
  return fit;
}

SEXP cm_r_have_shapes(SEXP operands, SEXP shapes) {
  extents found = {0};
  return Rf_ScalarLogical(take_shapes(&found, operands, shapes));
}

static double setting(SEXP settings, const char *name, double otherwise) {
  SEXP value = cm_field(settings, name);
  return value != R_NilValue ? Rf_asReal(value) : otherwise;
}

// Writes the last of two or three named `operands`. Returns R's NULL if their shapes do not fit.
SEXP cm_r_blas(SEXP name, SEXP operands, SEXP shapes, SEXP settings) {
  extents found = {0};
  if (!take_shapes(&found, operands, shapes)) {
    return R_NilValue;
  }
  const R_xlen_t last = XLENGTH(operands) - 1;
  cm_matrix *a = &found.operands[0], *b = &found.operands[last - 1], *c = &found.operands[last];
  a->array = cm_operand(VECTOR_ELT(operands, 0));
  b->array = b != a ? cm_operand(VECTOR_ELT(operands, 1)) : a->array;
  cm_blas_routine routine = CM_GEMM;
  if (a->array == NULL || b->array == NULL ||
      cm_find_routine(cm_as_name(name), &routine) != CM_OK) {
    return NULL;
  }
  SEXP written = VECTOR_ELT(operands, last);
  const cm_target target =
      cm_target_of(written, CHAR(STRING_ELT(Rf_getAttrib(operands, R_NamesSymbol), last)));
  c->array = target.array;
  if (c->array == NULL) {
    return NULL;
  }
  const cm_blas_call call = {.trans_a = cm_flag_field(settings, "trans_a"),
                             .trans_b = cm_flag_field(settings, "trans_b"),
                             .upper = cm_flag_field(settings, "upper"),
                             .unit = cm_flag_field(settings, "unit"),
                             .right = cm_flag_field(settings, "right"),
                             .m = found.named[M],
                             .n = found.named[N],
                             .k = (int64_t)setting(settings, "k", (double)found.named[K]),
                             .ku = (int64_t)setting(settings, "ku", 0),
                             .alpha = setting(settings, "alpha", 1),
                             .beta = setting(settings, "beta", 0)};
  return cm_commit(written, cm_blas_update(routine, call, *a, *b, *c, target.writable));
}
