/* Committing a write set: numbering it, writing it to the log as one batch, and waking those who wait for
 * it. */
#ifndef TXN_COMMIT_COMMIT_H
#define TXN_COMMIT_COMMIT_H

#include "base/buffer.h"

struct backend;
struct locker;
struct stage;
struct write_set;

/* Set `backend`, `stage` and `locker`, and zero the rest. */
struct committer {
    struct backend *backend;
    struct stage *stage;
    struct locker *locker;
    struct buffer applied_key; /* scratch, within one commit */
    struct buffer applied_value;
};

void committer_free(struct committer *committer);

/* Set the first two, and zero the rest. */
struct commit {
    struct write_set *writes; /* or NULL */
    bool is_own;              /* the transaction's own, rather than rollback images being applied */

    uint64_t number;
    uint64_t syskey_shift; /* what its provisional SYSKEYs are too large by */
    uint64_t last_syskey;  /* the greatest that it assigned, or 0 */
    bool concerns_subscriptions;
};

/* Under the latch. Whatever is in the backend's batch already is written with it. */
int commit_write(struct committer *committer, struct commit *commit);

/* The part of that which turns a numbered commit into entries of the batch. */
int commit_build(struct committer *committer, struct commit *commit);

#endif
