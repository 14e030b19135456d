/* Sorts rows of bytes by keys of bytes, within a memory budget. Equal keys stay in the order given.
 * As in value/key.h, no key is empty or a proper prefix of another. */
#ifndef EXEC_SPILL_SORTER_H
#define EXEC_SPILL_SORTER_H

#include "base/arena.h"
#include "base/buffer.h"
#include "exec/run/run.h"

struct external_merge;
struct sort_item;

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
    struct external_merge *merge; /* what did not fit in memory, or NULL */

    struct buffer current_key; /* of sorter_next_key */
    bool has_row_ahead;
    struct slice key_ahead;
    struct slice row_ahead;
};

static inline void sorter_init(struct sorter *sorter, struct run *run)
{
    *sorter = (struct sorter){ .run = run, .limit = SIZE_MAX };
}

static inline bool sorter_is_empty(const struct sorter *sorter)
{
    return sorter->count == 0 && sorter->merge == NULL;
}

/* Empties the sorter. Only the first `limit` rows, 1 or more, will be read; it may be SIZE_MAX. */
void sorter_begin(struct sorter *sorter, size_t limit);

/* Whether a row whose key is this, or begins so, can be among those that will be read. */
static inline bool sorter_wants(const struct sorter *sorter, struct slice key)
{
    if (!sorter->has_cutoff)
        return true;
    const unsigned char *bytes = (const unsigned char *)key.data;
    const unsigned char *cutoff = (const unsigned char *)sorter->cutoff.data;
    for (size_t i = 0; i < key.length && i < sorter->cutoff.length; i++) {
        if (bytes[i] != cutoff[i])
            return bytes[i] < cutoff[i];
    }
    return key.length < sorter->cutoff.length;
}

int sorter_add(struct sorter *sorter, struct slice key, struct slice row);
int sorter_finish(struct sorter *sorter);

/* STATUS_OK with a key and its row, valid until the next call, or STATUS_END. */
int sorter_next(struct sorter *sorter, struct slice *key, struct slice *row);

/* The other way to read: go on to the next distinct key, then take as many of its rows as are wanted. */
int sorter_next_key(struct sorter *sorter);
int sorter_next_of_key(struct sorter *sorter, struct slice *row);

/* Leaves it empty and ready, with no limit. A zeroed sorter can be freed. */
void sorter_free(struct sorter *sorter);

#endif
