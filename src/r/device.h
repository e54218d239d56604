// Chooses the back end and applies the user's settings.
#ifndef CM_R_DEVICE_H
#define CM_R_DEVICE_H

// Starts the device at first use, and reads the options. Raises an R error if either fails.
void cm_ready_device(void);

#endif
