// Entry points that read ordinary matrices in pieces. R has checked the shapes.
#include "r/tiled.h"

#include "r/shape.h"

static void report(void *progress, double share) {
  R_CheckUserInterrupt();
  Rf_eval(PROTECT(Rf_lang2(progress, PROTECT(Rf_ScalarReal(share)))), R_BaseEnv);
  UNPROTECT(2);
}

cm_host_job cm_job_of(SEXP x, SEXP y, SEXP out, SEXP type, SEXP progress) {
  return (cm_host_job){{cm_host_operand(x), cm_host_operand(y), cm_host_operand(out)},
                       cm_type_named(type),
                       report,
                       progress};
}

SEXP cm_r_host_add(SEXP x, SEXP y, SEXP shape, SEXP type, SEXP progress) {
  SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(x)));
  cm_set_attributes(out, shape);
  cm_host_job job = cm_job_of(x, y, out, type, progress);
  for (int role = 0; role < CM_ROLES; role++) {
    job.matrices[role].rows = XLENGTH(x);
    job.matrices[role].cols = 1;
  }
  const cm_status status = cm_tiled_add(&job);
  UNPROTECT(1);
  return status == CM_OK ? out : NULL;
}

SEXP cm_r_host_transpose(SEXP x, SEXP type, SEXP progress) {
  SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(x)));
  cm_status status = cm_set_transposed_shape(out, x);
  if (status == CM_OK) {
    const cm_host_job job = cm_job_of(x, x, out, type, progress);
    status = cm_tiled_transpose(&job);
  }
  UNPROTECT(1);
  return status == CM_OK ? out : NULL;
}

// Returns a vector of doubles.
SEXP cm_r_upload_rows(SEXP x, SEXP first, SEXP count) {
  const cm_host_matrix from = cm_host_operand(x);
  const cm_tile rows = {cm_as_count(first) - 1, 0, cm_as_count(count), from.cols};
  return cm_wrap(cm_upload_tile(from, rows, CM_DOUBLE));
}
