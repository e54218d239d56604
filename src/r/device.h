// Chooses the back end and applies the user's settings.
#ifndef CM_R_DEVICE_H
#define CM_R_DEVICE_H

#include "runtime/status.h"

// Starts the device at first use, and reads the options.
cm_status cm_ready_device(void);

#endif
