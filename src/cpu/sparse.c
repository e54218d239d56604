// Sparse and banded matrices, and the solvers' steps, as plain loops.
#include "cpu/cpu.h"

cm_status cm_cpu_search(const cm_search_call *call) {
  for (int64_t k = 0; k < call->length; k++) {
    cm_search_element(call, k);
  }
  return CM_OK;
}

cm_status cm_cpu_sparse_multiply(const cm_csr *a, const void *x, int64_t width, void *out) {
  for (int64_t i = 0; i < a->rows * width; i++) {
    cm_save(out, a->type, i, cm_sparse_element(a, a->type, x, width, i));
  }
  return CM_OK;
}

cm_status cm_cpu_sparse_product(const cm_csr *a, const cm_csr *b, cm_csr_provider provide,
                                void *context, cm_csr *out) {
  (void)a, (void)b, (void)provide, (void)context, (void)out;
  return cm_fail(CM_DECLINED, "the CPU back end multiplies sparse matrices by sorting");
}

// Subtracts from one row the multiple of an earlier one that clears its entry k.
static void eliminate(const cm_csr *a, int64_t k, int64_t end) {
  const int32_t above = a->columns[k];
  int64_t source = a->starts[above - 1] - 1;
  while (a->columns[source] < above) {
    source++;
  }
  const double factor = cm_load(a->values, a->type, k) / cm_load(a->values, a->type, source);
  cm_save(a->values, a->type, k, factor);
  for (source++; source < a->starts[above] - 1; source++) {
    while (k < end && a->columns[k] < a->columns[source]) {
      k++;
    }
    if (k < end && a->columns[k] == a->columns[source]) {
      cm_save(a->values, a->type, k,
              cm_load(a->values, a->type, k) - factor * cm_load(a->values, a->type, source));
    }
  }
}

cm_status cm_cpu_incomplete_lu(const cm_csr *a) {
  for (int64_t row = 0; row < a->rows; row++) {
    for (int64_t k = a->starts[row] - 1; a->columns[k] <= row; k++) {
      eliminate(a, k, a->starts[row + 1] - 1);
    }
  }
  return CM_OK;
}

cm_status cm_cpu_solve_triangle(cm_sparse_triangle *t, const void *b, void *x) {
  const cm_csr *a = &t->matrix;
  for (int64_t done = 0; done < a->rows; done++) {
    const int64_t row = t->upper ? a->rows - 1 - done : done;
    double rest = cm_load(b, a->type, row), diagonal = 0;
    for (int64_t k = a->starts[row] - 1; k < a->starts[row + 1] - 1; k++) {
      const int64_t column = a->columns[k] - 1;
      if (column == row) {
        diagonal = cm_load(a->values, a->type, k);
      } else if ((column > row) == t->upper) {
        rest -= cm_load(a->values, a->type, k) * cm_load(x, a->type, column);
      }
    }
    cm_save(x, a->type, row, rest / diagonal);
  }
  return CM_OK;
}

cm_status cm_cpu_banded_multiply(const cm_banded_call *call) {
  for (int64_t column = 0; column < call->width; column++) {
    for (int64_t row = 0; row < call->a.rows; row++) {
      cm_banded_element(call, call->type, row, column);
    }
  }
  return CM_OK;
}

cm_status cm_cpu_steps(const cm_step_call *calls, int period, int count) {
  for (int k = 0; k < count && calls->scalars->state == CM_RUNNING; k++) {
    const cm_step_call *call = &calls[k % period];
    const cm_weights weights = cm_step_weights(call->step, call->scalars);
    double sums[CM_MOST_SUMS] = {0};
    for (int64_t i = 0; i < call->length; i++) {
      cm_step_element(call->step, call->type, call, weights, i, sums);
    }
    if (cm_step_sums(call->step) > 0) {
      cm_conclude_step(call->step, call->scalars, sums);
    }
  }
  return CM_OK;
}
