// Works through host matrices tile by tile. While one tile is computed, the next goes up and the
// last comes down.
#ifndef CM_PIPELINE_H
#define CM_PIPELINE_H

#include "dense/matrix.h"
#include "graph/transfer.h"

enum { CM_FIRST, CM_SECOND, CM_RESULT, CM_ROLES };

typedef struct {
  cm_host_matrix matrices[CM_ROLES];
  cm_type type; // on the device
  // Told the share of the work that is done. It need not return.
  void (*report)(void *context, double share);
  void *context;
} cm_host_job;

// One step of the work. A tile with no elements is not used, and one that the last step also had
// stays on the device.
typedef struct cm_stage cm_stage;
struct cm_stage {
  cm_tile tiles[CM_ROLES];
  cm_tile soon; // whole columns of the result, whose pages are worth mapping during this stage
  // `blocks` holds the tiles, and then the result's previous one if it has two buffers.
  cm_status (*compute)(const void *plan, const cm_stage *stage, const cm_matrix *blocks);
};

typedef struct {
  int64_t stages;
  int64_t tile_length[CM_ROLES];
  // With one buffer, and not two, a role's transfers cannot overlap the arithmetic.
  int buffers[CM_ROLES];
  cm_stage (*next)(void *plan);
  void *plan;
} cm_schedule;

static inline int64_t cm_tile_count(int64_t length, int64_t extent) {
  return length > extent && extent > 0 ? (length + extent - 1) / extent : 1;
}

static inline cm_tile cm_flipped_tile(cm_tile x) {
  return (cm_tile){x.left, x.top, x.cols, x.rows};
}

double cm_schedule_bytes(const cm_schedule *schedule, cm_type type);
cm_status cm_run_pipeline(const cm_host_job *job, const cm_schedule *schedule);

#endif
