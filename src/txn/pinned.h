/* Reading a tree as it was at a snapshot: its entries that are old enough, and the saved versions of the
 * rest.
 *
 *     versions tree:  table (8), the pin's commit (8), tree (8), key -> the value as it was stored
 *
 * Each pinned commit has its own copies, so a row born after it is never saved,
 * and they all go in one range. */
#ifndef TXN_PINNED_H
#define TXN_PINNED_H

#include "txn/snapshot.h"
#include "txn/state.h"

struct pin {
    uint64_t table;
    struct claim *claim; /* NULL while the snapshot is not taken */
    uint64_t commit;
    uint64_t own_work; /* stands for the transaction's visible writes to the table */
};

struct snapshot {
    struct txn *txn;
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
    uint64_t backlog_progress; /* grows when one of those moves on or overflows */
    int pin_count;
    struct pin pins[];
};

/* Inside a visit: takes the snapshot, of committed work only. Await snapshot->sync_commit afterwards. */
int snapshot_pin(struct snapshot *snapshot);

/* NULL if `snapshot` is, or is not taken, or is not of this table. */
const struct pin *snapshot_find_pin(const struct snapshot *snapshot, uint64_t table);

/* Replaces `out` with the key of a version. */
int version_key(struct buffer *out, uint64_t table, uint64_t commit, uint64_t tree, struct slice key);

struct pinned_entry {
    struct slice key;
    struct slice value; /* less the commit number */
    uint64_t commit;
};

/* Set the first three members and zero the rest. Its calls make their own visits. */
struct pinned_reader {
    struct txn *txn;
    const struct pin *pin;
    uint64_t tree;

    struct buffer low; /* what is left of the range */
    struct buffer high;
    bool backward;
    size_t batch_bytes;
    uint64_t commit; /* that the batches were read for */
    struct tree_batch present;
    struct tree_batch versions;
    int present_read;
    int versions_read;
    struct slice last_key;
    struct buffer version_low;
    struct buffer version_high;
};

int pinned_seek(struct pinned_reader *reader, struct key_range range, bool backward);
int pinned_next(struct pinned_reader *reader, struct pinned_entry *entry);

/* For a table's tree: takes up to `capacity` rows that are at hand and need no merging with versions. It
 * makes no visit, so earlier entries stay valid. Gives their number; after 0, go on with pinned_next. */
int pinned_take_ready(struct pinned_reader *reader, struct record *records, int capacity);
void pinned_free(struct pinned_reader *reader);

/* One row of the pinned table, put in `copy`, or STATUS_END. The record's key is the one given. */
int pinned_get(struct txn *txn, const struct pin *pin, struct slice key, struct buffer *copy,
               struct record *record);

#endif
