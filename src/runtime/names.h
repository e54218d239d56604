// R asks for reducers, routines, metrics and the like by name, never by number.
#ifndef CM_NAMES_H
#define CM_NAMES_H

// The index of `name` among `names`, or -1 after recording a failure.
int cm_find_name(const char *name, const char *const *names, int count);

#endif
