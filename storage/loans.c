/* Open addressing, at most half full. */
#include "storage/loans.h"

#include <stdint.h>
#include <stdlib.h>

static size_t home_of(const struct loans *loans, const void *block)
{
    return (size_t)((uintptr_t)block * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (loans->capacity - 1);
}

/* Where the block is, or belongs. */
static size_t place_of(const struct loans *loans, const void *block)
{
    size_t place = home_of(loans, block);
    while (loans->blocks[place] != NULL && loans->blocks[place] != block)
        place = (place + 1) & (loans->capacity - 1);
    return place;
}

static void enlarge(struct loans *loans)
{
    void **old = loans->blocks;
    size_t old_capacity = loans->capacity;
    void **blocks = old_capacity == 0 ? loans->first_blocks : calloc(2 * old_capacity, sizeof *blocks);
    if (blocks == NULL)
        return;
    loans->blocks = blocks;
    loans->capacity = old_capacity == 0 ? FIRST_LOANS : 2 * old_capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i] != NULL)
            blocks[place_of(loans, old[i])] = old[i];
    }
    if (old != loans->first_blocks)
        free(old);
}

void loans_add(struct loans *loans, void *block)
{
    if (2 * loans->count >= loans->capacity)
        enlarge(loans);
    if (loans->count + 1 >= loans->capacity)
        return;
    loans->blocks[place_of(loans, block)] = block;
    loans->count++;
}

/* Those that follow move back into the gap, unless that would put them before their homes. */
void loans_remove(struct loans *loans, const void *block)
{
    if (loans->count == 0)
        return;
    size_t mask = loans->capacity - 1;
    size_t gap = place_of(loans, block);
    if (loans->blocks[gap] == NULL)
        return;
    for (size_t at = (gap + 1) & mask; loans->blocks[at] != NULL; at = (at + 1) & mask) {
        if (((at - home_of(loans, loans->blocks[at])) & mask) >= ((at - gap) & mask)) {
            loans->blocks[gap] = loans->blocks[at];
            gap = at;
        }
    }
    loans->blocks[gap] = NULL;
    loans->count--;
}

void loans_free(struct loans *loans)
{
    if (loans->blocks != loans->first_blocks)
        free(loans->blocks);
    *loans = (struct loans){ 0 };
}
