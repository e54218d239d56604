// The product of host matrices. A model of its cost picks the tiles.
//
// The tiles of the result go by rows, and each sums over the tiles of the inner extent. A symmetric
// result computes those up to the diagonal, and mirrors them.
#include "dense/product.h"
#include "runtime/memory.h"
#include "tiled/tiled.h"

// Costs are in the time that one element takes to go up. They fit an H200 with 16 cores.
// Uploads and downloads add up, as the same threads copy both.
#define DOWNLOAD_COST 2.4
#define MULTIPLY_ADD_COST 2e-4
#define DEVICE_READ_COST 0.02
#define STAGE_COST 8e5
// cuBLAS is fastest on multiples of this.
#define TILE_UNIT 64

enum { DOWN, ACROSS, INNER, AXES };

typedef struct {
  int64_t lengths[AXES], extents[AXES], counts[AXES];
  bool trans_a, trans_b, symmetric;
  int64_t at[AXES];
} tiling;

static cm_status multiply(const void *plan, const cm_stage *stage, const cm_matrix *blocks) {
  const tiling *self = plan;
  const cm_tile first = stage->tiles[CM_FIRST];
  const bool own_transpose = self->symmetric && stage->tiles[CM_SECOND].rows == 0;
  const double beta = (self->trans_a ? first.top : first.left) > 0;
  cm_matrix a = blocks[CM_FIRST], b = blocks[CM_SECOND];
  a.transposed = self->trans_a;
  b.transposed = self->trans_b;
  return own_transpose ? cm_gram_into(cm_flipped(a), beta, blocks[CM_RESULT].array)
                       : cm_multiply_into(1, a, b, beta, blocks[CM_RESULT].array);
}

static cm_status mirror(const void *plan, const cm_stage *stage, const cm_matrix *blocks) {
  (void)plan;
  (void)stage;
  const cm_array *out = blocks[CM_RESULT].array;
  return cm_backend_in_order()->transpose(out->type, cm_block_of(blocks[CM_ROLES]), out->data);
}

static cm_tile tile_at(const tiling *self, int down, int across, bool flipped) {
  const int64_t top = self->at[down] * self->extents[down];
  const int64_t left = self->at[across] * self->extents[across];
  const cm_tile out = {top, left, cm_smaller(self->extents[down], self->lengths[down] - top),
                       cm_smaller(self->extents[across], self->lengths[across] - left)};
  return flipped ? cm_flipped_tile(out) : out;
}

// The download of a sum overlaps nothing, and most of its time would go on page faults. So each
// term after the first takes a share of those, while the bus is the limit.
static cm_tile columns_to_map(const tiling *self) {
  const int64_t term = self->at[INNER], shares = self->counts[INNER] - 1;
  if (term == 0 || self->at[DOWN] > 0) {
    return (cm_tile){0};
  }
  const cm_tile sum = tile_at(self, DOWN, ACROSS, false);
  const int64_t from = sum.cols * (term - 1) / shares, to = sum.cols * term / shares;
  return (cm_tile){0, sum.left + from, self->lengths[DOWN], to - from};
}

static cm_stage next_stage(void *plan) {
  tiling *self = plan;
  int64_t *at = self->at;
  const bool on_diagonal = self->symmetric && at[DOWN] == at[ACROSS];
  cm_stage out = {.tiles[CM_RESULT] = tile_at(self, DOWN, ACROSS, true), .compute = mirror};
  if (at[INNER] < self->counts[INNER]) {
    out = (cm_stage){{tile_at(self, DOWN, INNER, self->trans_a),
                      on_diagonal ? (cm_tile){0} : tile_at(self, INNER, ACROSS, self->trans_b),
                      tile_at(self, DOWN, ACROSS, false)},
                     columns_to_map(self),
                     multiply};
  }
  if (++at[INNER] == self->counts[INNER] + (self->symmetric && !on_diagonal)) {
    at[INNER] = 0;
    if (++at[ACROSS] == self->counts[ACROSS] || on_diagonal) {
      at[ACROSS] = 0;
      at[DOWN]++;
    }
  }
  return out;
}

// A tile that serves many stages in a row gets one buffer, so that it can be twice as large.
static cm_schedule schedule_of(tiling *self) {
  const int64_t *count = self->counts, *extent = self->extents;
  const bool sums = count[INNER] > 1;
  const int64_t mirrored = self->symmetric ? count[DOWN] * (count[DOWN] - 1) / 2 : 0;
  const int64_t results = count[DOWN] * count[ACROSS];
  const bool first_stays = !sums && (count[ACROSS] > 1 || results == 1);
  const bool second_stays = !sums && count[ACROSS] == 1;
  const bool result_stays = results == 1 || (sums && !self->symmetric);
  return (cm_schedule){
      (results - mirrored) * count[INNER] + mirrored,
      {extent[DOWN] * extent[INNER], extent[INNER] * extent[ACROSS], extent[DOWN] * extent[ACROSS]},
      {2 - first_stays, self->symmetric && results == 1 ? 0 : 2 - second_stays, 2 - result_stays},
      next_stage,
      self};
}

static double cost_of(const tiling *self, const cm_schedule *schedule) {
  const double m = (double)self->lengths[DOWN], n = (double)self->lengths[ACROSS];
  const double k = (double)self->lengths[INNER];
  const double down = (double)self->counts[DOWN], across = (double)self->counts[ACROSS];
  const bool sums = self->counts[INNER] > 1;
  const double share = self->symmetric ? (down + 1) / (2 * down) : 1;
  const double traffic[CM_ROLES] = {m * k * (sums ? across * share : 1),
                                    self->symmetric ? n * k * (down - 1) / 2
                                                    : n * k * (sums || across > 1 ? down : 1),
                                    m * n * DOWNLOAD_COST};
  const double stages = (double)schedule->stages;
  double exposed = stages * STAGE_COST, hidden = 0,
         arithmetic = m * n * k * share * MULTIPLY_ADD_COST;
  for (int role = 0; role < CM_ROLES; role++) {
    const double tile = (double)schedule->tile_length[role];
    // Nothing overlaps the first upload or the last download.
    const double alone = schedule->buffers[role] == 2
                             ? tile * (role == CM_RESULT ? DOWNLOAD_COST : 1)
                             : traffic[role];
    exposed += alone;
    hidden += traffic[role] - alone;
    arithmetic += stages * tile * DEVICE_READ_COST;
  }
  return exposed + arithmetic / stages + fmax(hidden, arithmetic - arithmetic / stages);
}

// Returns false if no extent is left to try.
static bool split_further(tiling *self, int axis) {
  const int64_t count = self->counts[axis] + 1 + self->counts[axis] / 8;
  const int64_t old = self->extents[axis];
  if (old <= 1) {
    return false;
  }
  const int64_t unit = old > 4 * (int64_t)TILE_UNIT ? TILE_UNIT : 1;
  const int64_t units = cm_tile_count(cm_tile_count(self->lengths[axis], count), unit);
  self->extents[axis] = cm_smaller(units, (old - 1) / unit) * unit;
  self->counts[axis] = cm_tile_count(self->lengths[axis], self->extents[axis]);
  return true;
}

typedef struct {
  cm_type type;
  double room, cost;
  tiling best;
} search;

static void try_splits(search *state, tiling trial, int axis) {
  do {
    if (trial.symmetric) {
      trial.extents[ACROSS] = trial.extents[DOWN];
      trial.counts[ACROSS] = trial.counts[DOWN];
    }
    const double stages =
        (double)trial.counts[DOWN] * (double)trial.counts[ACROSS] * (double)trial.counts[INNER];
    if (stages / (1 + trial.symmetric) * STAGE_COST >= state->cost) {
      return;
    }
    if (axis != INNER) {
      try_splits(state, trial, trial.symmetric ? INNER : axis + 1);
      continue;
    }
    const cm_schedule schedule = schedule_of(&trial);
    const double cost = cost_of(&trial, &schedule);
    if (cost < state->cost && cm_schedule_bytes(&schedule, state->type) <= state->room) {
      state->best = trial;
      state->cost = cost;
    }
  } while (split_further(&trial, axis));
}

// With no tiling that fits, this yields the whole product, whose allocation then reports it.
static tiling cheapest_tiling(tiling whole, cm_type type, double room) {
  search state = {type, room, STAGE_COST * 0x1p40, whole};
  try_splits(&state, whole, DOWN);
  return state.best;
}

cm_status cm_tiled_product(const cm_host_job *job, bool trans_a, bool trans_b) {
  const cm_host_matrix a = job->matrices[CM_FIRST], b = job->matrices[CM_SECOND];
  const int64_t m = job->matrices[CM_RESULT].rows, n = job->matrices[CM_RESULT].cols;
  const int64_t k = trans_a ? a.rows : a.cols;
  if (m * n == 0) {
    return CM_OK;
  }
  const bool symmetric =
      a.data == b.data && a.rows == b.rows && a.cols == b.cols && trans_a != trans_b && k > 0;
  const tiling whole = {{m, n, k}, {m, n, k}, {1, 1, 1}, trans_a, trans_b, symmetric, {0}};
  // While the best tiling fits, the result's bits do not depend on the free memory.
  tiling plan = cheapest_tiling(whole, job->type, INFINITY);
  cm_schedule schedule = schedule_of(&plan);
  const double wanted = cm_schedule_bytes(&schedule, job->type);
  double room = 0;
  CM_TRY(cm_find_room(wanted, &room));
  if (room < wanted) {
    plan = cheapest_tiling(whole, job->type, room);
    schedule = schedule_of(&plan);
  }
  return cm_run_pipeline(job, &schedule);
}
