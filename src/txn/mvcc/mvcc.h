/* What decides which rows and which catalog a transaction sees, and the inside of a snapshot. */
#ifndef TXN_MVCC_MVCC_H
#define TXN_MVCC_MVCC_H

#include "base/buffer.h"
#include "txn/mvcc/versions.h"

struct backend;
struct stage;
struct write_set;

/* Set `backend` and `stage`, and zero the rest. */
struct mvcc {
    struct backend *backend;
    struct stage *stage;
    struct snapshot *frozen; /* see snapshot_freeze_transaction */
    uint64_t schema_step;    /* the last step that wrote the catalog or undid that, or 0 */
    uint64_t earlier_schema_step;
};

/* As txn_schema_version. */
uint64_t mvcc_schema_version(const struct mvcc *mvcc);

/* The present step has written the catalog. */
void mvcc_note_schema_write(struct mvcc *mvcc);

struct snapshot {
    struct mvcc *mvcc;
    struct write_set *writes; /* a reference, or NULL if no work of its own is visible */
    bool follows_present;
    uint64_t step;
    uint64_t epoch;
    uint64_t undo_count;
    uint64_t schema_version;
    uint64_t last_commit;
    uint64_t sync_commit;
    bool keeps_backlogs;
    struct buffer backlogs;    /* of struct past_backlog */
    uint64_t backlog_progress; /* changes when one of those moves or overflows */
    int pin_count;
    struct pin pins[];
};

/* Under the latch: takes the snapshot, of committed work only. Await snapshot->sync_commit afterwards. */
int snapshot_pin(struct snapshot *snapshot);

/* NULL if `snapshot` is, or is not taken, or is not of this table. */
const struct pin *snapshot_find_pin(const struct snapshot *snapshot, uint64_t table);

#endif
