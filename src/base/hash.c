/* Hashing by xxHash, which is compiled in here, so that no program has to link it. */
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* XXH3 only XORs its seed into a short input, so near seeds with near keys would collide. Hence the seed is
 * hashed first. */
uint64_t hash_bytes(uint64_t seed, struct slice bytes)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.length,
                                hash_mix(seed ^ 0xD1B54A32D192ED03U, 0x9E3779B97F4A7C15U));
}
