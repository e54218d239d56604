// Offers the table of inst/include/cudamatrix.h to other packages.
#ifndef CM_R_C_API_H
#define CM_R_C_API_H

void cm_register_c_api(void);

#endif
