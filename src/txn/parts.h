/* A transaction as the sum of its parts, for the files of this folder. Each part belongs to its subfolder. */
#ifndef TXN_PARTS_H
#define TXN_PARTS_H

#include "base/buffer.h"
#include "txn/commit/commit.h"
#include "txn/commit/rollback_image.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/mvcc.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/writeset/stage.h"

struct write_set;

struct txn {
    struct backend backend;
    struct stage stage;
    struct locker locker;
    struct mvcc mvcc;
    struct committer committer;
    struct rollback_images images;
    struct streams streams;

    struct write_batch batch;   /* of its commit */
    struct buffer tree_drops;   /* schema.c's */
    struct write_set *deferred; /* write.c's: rows of the running UPDATE whose unique keys collided */
    struct buffer sought_key;   /* scratch, within one lock_row */
    struct buffer reason;       /* see txn_set_reason */

    struct buffer current_values; /* sequence.c's, for CURRVAL */
    uint64_t sequence_commit;     /* and its last write */
};

/* schema.c: forgets the DDL of undone steps; and adds the trees that are dropped to the commit's batch. */
void schema_undo(struct txn *txn, uint64_t step);
int schema_commit_drops(struct txn *txn);

void write_forget_deferred(struct txn *txn);

#endif
