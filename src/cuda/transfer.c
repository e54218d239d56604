// Copies between pageable host memory and the device.
//
// One thread cannot fill the bus: it is held up by memcpy on the way up, and by page faults on the
// way down. So several threads each move chunks through a pair of pinned buffers. Each direction
// has a stream of its own, so that both can run beside the kernels.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity()
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda/context.h"

#define CHUNK_BYTES ((size_t)2 << 20)
#define CHUNKS_PER_THREAD 2
#define MAX_THREADS 32
#define MOST_DEFAULT_THREADS 16

typedef struct {
  const cm_transfer *job; // NULL for no chunk
  int64_t first, count;
} chunk;

typedef struct {
  char *pinned;        // two chunks
  cudaEvent_t idle[2]; // passed when the device has finished with that chunk
  cudaError_t error;
} lane;

static lane lanes[MAX_THREADS];
static cudaStream_t up, down;
static cudaEvent_t mark, uploaded;

static struct {
  const cm_transfer *jobs;
  int count;
  atomic_int_least64_t claimed[CM_MOST_TRANSFERS];
} current;

// The threads of all lanes but the first. They stay, as starting them costs as much as a tile.
static struct {
  int size;
  sem_t start[MAX_THREADS], done;
} crew;

// Lanes begin with different jobs, which keeps both directions busy.
static chunk claim(const lane *self) {
  for (int tried = 0; tried < current.count; tried++) {
    const int k = ((int)(self - lanes) + tried) % current.count;
    const cm_transfer *job = &current.jobs[k];
    const int64_t most = (int64_t)(CHUNK_BYTES / cm_type_size(job->type));
    const int64_t first = atomic_fetch_add(&current.claimed[k], most);
    const int64_t left = job->rows * job->cols - first;
    if (left > 0) {
      return (chunk){job, first, left < most ? left : most};
    }
  }
  return (chunk){0};
}

// Only a hint, which Linux takes from 5.14 on. It leaves the contents alone.
static void map_pages(chunk part) {
  enum { POPULATE_WRITE = 23 }; // older headers lack the name
  const size_t size = cm_type_size(part.job->host_type);
  char *start = (char *)part.job->host + (size_t)part.first * size;
  const size_t before = (uintptr_t)start % (size_t)getpagesize();
  madvise(start - before, before + (size_t)part.count * size, POPULATE_WRITE);
}

// The next chunk that has to be copied.
static chunk claim_copy(const lane *self) {
  chunk out = claim(self);
  for (; out.job != NULL && out.job->data == NULL; out = claim(self)) {
    map_pages(out);
  }
  return out;
}

static bool succeeded(lane *self, cudaError_t error) {
  self->error = self->error != cudaSuccess ? self->error : error;
  return self->error == cudaSuccess;
}

static void enqueue(lane *self, int half, chunk next) {
  const size_t size = cm_type_size(next.job->type);
  char *buffer = self->pinned + (size_t)half * CHUNK_BYTES;
  char *data = (char *)next.job->data + (size_t)next.first * size;
  const bool to_host = next.job->to_host;
  if (!to_host) {
    cm_move_packed(next.job, next.first, next.count, buffer);
  }
  succeeded(self,
            cudaMemcpyAsync(to_host ? buffer : data, to_host ? data : buffer,
                            (size_t)next.count * size, cudaMemcpyDefault, to_host ? down : up));
  succeeded(self, cudaEventRecord(self->idle[half], to_host ? down : up));
}

static void move_chunks(lane *self) {
  chunk last = {0};
  succeeded(self, cudaSetDevice(cm_cuda.device));
  for (int half = 0; self->error == cudaSuccess; half = !half) {
    const chunk next = claim_copy(self);
    if (next.job != NULL && succeeded(self, cudaEventSynchronize(self->idle[half]))) {
      enqueue(self, half, next);
    }
    if (last.job != NULL && last.job->to_host &&
        succeeded(self, cudaEventSynchronize(self->idle[!half]))) {
      cm_move_packed(last.job, last.first, last.count, self->pinned + (size_t)!half * CHUNK_BYTES);
    }
    if (next.job == NULL) {
      break;
    }
    last = next;
  }
}

static void wait_for(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0) {
    // A signal cut the wait short.
  }
}

static void *serve(void *argument) {
  lane *self = argument;
  for (;;) {
    wait_for(&crew.start[self - lanes]);
    move_chunks(self);
    sem_post(&crew.done);
  }
  return NULL;
}

// Returns how many lanes can run. A thread that cannot be started leaves its chunks to the others.
static int hire(int count) {
  if (crew.size == 0) {
    sem_init(&crew.done, 0, 0);
    crew.size = 1;
  }
  for (bool started = true; started && crew.size < count; crew.size += started) {
    // New threads inherit the mask, and R's signal handlers must run on its own thread.
    sigset_t all, old;
    pthread_t thread;
    sigfillset(&all);
    sem_init(&crew.start[crew.size], 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    started = pthread_create(&thread, NULL, serve, &lanes[crew.size]) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
  }
  return count < crew.size ? count : crew.size;
}

static cm_status check(cudaError_t error) { return cm_cuda_check(error, "copying data"); }

// By default a thread would spin while it waited, on a core that others could use.
static cm_status create_event(cudaEvent_t *event) {
  const unsigned flags = cudaEventDisableTiming | cudaEventBlockingSync;
  return *event != NULL ? CM_OK : check(cudaEventCreateWithFlags(event, flags));
}

static cm_status equip(lane *self) {
  self->error = cudaSuccess;
  CM_TRY(create_event(&self->idle[0]));
  CM_TRY(create_event(&self->idle[1]));
  return self->pinned != NULL ? CM_OK
                              : check(cudaMallocHost((void **)&self->pinned, 2 * CHUNK_BYTES));
}

static cm_status run_lanes(int count) {
  for (int k = 0; k < count; k++) {
    CM_TRY(equip(&lanes[k]));
  }
  CM_TRY(check(cudaStreamWaitEvent(up, mark, 0)));
  CM_TRY(check(cudaStreamWaitEvent(down, mark, 0)));
  for (int k = 1; k < count; k++) {
    sem_post(&crew.start[k]);
  }
  move_chunks(&lanes[0]);
  for (int k = 1; k < count; k++) {
    wait_for(&crew.done);
  }
  for (int k = 1; k < count; k++) {
    succeeded(&lanes[0], lanes[k].error);
  }
  succeeded(&lanes[0], cudaEventRecord(uploaded, up));
  succeeded(&lanes[0], cudaStreamWaitEvent(cm_cuda.stream, uploaded, 0));
  return check(lanes[0].error);
}

static size_t bytes_of(const cm_transfer *job) {
  return (size_t)(job->rows * job->cols) * cm_type_size(job->type);
}

cm_status cm_cuda_download(void *host, const void *data, size_t bytes) {
  CM_TRY(check(cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, cm_cuda.stream)));
  return check(cudaStreamSynchronize(cm_cuda.stream));
}

static cm_status copy_directly(const cm_transfer *job) {
  return job->to_host ? cm_cuda_download(job->host, job->data, bytes_of(job))
                      : check(cudaMemcpyAsync(job->data, job->host, bytes_of(job),
                                              cudaMemcpyHostToDevice, cm_cuda.stream));
}

// A scheduler may have confined the process to a few of the machine's cores.
static int default_threads(void) {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return known ? (int)fmin(CPU_COUNT(&allowed), MOST_DEFAULT_THREADS) : MOST_DEFAULT_THREADS;
}

cm_status cm_cuda_mark(void) { return check(cudaEventRecord(mark, cm_cuda.stream)); }

cm_status cm_cuda_transfer(const cm_transfer *jobs, int count, bool from_mark, int threads) {
  size_t bytes = 0;
  bool plain = !from_mark;
  for (int k = 0; k < count; k++) {
    const cm_transfer *job = &jobs[k];
    bytes += bytes_of(job);
    plain &= job->type == job->host_type && (job->cols == 1 || job->rows == job->host_stride);
    current.claimed[k] = 0;
  }
  const double useful = floor((double)bytes / (CHUNKS_PER_THREAD * CHUNK_BYTES));
  if (plain && useful == 0) {
    for (int k = 0; k < count; k++) {
      CM_TRY(copy_directly(&jobs[k]));
    }
    return CM_OK;
  }
  CM_TRY(from_mark ? CM_OK : cm_cuda_mark());
  current.jobs = jobs;
  current.count = count;
  threads = threads > 0 ? threads : default_threads();
  return run_lanes(hire((int)fmax(1, fmin(useful, fmin(threads, MAX_THREADS)))));
}

cm_status cm_cuda_open_transfers(void) {
  CM_TRY(check(cudaStreamCreateWithFlags(&up, cudaStreamNonBlocking)));
  CM_TRY(check(cudaStreamCreateWithFlags(&down, cudaStreamNonBlocking)));
  CM_TRY(create_event(&mark));
  return create_event(&uploaded);
}

static void destroy_event(cudaEvent_t *event) {
  if (*event != NULL) {
    cudaEventDestroy(*event);
    *event = NULL;
  }
}

void cm_cuda_close_transfers(void) {
  for (lane *self = lanes; self < lanes + MAX_THREADS; self++) {
    cudaFreeHost(self->pinned);
    self->pinned = NULL;
    destroy_event(&self->idle[0]);
    destroy_event(&self->idle[1]);
  }
  destroy_event(&mark);
  destroy_event(&uploaded);
  cm_cuda_destroy_stream(&up);
  cm_cuda_destroy_stream(&down);
}
