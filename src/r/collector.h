// R's garbage collector: running it, and noticing when R has run it.
#ifndef CM_R_COLLECTOR_H
#define CM_R_COLLECTOR_H

#include <stdbool.h>

void cm_run_collector(bool full);
// Call before each call into the engine. R's next collection of its own will give idle memory back.
void cm_watch_collector(void);
// Call from a finalizer that has released an array.
void cm_note_finalized(void);

#endif
