// A waiting product already has the memory for its result, because its first reader may be R
// itself, at a moment when no garbage can be collected.
#include "sparse/banded.h"

#include "graph/evaluate.h"
#include "graph/expression.h"
#include "graph/layout.h"
#include "graph/reduce.h"
#include "runtime/memory.h"

enum { OFFSETS, DIAGONALS, OPERAND, ADDEND };

cm_status cm_store_banded(cm_banded *a, cm_type type) {
  a->offsets = cm_store(cm_cast(a->offsets, CM_INTEGER));
  CM_NEED(a->offsets);
  a->diagonals = cm_store(cm_cast(a->diagonals, type));
  CM_NEED(a->diagonals);
  return CM_OK;
}

cm_bands cm_bands_of(cm_banded a) {
  return (cm_bands){a.rows, a.cols, (int)a.offsets->length, a.offsets->data, a.diagonals->data,
                    false};
}

static cm_status is_nowhere(cm_array *test, bool *out) {
  double any = 0;
  CM_TRY(cm_reduce_all(test, CM_REDUCE_ANY, false, &any));
  *out = any == 0;
  return CM_OK;
}

cm_status cm_is_symmetric(cm_banded a, bool *out) {
  const int64_t count = a.offsets->length, half = count / 2, length = half * a.rows;
  cm_array *opposite = cm_times(cm_slice(a.offsets, count - 1, count, -1), -1);
  CM_TRY(is_nowhere(cm_binary(CM_OP_UNEQUAL, a.offsets, opposite), out));
  if (!*out || half == 0) {
    return CM_OK;
  }
  cm_array *columns =
      cm_binary(CM_OP_ADD, cm_recycle(cm_cast(cm_sequence(a.rows), CM_DOUBLE), length),
                cm_by_column(cm_slice(a.offsets, 0, half, 1), a.rows));
  cm_array *starts = cm_times(
      cm_binary(CM_OP_SUBTRACT, cm_number((double)count), cm_sequence(half)), (double)a.rows);
  cm_array *images =
      cm_lookup(a.diagonals, cm_binary(CM_OP_ADD, columns, cm_by_column(cm_store(starts), a.rows)));
  cm_array *differs = cm_binary(CM_OP_UNEQUAL, cm_slice(a.diagonals, 0, length, 1), images);
  return is_nowhere(cm_binary(CM_OP_AND, cm_binary(CM_OP_GREATER, columns, cm_number(0)), differs),
                    out);
}

// A product with no memory has already given it to one sum. So this is its second use, and it is
// better computed once and stored.
static bool can_add(const cm_array *product, const cm_array *addend) {
  return product->inputs[ADDEND] == NULL && product->data != NULL && addend != product &&
         addend->kind != CM_CONSTANT && addend->type == product->type &&
         addend->length == product->length;
}

// sign * product + addend_sign * addend, which takes over the memory of `product` and still waits.
static cm_array *banded_add(cm_array *product, double sign, cm_array *addend, double addend_sign) {
  cm_array *out =
      cm_store(addend) != NULL ? cm_new_recipe(CM_DEFERRED, product->type, product->length) : NULL;
  if (out == NULL) {
    return NULL;
  }
  out->deferred = product->deferred;
  out->value = sign;
  out->op = addend_sign < 0 ? CM_OP_SUBTRACT : CM_OP_ADD;
  out->data = product->data;
  product->data = NULL;
  for (int k = 0; k < CM_MAX_OPERANDS; k++) {
    cm_set_input(out, k, k == ADDEND ? addend : product->inputs[k]);
  }
  return out;
}

static bool absorb_sum(cm_op op, cm_array *const *operands, int own, cm_array **out) {
  if ((op != CM_OP_ADD && op != CM_OP_SUBTRACT) || !can_add(operands[own], operands[!own])) {
    return false;
  }
  const double signs[] = {1, op == CM_OP_ADD ? 1 : -1};
  *out = banded_add(operands[own], signs[own], operands[!own], signs[!own]);
  return true;
}

static cm_status compute_product(cm_array *product) {
  cm_array *const *in = product->inputs;
  CM_TRY(product->data == NULL ? cm_allocate(cm_bytes(product), &product->data) : CM_OK);
  const int64_t rows = in[DIAGONALS]->length / in[OFFSETS]->length, width = product->length / rows;
  const cm_banded a = {rows, in[OPERAND]->length / width, in[OFFSETS], in[DIAGONALS]};
  const cm_banded_call call = {.type = product->type,
                               .a = cm_bands_of(a),
                               .width = width,
                               .sign = product->value,
                               .addend_sign = product->op == CM_OP_SUBTRACT ? -1 : 1,
                               .x = in[OPERAND]->data,
                               .addend = in[ADDEND] != NULL ? in[ADDEND]->data : NULL,
                               .out = product->data};
  CM_TRY(cm_backend_in_order()->banded_multiply(&call));
  cm_device.counters.fused_passes += 1;
  cm_take_data(product, &(cm_array){.data = product->data, .length = product->length});
  return CM_OK;
}

static const cm_deferred waiting_product = {compute_product, absorb_sum};

cm_array *cm_banded_multiply(cm_banded a, cm_matrix x) {
  if (x.array == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(a.diagonals, x.array);
  if (a.diagonals->length == 0 || x.array->length == 0) {
    return cm_constant(0, type, a.rows * cm_cols(x));
  }
  cm_array *in = cm_store(cm_cast(cm_elements(x), type));
  cm_array *out = in != NULL && cm_store_banded(&a, type) == CM_OK
                      ? cm_new_stored(type, a.rows * cm_cols(x))
                      : NULL;
  if (out != NULL) {
    out->kind = CM_DEFERRED;
    out->deferred = &waiting_product;
    out->value = 1;
    cm_set_input(out, OFFSETS, a.offsets);
    cm_set_input(out, DIAGONALS, a.diagonals);
    cm_set_input(out, OPERAND, in);
  }
  return out;
}

cm_array *cm_solve_tridiagonal(cm_array *diagonals, cm_matrix b) {
  if (diagonals == NULL || b.array == NULL) {
    return NULL;
  }
  const cm_type type = cm_floating_type(diagonals, b.array);
  const cm_matrix work = cm_shaped(cm_copy(cm_cast(diagonals, type)), b.rows, 3);
  b.array = cm_copy(cm_cast(b.array, type));
  return work.array != NULL && b.array != NULL &&
                 cm_backend_in_order()->tridiagonal(type, cm_block_of(work), cm_block_of(b)) ==
                     CM_OK
             ? b.array
             : NULL;
}
