// How failures travel upward. Whoever detects one records it; src/r/ turns it into a condition.
#ifndef CM_STATUS_H
#define CM_STATUS_H

typedef enum {
  CM_OK,
  CM_INVALID, // the arguments or their values are at fault
  CM_OUT_OF_MEMORY,
  CM_DEVICE_ERROR,
  CM_DECLINED // the input is left to base R, which alone knows the answer or can compute it
} cm_status;

typedef struct {
  cm_status status;
  char message[512];
} cm_failure;

// Records a failure and returns its status.
cm_status cm_fail(cm_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
cm_status cm_no_host_memory(void);
const cm_failure *cm_last_failure(void);

#define CM_TRY(call)                                                                               \
  do {                                                                                             \
    const cm_status tried = (call);                                                                \
    if (tried != CM_OK) {                                                                          \
      return tried;                                                                                \
    }                                                                                              \
  } while (0)

#endif
