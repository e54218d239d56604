// Turns an expression graph into a program.
#ifndef CM_COMPILE_H
#define CM_COMPILE_H

#include "graph/array.h"

bool cm_fits_one_program(cm_array *root);
// Lists the arrays of a graph but for its constants, each before its operands, and returns their
// number. A view's source and a lookup's table are not among them.
int cm_list_nodes(cm_array *root, cm_array *nodes[CM_MAX_SLOTS]);
// The same for its operations alone.
int cm_list_operations(cm_array *root, cm_array *operations[CM_MAX_SLOTS]);
// Every array fits: cm_apply() keeps graphs small, and storing a part only shrinks them.
void cm_compile(cm_array *root, cm_program *program);
// The array whose memory a node reads by itself, or NULL.
static inline cm_array *cm_source_of(cm_array *node) {
  if (node->kind == CM_OPERATION) {
    return node->op == CM_OP_LOOKUP ? node->inputs[1] : NULL;
  }
  return node->kind == CM_VIEW ? node->inputs[0] : node;
}

#endif
