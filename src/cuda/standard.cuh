// What our headers take from C's, which the run-time compiler does not have.
#ifndef CM_CUDA_STANDARD_CUH
#define CM_CUDA_STANDARD_CUH

using uint8_t = unsigned char;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;

#define INT32_MAX 0x7FFFFFFF
#define INT32_MIN (-INT32_MAX - 1)
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)

#define FLT_EPSILON 0x1p-23F
#define FLT_MIN 0x1p-126F
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.FFFFFFFFFFFFFp1023
#define DBL_DIG 15
#define DBL_MAX_10_EXP 308

#endif
