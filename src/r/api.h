// R's headers, and every .Call entry point.
#ifndef CM_R_API_H
#define CM_R_API_H

#define R_NO_REMAP
#include <R.h>
#include <R_ext/Rdynload.h>
#include <Rinternals.h>

// X(name, argument count). R calls C_name, which runs cm_r_name under cm_guard(). So cm_r_name
// returns a null pointer after recording a failure, and may be run again from the start.
#define CM_ENTRY_POINTS(X)                                                                         \
  X(backend, 0)                                                                                    \
  X(store, 1)                                                                                      \
  X(synchronize, 1)                                                                                \
  X(collect, 0)                                                                                    \
  X(give_back, 0)                                                                                  \
  X(capacity, 0)                                                                                   \
  X(room, 1)                                                                                       \
  X(create, 2)                                                                                     \
  X(upload_rows, 3)                                                                                \
  X(host_add, 5)                                                                                   \
  X(host_transpose, 3)                                                                             \
  X(host_product, 6)                                                                               \
  X(gather, 3)                                                                                     \
  X(free, 1)                                                                                       \
  X(constant, 3)                                                                                   \
  X(identity, 2)                                                                                   \
  X(sequence, 1)                                                                                   \
  X(bare, 1)                                                                                       \
  X(cast, 2)                                                                                       \
  X(apply, 3)                                                                                      \
  X(map_recycled, 2)                                                                               \
  X(distribution, 4)                                                                               \
  X(operator, 3)                                                                                   \
  X(math, 2)                                                                                       \
  X(select, 2)                                                                                     \
  X(extract, 4)                                                                                    \
  X(element, 3)                                                                                    \
  X(replace, 4)                                                                                    \
  X(replace_element, 3)                                                                            \
  X(t, 1)                                                                                          \
  X(reshape, 2)                                                                                    \
  X(unary_operator, 2)                                                                             \
  X(test_elements, 2)                                                                              \
  X(without_missing, 1)                                                                            \
  X(drop, 1)                                                                                       \
  X(sweep, 4)                                                                                      \
  X(outer, 3)                                                                                      \
  X(reduce_margin, 4)                                                                              \
  X(share_true, 1)                                                                                 \
  X(ifelse, 3)                                                                                     \
  X(parallel_extreme, 3)                                                                           \
  X(slice, 4)                                                                                      \
  X(recycle, 2)                                                                                    \
  X(by_column, 2)                                                                                  \
  X(corner, 3)                                                                                     \
  X(below_diagonal, 2)                                                                             \
  X(upper_triangle, 1)                                                                             \
  X(transpose, 2)                                                                                  \
  X(assign, 3)                                                                                     \
  X(bind, 4)                                                                                       \
  X(combine, 1)                                                                                    \
  X(binding_plan, 2)                                                                               \
  X(concatenate, 1)                                                                                \
  X(overwrite, 4)                                                                                  \
  X(exchange, 3)                                                                                   \
  X(blas, 4)                                                                                       \
  X(sample, 5)                                                                                     \
  X(reduce, 4)                                                                                     \
  X(summary, 3)                                                                                    \
  X(reduce_lines, 6)                                                                               \
  X(column_sizes, 1)                                                                               \
  X(norm2, 1)                                                                                      \
  X(largest_line_sum, 2)                                                                           \
  X(distances, 3)                                                                                  \
  X(dot, 2)                                                                                        \
  X(which, 1)                                                                                      \
  X(mask_positions, 1)                                                                             \
  X(group_rows, 1)                                                                                 \
  X(order_statistics, 2)                                                                           \
  X(group_sums, 4)                                                                                 \
  X(sort, 2)                                                                                       \
  X(order, 2)                                                                                      \
  X(product, 4)                                                                                    \
  X(solve, 4)                                                                                      \
  X(lu, 3)                                                                                         \
  X(triangle_rcond, 2)                                                                             \
  X(pivoted_cholesky, 2)                                                                           \
  X(householder, 1)                                                                                \
  X(apply_q, 4)                                                                                    \
  X(rank_columns, 2)                                                                               \
  X(least_squares, 4)                                                                              \
  X(triangular_factor, 1)                                                                          \
  X(svd, 4)                                                                                        \
  X(eigen, 3)                                                                                      \
  X(search, 4)                                                                                     \
  X(sparse_product, 2)                                                                             \
  X(incomplete_lu, 1)                                                                              \
  X(sparse_substitute, 3)                                                                          \
  X(tridiagonal, 2)                                                                                \
  X(iterate, 6)                                                                                    \
  X(finish_compiling, 0)                                                                           \
  X(compile_policy, 1)                                                                             \
  X(kernel_code, 2)                                                                                \
  X(cholesky, 1)                                                                                   \
  X(backsolve, 5)

// These need no open device, so they run unguarded.
#define CM_PLAIN_ENTRY_POINTS(X)                                                                   \
  X(devices, 0)                                                                                    \
  X(use_device, 1)                                                                                 \
  X(type_traits, 1)                                                                                \
  X(result_type, 2)                                                                                \
  X(tripwire, 0)                                                                                   \
  X(counters, 0)                                                                                   \
  X(find_function, 2)                                                                              \
  X(fitting_class, 1)                                                                              \
  X(are_foreign_classes, 1)                                                                        \
  X(holds_device_array, 1)                                                                         \
  X(any_has_class, 1)                                                                              \
  X(are_operands, 1)                                                                               \
  X(have_shapes, 2)                                                                                \
  X(unshaped_length, 1) X(is_same_object, 2) X(set_attributes, 2) X(ration_allocations, 2)

// These are called by .External2(), so that they see the caller's frame. They run unguarded too.
#define CM_FRAME_ENTRY_POINTS(X) X(dispatch, 4) X(subscripts, 4)

#define CM_PARAMETERS_0 void
#define CM_PARAMETERS_1 SEXP a
#define CM_PARAMETERS_2 CM_PARAMETERS_1, SEXP b
#define CM_PARAMETERS_3 CM_PARAMETERS_2, SEXP c
#define CM_PARAMETERS_4 CM_PARAMETERS_3, SEXP d
#define CM_PARAMETERS_5 CM_PARAMETERS_4, SEXP e
#define CM_PARAMETERS_6 CM_PARAMETERS_5, SEXP f

#define CM_DECLARE_ENTRY(name, count) SEXP cm_r_##name(CM_PARAMETERS_##count);
CM_ENTRY_POINTS(CM_DECLARE_ENTRY)
CM_PLAIN_ENTRY_POINTS(CM_DECLARE_ENTRY)
CM_FRAME_ENTRY_POINTS(CM_DECLARE_ENTRY)
#undef CM_DECLARE_ENTRY

#endif
