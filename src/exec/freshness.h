/* Whether rows that were read and kept still hold. A stream moves the snapshot and the clock on between its
 * rows, and a stale copy of an inner side would make a join lose a message. A copy of rows that were locked
 * holds only as long as the locks do. */
#ifndef EXEC_FRESHNESS_H
#define EXEC_FRESHNESS_H

#include "exec/run.h"
#include "txn/mvcc/snapshot.h"
#include "txn/txn.h"

/* Zeroed, it is stale. Its owner zeroes it when the execution ends, and while the rows are incomplete. */
struct freshness {
    bool is_set;
    uint64_t epoch;
    int64_t now;
};

static inline struct freshness freshness_now(const struct run *run)
{
    uint64_t epoch = run->snapshot == NULL ? 0 : snapshot_epoch(run->snapshot);
    if (run->plan->locks_rows)
        epoch += txn_lock_epoch(run->txn);
    return (struct freshness){ true, epoch, run->now };
}

static inline bool freshness_holds(const struct freshness *kept, const struct run *run,
                                   struct dependence dependence)
{
    struct freshness present = freshness_now(run);
    return kept->is_set && kept->epoch == present.epoch && (!dependence.on_clock || kept->now == present.now);
}

#endif
