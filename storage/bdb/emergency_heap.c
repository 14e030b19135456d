/* Allocating from the emergency heap. It has shelves of equal size, each cut into blocks eight times as large
 * as those of the one before. There is no lock for a fork to leave held, and the pages are not touched until
 * they are needed.
 *
 * Anything larger than the largest block is refused. That is the buffer for a large value, and Berkeley DB
 * does fail cleanly for want of that. */
#include "storage/bdb/emergency_heap.h"

#include <db.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "storage/bdb/hooks.h"

enum {
    SHELVES = 4,
    SHELF_BYTES = 1024 * 1024,
    SMALLEST_BLOCK = 256,
    PLACES = SHELVES * SHELF_BYTES / SMALLEST_BLOCK
};

static alignas(max_align_t) char room[SHELVES * SHELF_BYTES];
static atomic_bool is_taken[PLACES]; /* for each place at which a block could start */

/* Under any other model, the first use in a thread could itself allocate. */
static _Thread_local bool may_draw __attribute__((tls_model("initial-exec")));

static size_t block_size_at(size_t offset)
{
    return (size_t)SMALLEST_BLOCK << (3 * (offset / SHELF_BYTES));
}

/* sizeof room or more, for a block of the heap. */
static size_t offset_of(const void *block)
{
    return (uintptr_t)block - (uintptr_t)room;
}

static void *draw(size_t size)
{
    for (size_t offset = 0; may_draw && offset < sizeof room; offset += block_size_at(offset)) {
        if (size <= block_size_at(offset) && !atomic_exchange(&is_taken[offset / SMALLEST_BLOCK], true))
            return room + offset;
    }
    return NULL;
}

static void *obtain(size_t size)
{
    void *block = earlier_hooks.malloc(size);
    return block != NULL ? block : draw(size);
}

static void release(void *block)
{
    if (offset_of(block) < sizeof room)
        is_taken[offset_of(block) / SMALLEST_BLOCK] = false;
    else
        earlier_hooks.free(block);
}

static void *move(void *block, size_t old_size, void *moved, size_t size)
{
    if (moved != NULL && block != NULL) {
        memcpy(moved, block, old_size < size ? old_size : size);
        release(block);
    }
    return moved;
}

static void *replace(void *block, size_t size)
{
    if (offset_of(block) < sizeof room)
        return move(block, block_size_at(offset_of(block)), obtain(size), size);
    void *resized = earlier_hooks.realloc(block, size);
    if (resized != NULL)
        return resized;
    void *drawn = draw(size);
    return drawn == NULL ? NULL : move(block, malloc_usable_size(block), drawn, size);
}

void emergency_heap_install(void)
{
    db_env_set_func_free(release);
    db_env_set_func_realloc(replace);
    db_env_set_func_malloc(obtain);
}

bool emergency_heap_allow(bool is_allowed)
{
    bool was_allowed = may_draw;
    may_draw = is_allowed;
    return was_allowed;
}

int emergency_heap_blocks_in_use(void)
{
    int count = 0;
    for (int place = 0; place < PLACES; place++)
        count += is_taken[place];
    return count;
}
