// Keeps garbage and idle memory from filling the device. The host's collector cannot see how much
// device memory an object holds, so this decides when it should run.
//
// Collecting and moving arrays are safe only between calls, when the algorithms hold no pointer.
#ifndef CM_RECLAIM_H
#define CM_RECLAIM_H

#include <stdbool.h>

// Runs the host's collector, and so releases the arrays that nothing refers to.
typedef void (*cm_collector)(bool full);

// Call before each call into the engine.
void cm_collect_if_due(cm_collector collect);
// After CM_OUT_OF_MEMORY: collects, ever harder, until the refused request would fit, and gives
// idle memory back for the libraries' sake. Returns whether any array was freed.
bool cm_make_room(cm_collector collect);
// Call as the host releases arrays in a collection of its own, such as gc() asks for. Gives back
// all but a little of the memory that no array uses.
void cm_give_back_idle_memory(void);

#endif
