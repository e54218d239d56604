// The class attribute of a device array: ours, and then those that R implies for its ordinary twin.
#ifndef CM_R_CLASSES_H
#define CM_R_CLASSES_H

#include <stdbool.h>

#include "r/api.h"

// Sets the class and the precision attribute that fit the data and `dim`, and returns `fresh`.
SEXP cm_classify(SEXP fresh);
void cm_declassify(SEXP fresh);
// Whether `x` has a class before or after ours, or instead of ours.
bool cm_has_foreign_class(SEXP x);
// Whether `x` is a device array with no class after ours. Any in front has had its turn to
// dispatch.
bool cm_is_last_to_dispatch(SEXP x);
SEXP cm_precision_symbol(void);

#endif
