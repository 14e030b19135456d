/* Reading a tree as it was at a snapshot: its entries as of that commit, and the versions that the merge
 * has saved of the rest. See storage/tree.h. */
#ifndef TXN_MVCC_VERSIONS_H
#define TXN_MVCC_VERSIONS_H

#include "base/buffer.h"
#include "storage/tree.h"
#include "txn/table/layout.h"

struct backend;
struct table_use;

struct pin {
    uint64_t table;
    struct table_use *use; /* NULL while the snapshot is not taken */
    uint64_t commit;
    uint64_t own_work; /* stands for the transaction's visible writes to the table */
};

struct version_entry {
    struct slice key;
    struct slice value; /* less the commit number */
    uint64_t commit;
};

/* Set the first three members and zero the rest. Its calls take the latch themselves. */
struct version_reader {
    struct backend *backend;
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

int version_seek(struct version_reader *reader, struct key_range range, bool backward);
int version_next(struct version_reader *reader, struct version_entry *entry);

/* For a table's tree: takes up to `capacity` rows that are at hand and need no merging with versions. It
 * takes no latch, so earlier entries stay valid. Gives their number; after 0, go on with version_next. */
int version_take_ready(struct version_reader *reader, struct record *records, int capacity);
void version_free(struct version_reader *reader);

/* One row of the pinned table, put in `copy`, or STATUS_END. The record's key is the one given. */
int version_get(struct backend *backend, const struct pin *pin, struct slice key, struct buffer *copy,
                struct record *record);

#endif
