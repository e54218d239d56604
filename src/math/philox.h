// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits for each key and counter.
#ifndef CM_PHILOX_H
#define CM_PHILOX_H

#include "math/element.h"

typedef struct {
  uint32_t word[4];
} cm_bits;

#ifdef __CUDACC__

#include <curand_kernel.h>

CM_FORMULA cm_bits cm_philox(cm_bits counter, const uint32_t key[2]) {
  const uint32_t *c = counter.word;
  const uint4 out =
      curand_Philox4x32_10(make_uint4(c[0], c[1], c[2], c[3]), make_uint2(key[0], key[1]));
  return {{out.x, out.y, out.z, out.w}};
}

#else

CM_FORMULA cm_bits cm_philox(cm_bits counter, const uint32_t key[2]) {
  for (uint32_t round = 0; round < 10; round++) {
    const uint32_t *c = counter.word;
    const uint64_t first = (uint64_t)0xD2511F53U * c[0];
    const uint64_t second = (uint64_t)0xCD9E8D57U * c[2];
    counter = (cm_bits){
        {(uint32_t)(second >> 32) ^ c[1] ^ (key[0] + round * 0x9E3779B9U), (uint32_t)second,
         (uint32_t)(first >> 32) ^ c[3] ^ (key[1] + round * 0xBB67AE85U), (uint32_t)first}};
  }
  return counter;
}

#endif

// 53 bits from words 2 half and 2 half + 1, strictly between 0 and 1.
CM_FORMULA double cm_uniform(cm_bits bits, size_t half) {
  const uint64_t whole = (uint64_t)bits.word[2 * half] << 21 | bits.word[2 * half + 1] >> 11;
  return whole == 0 ? 0x1p-54 : (double)whole * 0x1p-53;
}

#endif
