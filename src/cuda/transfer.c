// Copies between pageable host memory and the device.
//
// One thread cannot fill the bus: it is held up by memcpy on the way up, and by page faults on the
// way down. So several threads each move chunks through a pair of pinned buffers.
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "cuda/context.h"

#define CHUNK_BYTES ((size_t)2 << 20)
#define CHUNKS_PER_THREAD 2
#define MAX_THREADS 32

typedef struct {
  char *host, *device;
  size_t bytes;
  atomic_size_t claimed;
} transfer;

typedef struct {
  char *pinned;        // two chunks
  cudaEvent_t idle[2]; // passed when the device has finished with that chunk
  transfer *job;
  cudaError_t error;
} lane;

static lane lanes[MAX_THREADS];

typedef struct {
  size_t offset, bytes;
} chunk;

static chunk claim(transfer *job) {
  const size_t offset = atomic_fetch_add(&job->claimed, CHUNK_BYTES);
  const size_t left = offset < job->bytes ? job->bytes - offset : 0;
  return (chunk){offset, left < CHUNK_BYTES ? left : CHUNK_BYTES};
}

static bool succeeded(lane *self, cudaError_t error) {
  self->error = self->error != cudaSuccess ? self->error : error;
  return self->error == cudaSuccess;
}

static void enqueue(lane *self, int half, void *to, const void *from, size_t bytes) {
  if (succeeded(self, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cm_cuda.stream))) {
    succeeded(self, cudaEventRecord(self->idle[half], cm_cuda.stream));
  }
}

static void *send_chunks(void *argument) {
  lane *self = argument;
  succeeded(self, cudaSetDevice(cm_cuda.device));
  for (int half = 0; succeeded(self, cudaEventSynchronize(self->idle[half])); half = !half) {
    const chunk next = claim(self->job);
    if (next.bytes == 0) {
      break;
    }
    char *buffer = self->pinned + (size_t)half * CHUNK_BYTES;
    memcpy(buffer, self->job->host + next.offset, next.bytes);
    enqueue(self, half, self->job->device + next.offset, buffer, next.bytes);
  }
  return NULL;
}

static void *fetch_chunks(void *argument) {
  lane *self = argument;
  chunk arriving = {0, 0};
  succeeded(self, cudaSetDevice(cm_cuda.device));
  for (int half = 0; self->error == cudaSuccess; half = !half) {
    const chunk next = claim(self->job);
    if (next.bytes > 0) {
      enqueue(self, half, self->pinned + (size_t)half * CHUNK_BYTES,
              self->job->device + next.offset, next.bytes);
    }
    if (arriving.bytes > 0 && succeeded(self, cudaEventSynchronize(self->idle[!half]))) {
      memcpy(self->job->host + arriving.offset, self->pinned + (size_t)!half * CHUNK_BYTES,
             arriving.bytes);
    }
    if (next.bytes == 0) {
      break;
    }
    arriving = next;
  }
  return NULL;
}

static cm_status equip(lane *self) {
  for (int half = 0; half < 2; half++) {
    if (self->idle[half] == NULL) {
      CM_TRY(cm_cuda_check(cudaEventCreateWithFlags(&self->idle[half], cudaEventDisableTiming),
                           "preparing a transfer"));
    }
  }
  return self->pinned != NULL
             ? CM_OK
             : cm_cuda_check(cudaMallocHost((void **)&self->pinned, 2 * CHUNK_BYTES),
                             "preparing a transfer");
}

static int lane_count(size_t bytes, int threads) {
  const size_t useful = bytes / (CHUNKS_PER_THREAD * CHUNK_BYTES);
  const size_t allowed = threads < MAX_THREADS ? (size_t)threads : MAX_THREADS;
  return (int)(useful < allowed ? useful : allowed);
}

// A thread that cannot be started only leaves more chunks to the others.
static cm_status run_lanes(void *(*work)(void *), transfer *job, int count) {
  for (int k = 0; k < count; k++) {
    CM_TRY(equip(&lanes[k]));
    lanes[k].job = job;
    lanes[k].error = cudaSuccess;
  }
  pthread_t threads[MAX_THREADS];
  int started = 1;
  while (started < count && pthread_create(&threads[started], NULL, work, &lanes[started]) == 0) {
    started++;
  }
  work(&lanes[0]);
  for (int k = 1; k < started; k++) {
    pthread_join(threads[k], NULL);
    succeeded(&lanes[0], lanes[k].error);
  }
  return cm_cuda_check(lanes[0].error, "copying data");
}

cm_status cm_cuda_upload(void *data, const void *host, size_t bytes, int threads) {
  const int count = lane_count(bytes, threads);
  if (count == 0) {
    return cm_cuda_check(cudaMemcpyAsync(data, host, bytes, cudaMemcpyHostToDevice, cm_cuda.stream),
                         "copying data");
  }
  return run_lanes(send_chunks, &(transfer){(char *)host, data, bytes, 0}, count);
}

cm_status cm_cuda_download(void *host, const void *data, size_t bytes, int threads) {
  const int count = lane_count(bytes, threads);
  if (count == 0) {
    CM_TRY(cm_cuda_check(cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, cm_cuda.stream),
                         "copying data"));
    return cm_cuda_check(cudaStreamSynchronize(cm_cuda.stream), "copying data");
  }
  // Only a hint. Huge pages mean 512 times fewer faults in a new R vector.
  const size_t skip = CHUNK_BYTES - (uintptr_t)host % CHUNK_BYTES;
  madvise((char *)host + skip, (bytes - skip) / CHUNK_BYTES * CHUNK_BYTES, MADV_HUGEPAGE);
  return run_lanes(fetch_chunks, &(transfer){host, (char *)data, bytes, 0}, count);
}

void cm_cuda_close_transfers(void) {
  for (lane *self = lanes; self < lanes + MAX_THREADS && self->idle[0] != NULL; self++) {
    cudaFreeHost(self->pinned);
    cudaEventDestroy(self->idle[0]);
    cudaEventDestroy(self->idle[1]);
    *self = (lane){0};
  }
}
