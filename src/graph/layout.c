#include "graph/layout.h"

#include "graph/evaluate.h"
#include "graph/expression.h"

// Walks the axes, joining ranges that continue each other and passing over those that add nothing.
typedef struct {
  const cm_layout *layout;
  int next;
  int64_t divisor;
} axis_walk;

static bool next_term(axis_walk *walk, cm_map_term *term, cm_array **positions) {
  const cm_layout *layout = walk->layout;
  while (walk->next < layout->rank) {
    cm_axis axis = layout->axes[walk->next++];
    while (axis.positions == NULL && walk->next < layout->rank) {
      const cm_axis *following = &layout->axes[walk->next];
      if (following->positions != NULL ||
          (following->count > 1 && following->step != axis.count * axis.step)) {
        break;
      }
      axis.count *= following->count;
      walk->next++;
    }
    const int64_t divisor = walk->divisor;
    walk->divisor *= axis.count;
    if (axis.positions != NULL || (axis.count > 1 && axis.step != 0)) {
      *term = (cm_map_term){divisor, walk->divisor < layout->length ? axis.count : 0, axis.step};
      *positions = axis.positions;
      return true;
    }
  }
  return false;
}

static bool as_map(const cm_layout *layout, cm_index_map *map) {
  *map = (cm_index_map){layout->offset, {{1, 0, layout->length == 1}, {1, 0, 0}}};
  axis_walk walk = {layout, 0, 1};
  cm_map_term term;
  cm_array *positions = NULL;
  for (int k = 0; layout->length > 0 && next_term(&walk, &term, &positions); k++) {
    if (positions != NULL || k == CM_MAP_TERMS) {
      return false;
    }
    map->terms[k] = term;
  }
  return true;
}

static cm_array *plus(cm_array *x, double y) {
  return y == 0 ? x : cm_binary(CM_OP_ADD, x, cm_number(y));
}

// Whether the layout is just its one axis's positions, which then need no arithmetic.
static bool is_plain_list(const cm_layout *layout) {
  const cm_axis *axis = layout->axes;
  return layout->rank == 1 && layout->offset == 0 && axis->step == 1 &&
         axis->count == layout->length && axis->positions->type == CM_INTEGER;
}

static cm_array *as_positions(const cm_layout *layout) {
  if (is_plain_list(layout)) {
    return layout->axes->positions;
  }
  axis_walk walk = {layout, 0, 1};
  cm_index_map map = cm_identity_map();
  cm_array *positions = NULL;
  cm_array *sum = NULL;
  int64_t offset = layout->offset + 1;
  while (next_term(&walk, &map.terms[0], &positions)) {
    int64_t step = 1;
    if (positions != NULL) {
      step = map.terms[0].stride;
      offset -= step;
      map.terms[0].stride = 1;
    }
    cm_array *term = cm_cast(cm_view(positions, map, layout->length), CM_DOUBLE);
    if (step != 1) {
      term = cm_times(term, (double)step);
    }
    sum = sum == NULL ? term : cm_binary(CM_OP_ADD, sum, term);
    if (sum == NULL) {
      return NULL;
    }
  }
  return plus(sum, (double)offset);
}

static bool stays_inside(const cm_layout *layout, int64_t extent) {
  int64_t lowest = layout->offset;
  int64_t highest = layout->offset;
  for (int k = 0; k < layout->rank; k++) {
    const int64_t reach = (layout->axes[k].count - 1) * layout->axes[k].step;
    *(reach < 0 ? &lowest : &highest) += reach;
  }
  return lowest >= 0 && highest < extent;
}

cm_status cm_locate(const cm_layout *layout, int64_t extent, cm_places *out) {
  *out = (cm_places){.length = layout->length};
  for (int k = 0; k < layout->rank && layout->length > 0; k++) {
    const cm_axis *axis = &layout->axes[k];
    if (axis->count <= 0 || (axis->positions != NULL && axis->positions->length != axis->count)) {
      return cm_fail(CM_INVALID, "subscript out of bounds");
    }
  }
  if (!as_map(layout, &out->map)) {
    out->positions = as_positions(layout);
    CM_NEED(out->positions);
  } else if (layout->length > 0 && !stays_inside(layout, extent)) {
    return cm_fail(CM_INVALID, "subscript out of bounds");
  }
  return CM_OK;
}

cm_destination cm_places_in(const cm_array *stored, const cm_places *places) {
  cm_destination to = cm_whole_of(stored);
  to.map = places->map;
  if (places->positions != NULL) {
    to.positions = places->positions->data;
    to.position_type = places->positions->type;
  }
  return to;
}

cm_array *cm_pick(cm_array *x, const cm_places *places) {
  return places->positions != NULL ? cm_lookup(x, places->positions)
                                   : cm_view(x, places->map, places->length);
}

cm_array *cm_select(cm_array *x, const cm_layout *layout) {
  cm_places places;
  return x != NULL && cm_locate(layout, x->length, &places) == CM_OK ? cm_pick(x, &places) : NULL;
}

cm_array *cm_slice(cm_array *x, int64_t offset, int64_t count, int64_t step) {
  return cm_select(x, &(cm_layout){offset, count, 1, &(cm_axis){count, step, NULL}});
}

cm_array *cm_corner(cm_array *x, int64_t stride, int64_t rows, int64_t cols) {
  const cm_axis axes[] = {{rows, 1, NULL}, {cols, stride, NULL}};
  return cm_select(x, &(cm_layout){0, rows * cols, 2, axes});
}

cm_array *cm_transpose(cm_array *x, int64_t rows, int64_t cols) {
  cm_array *source = x != NULL ? cm_transposed_source(x, rows, cols) : NULL;
  if (source != NULL) {
    return cm_hold(source);
  }
  const cm_axis axes[] = {{cols, rows, NULL}, {rows, 1, NULL}};
  return cm_select(x, &(cm_layout){0, rows * cols, 2, axes});
}

cm_array *cm_below_diagonal(int64_t rows, int64_t cols) {
  return cm_view(NULL, (cm_index_map){0, {{1, rows, 1}, {rows, 0, -1}}}, rows * cols);
}

cm_array *cm_upper_triangle(cm_array *x, int64_t stride, int64_t rows, int64_t cols) {
  return cm_ifelse(cm_binary(CM_OP_GREATER, cm_below_diagonal(rows, cols), cm_number(0)),
                   cm_number(0), cm_corner(x, stride, rows, cols));
}

cm_array *cm_by_column(cm_array *values, int64_t rows) {
  if (values == NULL) {
    return NULL;
  }
  const cm_axis axes[] = {{rows, 0, NULL}, {values->length, 1, NULL}};
  return cm_select(values, &(cm_layout){0, rows * values->length, 2, axes});
}

cm_array *cm_identity(int64_t n, cm_type type) {
  return cm_cast(cm_unary(CM_OP_NOT, cm_below_diagonal(n, n)), type);
}
