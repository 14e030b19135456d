/* The functions that are wrapped here are listed in tests/local.mk too. */
#include "tests/crash/heap.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "storage/bdb/emergency_heap.h"
#include "tests/crash/crew.h"

enum {
    MOST_BLOCKS = 8192,
    LEAKS_SHOWN = 4
};

static struct {
    bool is_watched;
    long requests;
    long failing; /* or 0 */
    bool lasts;
    bool is_in_arena; /* the request has been counted already */
    int block_count;
    struct block {
        void *memory;
        void *caller;
    } blocks[MOST_BLOCKS];
} heap;

static bool refuses(void)
{
    if (heap.failing == 0 || heap.is_in_arena)
        return false;
    heap.requests++;
    if (heap.requests < heap.failing || (heap.requests > heap.failing && !heap.lasts))
        return false;
    if (heap.requests == heap.failing && getenv("MX_TEST_TRACE") != NULL) {
        void *callers[24];
        backtrace_symbols_fd(callers, backtrace(callers, COUNT_OF(callers)), 1);
    }
    errno = ENOMEM;
    return true;
}

static void *note(void *memory, void *caller)
{
    if (!heap.is_watched || memory == NULL)
        return memory;
    if (heap.block_count == MOST_BLOCKS)
        crew_fail("there are too many live blocks to count");
    heap.blocks[heap.block_count++] = (struct block){ memory, caller };
    return memory;
}

/* A block that the C library made for itself, as getline does, is not in the list. */
static void forget(const void *memory)
{
    for (int i = heap.block_count - 1; memory != NULL && i >= 0; i--) {
        if (heap.blocks[i].memory == memory) {
            heap.blocks[i] = heap.blocks[--heap.block_count];
            return;
        }
    }
}

static void *leave_arena(void *memory)
{
    if (heap.is_watched)
        heap.is_in_arena = false;
    return memory;
}

static bool enter_arena(void)
{
    if (refuses())
        return false;
    if (heap.is_watched)
        heap.is_in_arena = true;
    return true;
}

/* Declares real_NAME, and starts the definition of what stands in for NAME. */
#define WRAP(type, name, ...)                                                                                \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                  \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                  \
    type wrap_##name(__VA_ARGS__)

#define CALLER __builtin_return_address(0)

WRAP(void *, malloc, size_t size)
{
    return refuses() ? NULL : note(real_malloc(size), CALLER);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return refuses() ? NULL : note(real_calloc(count, size), CALLER);
}

WRAP(void *, realloc, void *memory, size_t size)
{
    if (refuses())
        return NULL;
    forget(memory);
    return note(real_realloc(memory, size), CALLER);
}

WRAP(void, free, void *memory)
{
    forget(memory);
    real_free(memory);
}

WRAP(char *, strdup, const char *text)
{
    return refuses() ? NULL : note(real_strdup(text), CALLER);
}

WRAP(char *, realpath, const char *path, char *room)
{
    if (room != NULL)
        return real_realpath(path, room);
    return refuses() ? NULL : note(real_realpath(path, NULL), CALLER);
}

WRAP(DIR *, opendir, const char *path)
{
    return refuses() ? NULL : note(real_opendir(path), CALLER);
}

WRAP(int, closedir, DIR *listing)
{
    forget(listing);
    return real_closedir(listing);
}

WRAP(void *, arena_alloc, struct arena *arena, size_t size)
{
    return enter_arena() ? leave_arena(real_arena_alloc(arena, size)) : NULL;
}

WRAP(void *, arena_zalloc, struct arena *arena, size_t count, size_t size)
{
    return enter_arena() ? leave_arena(real_arena_zalloc(arena, count, size)) : NULL;
}

WRAP(void *, arena_copy, struct arena *arena, const void *data, size_t size)
{
    return enter_arena() ? leave_arena(real_arena_copy(arena, data, size)) : NULL;
}

WRAP(void *, arena_grow, struct arena *arena, void *array, size_t count, size_t size)
{
    return enter_arena() ? leave_arena(real_arena_grow(arena, array, count, size)) : NULL;
}

WRAP(char *, arena_strdup, struct arena *arena, const char *text)
{
    return enter_arena() ? leave_arena(real_arena_strdup(arena, text)) : NULL;
}

WRAP(char *, arena_strndup, struct arena *arena, const char *text, size_t length)
{
    return enter_arena() ? leave_arena(real_arena_strndup(arena, text, length)) : NULL;
}

void heap_watch(void)
{
    heap.is_watched = true;
}

void heap_fail_at(long number, bool lasts)
{
    heap.requests = 0;
    heap.failing = number;
    heap.lasts = lasts;
}

long heap_recover(void)
{
    heap.failing = 0;
    return heap.requests;
}

int heap_show_leaks(void)
{
    for (int i = 0; i < heap.block_count && i < LEAKS_SHOWN; i++) {
        dprintf(1, "# leaked by ");
        backtrace_symbols_fd(&heap.blocks[i].caller, 1, 1);
    }
    return heap.block_count + emergency_heap_blocks_in_use();
}
