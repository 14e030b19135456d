/* Memory that belongs to a lifetime and is freed all at once. A zeroed arena is empty and ready. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct arena_block;

struct arena {
    struct arena_block *blocks; /* newest first */
    char *next;
    size_t left;
    size_t size; /* bytes taken from malloc, for memory budgets */
    size_t used; /* nonzero once anything is allocated */

    /* Unless `limit` is 0, memory runs out when `size` would pass it. Resetting or freeing clears both. */
    size_t limit;
    bool met_limit;
};

/* All of these give NULL when memory has run out. Memory is aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size); /* not zeroed */
void *arena_zalloc(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length); /* adds a NUL */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Zeroed objects. */
#define ARENA_NEW(arena, type) ((type *)arena_zalloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_zalloc(arena, (size_t)(count), sizeof(type)))

/* Makes room for element `count` of an array that only this call has ever sized (start from NULL), and
 * returns the array, which may have moved. The new element is zeroed. */
void *arena_grow(struct arena *arena, void *array, size_t count, size_t element_size);

/* For arena_reset alone. */
void arena_rewind(struct arena *arena);

/* Frees the contents and keeps one small block, so that a loop over rows does not call malloc. */
static inline void arena_reset(struct arena *arena)
{
    if (arena->used != 0)
        arena_rewind(arena);
}

void arena_free(struct arena *arena);

#endif
