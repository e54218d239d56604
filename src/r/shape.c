#include "r/shape.h"

#include <limits.h>
#include <stdio.h>

#include "graph/layout.h"
#include "r/handle.h"

cm_text cm_shape_text(SEXP x) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  cm_text out = {""};
  if (dim == R_NilValue) {
    snprintf(out.text, sizeof out.text, "length %.0f", (double)XLENGTH(x));
  }
  for (int k = 0; k < Rf_length(dim); k++) {
    const size_t used = strlen(out.text);
    snprintf(out.text + used, sizeof out.text - used, k > 0 ? " x %d" : "%d", INTEGER_ELT(dim, k));
  }
  return out;
}

bool cm_is_unshaped(SEXP x) {
  return cm_is_operand(x) && Rf_getAttrib(x, R_DimSymbol) == R_NilValue &&
         Rf_getAttrib(x, R_NamesSymbol) == R_NilValue;
}

SEXP cm_r_unshaped_length(SEXP x) {
  return Rf_ScalarReal(cm_is_unshaped(x) ? (double)XLENGTH(x) : 0);
}

void cm_set_matrix_dim(SEXP fresh, int64_t rows, int64_t cols) {
  SEXP dim = PROTECT(Rf_allocVector(INTSXP, 2));
  INTEGER(dim)[0] = (int)rows;
  INTEGER(dim)[1] = (int)cols;
  Rf_setAttrib(fresh, R_DimSymbol, dim);
  UNPROTECT(1);
}

void cm_set_matrix_labels(SEXP fresh, SEXP row_labels, SEXP column_labels) {
  if (row_labels != R_NilValue || column_labels != R_NilValue) {
    SEXP dimnames = PROTECT(Rf_allocVector(VECSXP, 2));
    SET_VECTOR_ELT(dimnames, 0, row_labels);
    SET_VECTOR_ELT(dimnames, 1, column_labels);
    Rf_setAttrib(fresh, R_DimNamesSymbol, dimnames);
    UNPROTECT(1);
  }
}

// values[picked], with its names, for a `dim`, dimnames or their names.
static SEXP pick_dimensions(SEXP values, const int *picked, int count) {
  if (values == R_NilValue) {
    return values;
  }
  SEXP out = PROTECT(Rf_allocVector(TYPEOF(values), count));
  for (int k = 0; k < count; k++) {
    if (TYPEOF(values) == VECSXP) {
      SET_VECTOR_ELT(out, k, VECTOR_ELT(values, picked[k]));
    } else if (TYPEOF(values) == STRSXP) {
      SET_STRING_ELT(out, k, STRING_ELT(values, picked[k]));
    } else {
      INTEGER(out)[k] = INTEGER_ELT(values, picked[k]);
    }
  }
  SEXP names = PROTECT(pick_dimensions(Rf_getAttrib(values, R_NamesSymbol), picked, count));
  Rf_setAttrib(out, R_NamesSymbol, names);
  UNPROTECT(2);
  return out;
}

void cm_set_picked_shape(SEXP fresh, SEXP dim, SEXP dimnames, const int *picked, int count) {
  if (count == 1) {
    Rf_setAttrib(fresh, R_NamesSymbol, cm_labels_at(dimnames, picked[0]));
  } else {
    Rf_setAttrib(fresh, R_DimSymbol, PROTECT(pick_dimensions(dim, picked, count)));
    Rf_setAttrib(fresh, R_DimNamesSymbol, PROTECT(pick_dimensions(dimnames, picked, count)));
    UNPROTECT(2);
  }
}

// One element keeps a name only if there is no choice of names.
static SEXP sole_labels(SEXP dimnames) {
  SEXP found = R_NilValue;
  int count = 0;
  for (int k = 0; k < Rf_length(dimnames); k++) {
    if (VECTOR_ELT(dimnames, k) != R_NilValue) {
      found = VECTOR_ELT(dimnames, k);
      count++;
    }
  }
  return count == 1 ? found : R_NilValue;
}

cm_status cm_set_dropped_shape(SEXP fresh, SEXP dim, SEXP dimnames) {
  const int rank = Rf_length(dim);
  int *kept = cm_scratch((size_t)rank, sizeof *kept);
  CM_NEED(kept);
  int count = 0;
  bool labelled = false;
  for (int k = 0; k < rank; k++) {
    if (INTEGER_ELT(dim, k) != 1) {
      kept[count++] = k;
      labelled = labelled || cm_labels_at(dimnames, k) != R_NilValue;
    }
  }
  if (count == rank) {
    Rf_setAttrib(fresh, R_DimSymbol, dim);
    Rf_setAttrib(fresh, R_DimNamesSymbol, dimnames);
  } else if (count == 0) {
    Rf_setAttrib(fresh, R_NamesSymbol, sole_labels(dimnames));
  } else {
    cm_set_picked_shape(fresh, dim, labelled ? dimnames : R_NilValue, kept, count);
  }
  return CM_OK;
}

cm_status cm_set_transposed_shape(SEXP fresh, SEXP x) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  if (Rf_length(dim) > 2) {
    return cm_fail(CM_INVALID, "argument is not a matrix but an array of %s",
                   cm_shape_text(x).text);
  }
  if (Rf_length(dim) == 2) {
    cm_set_picked_shape(fresh, dim, Rf_getAttrib(x, R_DimNamesSymbol), (const int[]){1, 0}, 2);
    return CM_OK;
  }
  if (XLENGTH(x) > INT_MAX) {
    return cm_fail(CM_INVALID, "a vector of %s is too long for a row", cm_shape_text(x).text);
  }
  cm_set_matrix_dim(fresh, 1, XLENGTH(x));
  cm_set_matrix_labels(fresh, R_NilValue, Rf_getAttrib(x, R_NamesSymbol));
  return CM_OK;
}

// Returns R's NULL for an array of one dimension, and for what is not plain numbers.
SEXP cm_r_t(SEXP x) {
  if (!cm_is_operand(x) || Rf_length(Rf_getAttrib(x, R_DimSymbol)) == 1) {
    return R_NilValue;
  }
  const cm_matrix a = cm_matrix_operand(x);
  SEXP out = cm_new_handle(cm_transpose(a.array, a.rows, a.cols));
  if (out == NULL) {
    return NULL;
  }
  Rf_copyMostAttrib(x, PROTECT(out));
  const cm_status status = cm_set_transposed_shape(out, x);
  UNPROTECT(1);
  return status == CM_OK ? cm_classify(out) : NULL;
}

SEXP cm_r_drop(SEXP x) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  if (dim == R_NilValue) {
    return cm_wrap_like(cm_operand(x), x);
  }
  SEXP out = cm_new_handle(cm_operand(x));
  if (out == NULL) {
    return NULL;
  }
  Rf_copyMostAttrib(x, PROTECT(out));
  const cm_status status = cm_set_dropped_shape(out, dim, Rf_getAttrib(x, R_DimNamesSymbol));
  UNPROTECT(1);
  return status == CM_OK ? cm_classify(out) : NULL;
}

// As `dim<-`, or R's NULL unless `dim` is NULL or ordinary numbers that fit the length.
SEXP cm_r_reshape(SEXP x, SEXP dim) {
  bool fits = cm_is_operand(x) && !Rf_isObject(dim) &&
              (dim == R_NilValue || ((Rf_isInteger(dim) || Rf_isReal(dim)) && XLENGTH(dim) > 0));
  double length = dim == R_NilValue && fits ? (double)XLENGTH(x) : 1;
  for (R_xlen_t k = 0; fits && k < Rf_xlength(dim); k++) {
    const double extent = cm_load(DATAPTR_RO(dim), cm_host_type(dim), k);
    fits = extent >= 0 && trunc(extent) <= INT_MAX;
    length *= trunc(extent);
  }
  if (!fits || length != (double)XLENGTH(x)) {
    return R_NilValue;
  }
  SEXP out = cm_new_handle(cm_operand(x));
  if (out == NULL) {
    return NULL;
  }
  Rf_copyMostAttrib(x, PROTECT(out));
  Rf_setAttrib(out, R_DimSymbol, dim);
  UNPROTECT(1);
  return cm_classify(out);
}
