/* The part of a sort that lies on disk: sorted batches of keys and rows, which are merged as they are read.
 * Equal keys stay in the order given. */
#ifndef EXEC_MERGER_H
#define EXEC_MERGER_H

#include "exec/run.h"
#include "exec/spool.h"

struct merge_input;

struct merger {
    struct run *run;
    struct spool spool;       /* the batches, one after the other */
    struct buffer batch_ends; /* their positions in it, as get_u64 reads them */
    struct merge_input *inputs;
    struct merge_input **heap; /* those that have a row, the least first */
    int heap_size;
    bool is_first_taken;
};

int merger_create(struct run *run, struct merger **merger);
void merger_free(struct merger *merger); /* which may be NULL */

/* The keys of a batch are added in order. */
static inline int merger_add(struct merger *merger, struct slice key, struct slice row)
{
    return spool_append_pair(&merger->spool, key, row);
}

static inline int merger_end_batch(struct merger *merger)
{
    return buffer_append_u64(&merger->batch_ends, spool_end(&merger->spool));
}

int merger_finish(struct merger *merger);

/* STATUS_OK with a key and its row, valid until the next call, or STATUS_END. */
int merger_next(struct merger *merger, struct slice *key, struct slice *row);

#endif
