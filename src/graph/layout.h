// Layouts: which elements of an array a subscript, a repetition or a permutation picks, in order.
#ifndef CM_LAYOUT_H
#define CM_LAYOUT_H

#include "graph/array.h"

// Coordinate c of an axis adds step * c to the index, or step * (positions[c] - 1).
typedef struct {
  int64_t count, step;
  cm_array *positions;
} cm_axis;

// The first axis varies fastest. Past the last combination of coordinates the layout starts over.
typedef struct {
  int64_t offset, length;
  int rank;
  const cm_axis *axes;
} cm_layout;

// A layout as an index map where one can express it, and otherwise as 1-based positions.
typedef struct {
  int64_t length;
  cm_index_map map;
  cm_array *positions;
} cm_places;

// Fails if a map would leave an array of `extent` elements. Positions are checked when used.
cm_status cm_locate(const cm_layout *layout, int64_t extent, cm_places *out);
// Any positions must be stored.
cm_destination cm_places_in(const cm_array *stored, const cm_places *places);
cm_array *cm_pick(cm_array *x, const cm_places *places);
cm_array *cm_select(cm_array *x, const cm_layout *layout);

// `count` elements, `step` apart, from the 0-based `offset`.
cm_array *cm_slice(cm_array *x, int64_t offset, int64_t count, int64_t step);
// The leading rows x cols block of a matrix with `stride` rows.
cm_array *cm_corner(cm_array *x, int64_t stride, int64_t rows, int64_t cols);
// Of a rows x cols matrix.
cm_array *cm_transpose(cm_array *x, int64_t rows, int64_t cols);
// Row number less column number, for each element of a rows x cols matrix.
cm_array *cm_below_diagonal(int64_t rows, int64_t cols);
// The upper triangle of the first `rows` rows of a matrix with `stride` rows, and zeros below it.
cm_array *cm_upper_triangle(cm_array *x, int64_t stride, int64_t rows, int64_t cols);
// A matrix whose column j holds values[j] throughout.
cm_array *cm_by_column(cm_array *values, int64_t rows);
cm_array *cm_identity(int64_t n, cm_type type);

#endif
