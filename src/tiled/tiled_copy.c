// The tiled operations that read each element once.
#include "graph/evaluate.h"
#include "graph/expression.h"
#include "runtime/memory.h"
#include "tiled/tiled.h"

#define BEST_TILE_LENGTH ((int64_t)1 << 22)
// A transposed tile's columns are the runs in which the host is read.
#define SHORTEST_RUN 512

typedef struct {
  cm_host_matrix result;
  cm_tile tile; // the next one, before it is cut to the result's edges
  bool transposing;
} sweep;

static cm_status add(const void *plan, const cm_stage *stage, const cm_matrix *blocks) {
  (void)plan;
  (void)stage;
  return cm_compute_over(blocks[CM_RESULT].array,
                         cm_binary(CM_OP_ADD, blocks[CM_FIRST].array, blocks[CM_SECOND].array));
}

static cm_status transpose(const void *plan, const cm_stage *stage, const cm_matrix *blocks) {
  (void)plan;
  (void)stage;
  return cm_backend_in_order()->transpose(
      blocks[CM_FIRST].array->type, cm_block_of(blocks[CM_FIRST]), blocks[CM_RESULT].array->data);
}

static cm_stage next_tile(void *plan) {
  sweep *self = plan;
  cm_tile tile = self->tile;
  tile.rows = cm_smaller(tile.rows, self->result.rows - tile.top);
  tile.cols = cm_smaller(tile.cols, self->result.cols - tile.left);
  self->tile.top += tile.rows;
  if (self->tile.top == self->result.rows) {
    self->tile.top = 0;
    self->tile.left += tile.cols;
  }
  return self->transposing ? (cm_stage){{cm_flipped_tile(tile), {0}, tile}, .compute = transpose}
                           : (cm_stage){{tile, tile, tile}, .compute = add};
}

static cm_status run_sweep(const cm_host_job *job, bool transposing) {
  const cm_host_matrix result = job->matrices[CM_RESULT];
  if (result.rows * result.cols == 0) {
    return CM_OK;
  }
  const double bytes_per_element = (transposing ? 4 : 6) * (double)cm_type_size(job->type);
  const double best = (double)cm_smaller(result.rows * result.cols, BEST_TILE_LENGTH);
  double room = 0;
  CM_TRY(cm_find_room(best * bytes_per_element, &room));
  const double length = fmax(1, fmin(best, room / bytes_per_element));
  const int64_t cols = cm_smaller(
      result.cols, (int64_t)fmax(length / (double)result.rows, fmin(SHORTEST_RUN, sqrt(length))));
  const int64_t rows = cm_smaller(result.rows, (int64_t)length / cols);
  const int64_t stages = cm_tile_count(result.rows, rows) * cm_tile_count(result.cols, cols);
  const int buffers = stages > 1 ? 2 : 1;
  sweep plan = {result, {0, 0, rows, cols}, transposing};
  const cm_schedule schedule = {stages,
                                {rows * cols, rows * cols, rows * cols},
                                {buffers, transposing ? 0 : buffers, buffers},
                                next_tile,
                                &plan};
  return cm_run_pipeline(job, &schedule);
}

cm_status cm_tiled_add(const cm_host_job *job) { return run_sweep(job, false); }

cm_status cm_tiled_transpose(const cm_host_job *job) { return run_sweep(job, true); }
