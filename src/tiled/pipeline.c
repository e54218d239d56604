#include "tiled/pipeline.h"

typedef struct {
  cm_array *buffers[2]; // the first holds `tile`
  cm_tile tile, previous;
} station;

typedef struct {
  cm_transfer jobs[CM_MOST_TRANSFERS];
  int count;
} batch;

double cm_schedule_bytes(const cm_schedule *schedule, cm_type type) {
  double length = 0;
  for (int role = 0; role < CM_ROLES; role++) {
    length += schedule->buffers[role] * (double)schedule->tile_length[role];
  }
  return length * (double)cm_type_size(type);
}

static bool is_used(cm_tile tile) { return tile.rows * tile.cols > 0; }

static bool must_change(const station *self, cm_tile tile) {
  return is_used(tile) && memcmp(&self->tile, &tile, sizeof tile) != 0;
}

static void change(station *self, cm_tile tile) {
  if (self->buffers[1] != NULL) {
    *self = (station){{self->buffers[1], self->buffers[0]}, .previous = self->tile};
  }
  self->tile = tile;
}

static void add_transfer(batch *to, const cm_host_job *job, const station *stations, int role) {
  to->jobs[to->count++] = cm_tile_transfer(job->matrices[role], stations[role].tile,
                                           stations[role].buffers[0], role == CM_RESULT);
}

// A matrix of the tile's shape on the buffer's memory. `alias` owns nothing.
static cm_matrix block_of(const cm_array *buffer, cm_tile tile, cm_type type, cm_array *alias) {
  *alias = (cm_array){.type = type,
                      .length = tile.rows * tile.cols,
                      .references = 1,
                      .data = buffer != NULL ? buffer->data : NULL};
  return cm_shaped(alias, tile.rows, tile.cols);
}

static cm_status compute(const cm_stage *stage, const void *plan, const station *stations,
                         cm_type type) {
  cm_array aliases[CM_ROLES + 1];
  cm_matrix blocks[CM_ROLES + 1];
  for (int role = 0; role < CM_ROLES; role++) {
    blocks[role] = block_of(stations[role].buffers[0], stage->tiles[role], type, &aliases[role]);
  }
  const station *result = &stations[CM_RESULT];
  blocks[CM_ROLES] = block_of(result->buffers[1], result->previous, type, &aliases[CM_ROLES]);
  const cm_scope scope = cm_open_scope();
  const cm_status status = stage->compute(plan, stage, blocks);
  cm_close_scope(scope);
  return status;
}

// Moves what `next` needs. `overlapping` comes with the finished tile that is due to come down, and
// leaves with the one that is due after that.
static cm_status prepare(const cm_host_job *job, station *stations, const cm_stage *next,
                         batch *overlapping) {
  batch waiting = {0}, finished = {0};
  for (int role = 0; role < CM_ROLES; role++) {
    station *self = &stations[role];
    const bool has_spare = self->buffers[1] != NULL;
    if (!must_change(self, next->tiles[role])) {
      continue;
    }
    if (role == CM_RESULT && is_used(self->tile)) {
      add_transfer(has_spare ? &finished : &waiting, job, stations, role);
    }
    const bool was_empty = !is_used(self->tile);
    change(self, next->tiles[role]);
    if (role != CM_RESULT) {
      add_transfer(has_spare && !was_empty ? overlapping : &waiting, job, stations, role);
    }
  }
  if (is_used(next->soon)) {
    const cm_array nowhere = {.type = job->matrices[CM_RESULT].type};
    overlapping->jobs[overlapping->count++] =
        cm_tile_transfer(job->matrices[CM_RESULT], next->soon, &nowhere, true);
  }
  CM_TRY(cm_run_transfers(overlapping->jobs, overlapping->count, true));
  *overlapping = finished;
  return cm_run_transfers(waiting.jobs, waiting.count, false);
}

cm_status cm_run_pipeline(const cm_host_job *job, const cm_schedule *schedule) {
  station stations[CM_ROLES] = {0};
  for (int role = 0; role < CM_ROLES; role++) {
    for (int k = 0; k < schedule->buffers[role]; k++) {
      stations[role].buffers[k] = cm_new_stored(job->type, schedule->tile_length[role]);
      CM_NEED(stations[role].buffers[k]);
    }
  }
  cm_advise_huge_pages(job->matrices[CM_RESULT]);
  batch overlapping = {0}, last = {0};
  for (int64_t done = 0; done < schedule->stages; done++) {
    const cm_stage stage = schedule->next(schedule->plan);
    CM_TRY(prepare(job, stations, &stage, &overlapping));
    CM_TRY(cm_backend_in_order()->mark());
    CM_TRY(compute(&stage, schedule->plan, stations, job->type));
    if (done > 0) {
      job->report(job->context, (double)done / (double)schedule->stages);
    }
  }
  CM_TRY(cm_run_transfers(overlapping.jobs, overlapping.count, true));
  add_transfer(&last, job, stations, CM_RESULT);
  return cm_run_transfers(last.jobs, last.count, false);
}
