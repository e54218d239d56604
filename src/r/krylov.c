// The entry point of the iterative solvers. R has checked the arguments.
#include "sparse/krylov.h"

#include "r/sparse.h"
#include "runtime/names.h"

static const char *const method_names[] = {[CM_JACOBI] = "Jacobi",
                                           [CM_CG] = "conjugate gradients",
                                           [CM_BICGSTAB] = "BiCGSTAB",
                                           [CM_GMRES] = "GMRES"};
static const char *const outcome_names[] = {[CM_SOLVED] = "solved",
                                            [CM_EXHAUSTED] = "did not converge",
                                            [CM_BROKE_DOWN] = "broke down",
                                            [CM_DIVERGED] = "diverged",
                                            [CM_STAGNATED] = "stagnated"};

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

// NULL, a diagonal, or a list of the triangles `L` and `U`.
static cm_status take_preconditioner(SEXP x, cm_problem *out) {
  if (TYPEOF(x) == VECSXP) {
    CM_TRY(cm_take_sparse(cm_field(x, "L"), &out->lower));
    return cm_take_sparse(cm_field(x, "U"), &out->upper);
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

SEXP cm_r_iterate(SEXP a, SEXP b, SEXP start, SEXP preconditioner, SEXP settings, SEXP progress) {
  const int method = cm_find_name(cm_as_name(cm_field(settings, "method")), method_names,
                                  sizeof method_names / sizeof *method_names);
  if (method < 0) {
    return NULL;
  }
  cm_problem problem = {.method = (cm_method)method,
                        .tolerance = cm_number_field(settings, "tol"),
                        .most = cm_count_field(settings, "most"),
                        .omega = cm_number_field(settings, "omega"),
                        .restart = cm_count_field(settings, "restart"),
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
  cm_put(out, 2, Rf_mkString(outcome_names[solution.outcome]));
  const bool done = cm_put(out, 0, cm_wrap(solution.x));
  UNPROTECT(1);
  return done ? out : NULL;
}
