// Before R 4.3, an operator between two classes with different methods uses neither, and computes
// on the bare numbers. R first compares the two methods, for which it copies them with their
// attributes. So our method carries an attribute that reports being copied, which costs other calls
// nothing.
#ifndef CM_R_CONFLICT_H
#define CM_R_CONFLICT_H

#include "r/api.h"

void cm_register_tripwire_class(DllInfo *dll);

#endif
