/* Telling whether cached rows, such as a hash join's inner side, are still valid. A stream takes a new
 * snapshot and reads the clock between its rows, and a stale inner side would make a join lose a message.
 * A copy of rows that were locked is valid only as long as the locks are held. */
#ifndef EXEC_RUN_CACHE_STAMP_H
#define EXEC_RUN_CACHE_STAMP_H

#include "exec/run/run.h"
#include "txn/mvcc/snapshot.h"
#include "txn/txn.h"

/* Zeroed, it is stale. Its owner zeroes it when the execution ends, and while the rows are incomplete. */
struct cache_stamp {
    bool is_set;
    uint64_t epoch;
    int64_t now;
};

static inline struct cache_stamp cache_stamp_now(const struct run *run)
{
    uint64_t epoch = run->snapshot == NULL ? 0 : snapshot_epoch(run->snapshot);
    if (run->plan->locks_rows)
        epoch += txn_lock_epoch(run->txn);
    return (struct cache_stamp){ true, epoch, run->now };
}

static inline bool cache_stamp_is_current(const struct cache_stamp *kept, const struct run *run,
                                          struct dependence dependence)
{
    struct cache_stamp present = cache_stamp_now(run);
    return kept->is_set && kept->epoch == present.epoch && (!dependence.on_clock || kept->now == present.now);
}

#endif
