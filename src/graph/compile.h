// Turns an expression graph into a program.
#ifndef CM_COMPILE_H
#define CM_COMPILE_H

#include "graph/array.h"

bool cm_fits_one_program(cm_array *root);
// Lists the operations of a graph, each before its operands, and returns their number.
int cm_list_operations(cm_array *root, cm_array *operations[CM_MAX_SLOTS]);
// Every array fits: cm_apply() keeps graphs small, and storing a part only shrinks them.
void cm_compile(cm_array *root, cm_program *program);
// The arrays whose memory the graph reads, possibly with repeats. Returns their number.
int cm_list_sources(cm_array *root, cm_array *sources[CM_MAX_SLOTS]);

#endif
