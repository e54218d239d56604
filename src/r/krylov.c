// The entry point of the iterative solvers. R has checked the arguments.
#include "sparse/krylov.h"

#include "r/sparse.h"

static cm_status take_matrix(SEXP a, cm_any_matrix *out) {
  if (Rf_inherits(a, "gpubanded")) {
    return cm_take_banded(a, &out->banded);
  }
  if (Rf_inherits(a, "gpusparse")) {
    return cm_take_sparse(a, &out->sparse);
  }
  out->dense = cm_matrix_operand(a);
  CM_NEED(out->dense.array);
  return CM_OK;
}

// NULL, a diagonal, or a list of two triangles.
static cm_status take_preconditioner(SEXP x, cm_problem *out) {
  if (TYPEOF(x) == VECSXP) {
    CM_TRY(cm_take_sparse(VECTOR_ELT(x, 0), &out->lower));
    return cm_take_sparse(VECTOR_ELT(x, 1), &out->upper);
  }
  if (x != R_NilValue) {
    out->diagonal = cm_operand(x);
    CM_NEED(out->diagonal);
  }
  return CM_OK;
}

static void report(void *function, int64_t iterations, double residual) {
  R_CheckUserInterrupt();
  SEXP count = PROTECT(Rf_ScalarReal((double)iterations));
  SEXP size = PROTECT(Rf_ScalarReal(residual));
  Rf_eval(PROTECT(Rf_lang3(function, count, size)), R_BaseEnv);
  UNPROTECT(3);
}

// `settings` holds the method's number, the tolerance, the most iterations, omega and the restart.
SEXP cm_r_iterate(SEXP a, SEXP b, SEXP start, SEXP preconditioner, SEXP settings, SEXP progress) {
  cm_problem problem = {.method = (cm_method)REAL_ELT(settings, 0),
                        .tolerance = REAL_ELT(settings, 1),
                        .most = (int64_t)REAL_ELT(settings, 2),
                        .omega = REAL_ELT(settings, 3),
                        .restart = (int64_t)REAL_ELT(settings, 4),
                        .b = cm_operand(b),
                        .start = cm_operand(start),
                        .report = report,
                        .context = progress};
  cm_solution solution;
  if (problem.b == NULL || problem.start == NULL || take_matrix(a, &problem.a) != CM_OK ||
      take_preconditioner(preconditioner, &problem) != CM_OK ||
      cm_iterate(&problem, &solution) != CM_OK) {
    return NULL;
  }
  SEXP out = PROTECT(cm_new_list((const char *[]){"x", "residuals", "outcome", ""}));
  cm_put(out, 1, Rf_allocVector(REALSXP, solution.iterations + 1));
  memcpy(REAL(VECTOR_ELT(out, 1)), solution.residuals,
         (size_t)(solution.iterations + 1) * sizeof(double));
  cm_put(out, 2, Rf_ScalarInteger((int)solution.outcome));
  const bool done = cm_put(out, 0, cm_wrap(solution.x));
  UNPROTECT(1);
  return done ? out : NULL;
}
