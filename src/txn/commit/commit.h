/* Committing a write set: building its batch without the latch, and then numbering that, writing it to the
 * log, and waking those who wait for it. */
#ifndef TXN_COMMIT_COMMIT_H
#define TXN_COMMIT_COMMIT_H

#include "storage/write_batch.h"

struct backend;
struct locker;
struct stage;
struct write_set;

/* Set `backend`, `stage` and `locker`, and zero the rest. */
struct committer {
    struct backend *backend;
    struct stage *stage;
    struct locker *locker;
};

/* Set the first three, and zero the rest. */
struct commit {
    struct write_set *writes; /* or NULL */
    struct write_batch *batch;
    bool is_own; /* the transaction's own, rather than rollback images being applied */

    uint64_t last_syskey; /* the greatest provisional one, or 0 */
    uint64_t number;
    uint64_t syskey_shift; /* what its provisional SYSKEYs are too large by */
    bool concerns_subscriptions;
};

/* Adds the write set to the batch. For a transaction's own commit, this is done outside the latch. */
int commit_build(struct committer *committer, struct commit *commit);

/* Under the latch: false if the batch lacks the log of a table that has got its first subscriber meanwhile.
 */
bool commit_has_all_logs(struct committer *committer, const struct commit *commit);

/* Under one hold of the latch. More may be added to the batch between the two. */
int commit_number(struct committer *committer, struct commit *commit);
int commit_write(struct committer *committer, struct commit *commit);

/* Under the latch, before a commit that drops a tree is written. */
int commit_note_drop(struct backend *backend, uint64_t commit, uint64_t table_id, uint64_t tree);

#endif
