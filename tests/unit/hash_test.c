/* A row lock is known by its hash alone, so a collision is a conflict between unrelated rows. */
#include <stdlib.h>

#include "base/hash.h"
#include "tests/unit/unit.h"

enum {
    SEEDS = 64,
    KEYS = 256,
    HASHES = SEEDS * KEYS,
    LONGEST_KEY = 20
};

static int compare_hashes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

/* As the ids of tables and their keys are. */
static void near_seeds_and_near_keys_do_not_collide(void)
{
    static uint64_t hashes[HASHES];
    int collisions = 0;
    for (size_t length = 1; length <= LONGEST_KEY; length++) {
        for (size_t place = 0; place < length; place++) {
            unsigned char key[LONGEST_KEY] = { 0 };
            for (size_t i = 0; i < HASHES; i++) {
                key[place] = (unsigned char)(i % KEYS);
                hashes[i] = hash_bytes(i / KEYS, slice_of(key, length));
            }
            qsort(hashes, HASHES, sizeof *hashes, compare_hashes);
            for (size_t i = 1; i < HASHES; i++)
                collisions += hashes[i] == hashes[i - 1];
        }
    }
    CU_ASSERT_EQUAL(collisions, 0);
}

UNIT_SUITE(UNIT_CASE(near_seeds_and_near_keys_do_not_collide))
