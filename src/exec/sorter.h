/* Sorts rows of bytes by keys of bytes, accounted to a memory budget. Equal keys stay in the order given.
 * As in value/key.h, no key is empty or a proper prefix of another. */
#ifndef EXEC_SORTER_H
#define EXEC_SORTER_H

#include "base/arena.h"
#include "base/buffer.h"
#include "exec/run.h"

struct sort_item;

/* Start as { .run = run }. */
struct sorter {
    struct run *run;
    struct arena arena; /* the keys and rows */
    struct sort_item *items;
    size_t count;
    size_t capacity;
    size_t position;
    size_t limit;
    bool has_cutoff;
    struct slice cutoff; /* `limit` rows are known to come before any later one with this key or a greater */
    size_t held;
};

/* Empties the sorter. Only the first `limit` rows, 1 or more, will be read; it may be SIZE_MAX. */
void sorter_begin(struct sorter *sorter, size_t limit);

/* Whether a row with this key can be among those that will be read. */
static inline bool sorter_wants(const struct sorter *sorter, struct slice key)
{
    return !sorter->has_cutoff || slice_compare(key, sorter->cutoff) < 0;
}

int sorter_add(struct sorter *sorter, struct slice key, struct slice row);
int sorter_finish(struct sorter *sorter);

/* STATUS_OK with a row, valid until the next call, or STATUS_END. */
int sorter_next(struct sorter *sorter, struct slice *row);

/* It can be begun again. */
void sorter_free(struct sorter *sorter);

#endif
