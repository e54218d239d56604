// Scopes own what a call makes, so that a failure or a jump out of the call leaks nothing.
#ifndef CM_SCOPE_H
#define CM_SCOPE_H

#include <stdbool.h>
#include <stddef.h>

// Scopes nest. Closing one releases what it owns, newest first.
typedef size_t cm_scope;
cm_scope cm_open_scope(void);
void cm_close_scope(cm_scope scope);
bool cm_scopes_hold_anything(void);

// The next three record a failure if they return false or NULL.

// Has the current scope call `release` on `thing` when it closes.
bool cm_own(void *thing, void (*release)(void *));
// Zeroed host memory that lasts as long as the current scope.
void *cm_scratch(size_t count, size_t size);
// The same, passed to `clean_up` at the end.
void *cm_resource(size_t size, void (*clean_up)(void *));

#endif
