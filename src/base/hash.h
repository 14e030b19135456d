/* Hashing, for hash tables in memory. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/bytes.h"

/* XXH3. Connections that share a lock table must agree on it. */
uint64_t hash_bytes(uint64_t seed, struct slice bytes);

/* Multiplies to 128 bits and folds the halves: every bit of the result depends on every bit given. */
static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
