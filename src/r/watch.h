// Tells whether host memory has been written, in a time that does not grow with its size.
#ifndef CM_R_WATCH_H
#define CM_R_WATCH_H

#include <stdbool.h>
#include <stddef.h>

typedef struct cm_watch cm_watch;

// The memory must outlive the watch, and have no other. Returns NULL if it cannot be watched.
cm_watch *cm_start_watch(void *data, size_t bytes);
// Errs on the side of true, and is true for NULL.
bool cm_was_written(const cm_watch *watch);
// Ignores NULL.
void cm_end_watch(cm_watch *watch);

#endif
