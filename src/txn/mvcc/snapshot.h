/* A snapshot pins one committed state of some tables: while it is taken, merges save the row versions that
 * it would otherwise lose. It also sees the work of the transaction's steps before the current one. */
#ifndef TXN_MVCC_SNAPSHOT_H
#define TXN_MVCC_SNAPSHOT_H

#include <stdbool.h>
#include <stdint.h>

struct mvcc;
struct snapshot;

/* For the tables with these ids, which are copied and may repeat. Not yet taken. */
int snapshot_create(struct mvcc *mvcc, const uint64_t *tables, int table_count, struct snapshot **snapshot);
void snapshot_free(struct snapshot *snapshot);

/* Takes the snapshot, or moves it on to the present. */
int snapshot_take(struct snapshot *snapshot);

/* Until the transaction ends, each snapshot that it takes is of this moment, and so is the catalog's version.
 * The tables must be all that it can read, the catalog included. STATUS_AGAIN if the catalog is not at this
 * version. */
int snapshot_freeze_transaction(struct mvcc *mvcc, const uint64_t *tables, int table_count,
                                uint64_t schema_version);

/* Keeps a stream's snapshot out of that. */
void snapshot_follow_present(struct snapshot *snapshot);

/* Makes the backlogs of its tables' subscriptions part of the state that it pins. */
void snapshot_keep_backlogs(struct snapshot *snapshot);

/* Lets go of the state, until it is taken again. */
void snapshot_release(struct snapshot *snapshot);

/* A number that changes when snapshot_take finds that one of the tables has changed, by a commit or by the
 * transaction's own work. What was read under an equal number is still true. */
uint64_t snapshot_epoch(const struct snapshot *snapshot);

/* It sees every commit up to this one, and none after. */
uint64_t snapshot_last_commit(const struct snapshot *snapshot);

/* When a row was seen under some key: it is known to have had that key after this commit, and after the
 * transaction's own steps before this one. `snapshot` has been taken since before then. */
struct read_point {
    const struct snapshot *snapshot;
    uint64_t commit;
    uint64_t step;
};

/* That of the rows which a scan of the snapshot finds. */
struct read_point snapshot_read_point(const struct snapshot *snapshot);

/* What txn_schema_version was when the snapshot was last taken. */
uint64_t snapshot_schema_version(const struct snapshot *snapshot);

#endif
