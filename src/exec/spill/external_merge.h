/* The part of an external sort that lies on disk: sorted batches of keys and rows, which are merged as
 * they are read. Equal keys stay in the order given. */
#ifndef EXEC_SPILL_EXTERNAL_MERGE_H
#define EXEC_SPILL_EXTERNAL_MERGE_H

#include "exec/run/run.h"
#include "exec/spill/spool.h"

enum {
    MOST_MERGED = 32
};

struct merge_input {
    struct spool_reader reader;
    uint64_t end;
    struct slice key;
    struct slice row;
};

struct external_merge {
    struct run *run;
    struct spool spool;       /* the batches, one after the other */
    struct buffer batch_ends; /* their positions in it, as get_u64 reads them */
    struct merge_input inputs[MOST_MERGED];
    struct merge_input *heap[MOST_MERGED]; /* those that have a row, the least first */
    int heap_size;
    bool is_first_taken;
};

int external_merge_create(struct run *run, struct external_merge **merge);
void external_merge_free(struct external_merge *merge); /* which may be NULL */

/* The keys of a batch are added in order. */
static inline int external_merge_add(struct external_merge *merge, struct slice key, struct slice row)
{
    return spool_append_pair(&merge->spool, key, row);
}

static inline int external_merge_end_batch(struct external_merge *merge)
{
    return buffer_append_u64(&merge->batch_ends, spool_end(&merge->spool));
}

int external_merge_finish(struct external_merge *merge);

/* STATUS_OK with a key and its row, valid until the next call, or STATUS_END. */
int external_merge_next(struct external_merge *merge, struct slice *key, struct slice *row);

#endif
