// Distances between the rows of matrices that are not empty.
#ifndef CM_DISTANCE_H
#define CM_DISTANCE_H

#include "dense/matrix.h"

// See cm_distance_call.
cm_array *cm_distances(cm_metric metric, cm_matrix x, cm_matrix y, bool packed);

#endif
