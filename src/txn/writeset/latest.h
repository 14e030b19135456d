/* Reading the latest state of a tree: what is committed now, overlaid with all of the transaction's own
 * writes. Row locks, unique checks and consumers read this way; queries read a snapshot. Everything here
 * needs the latch, and what it returns is valid until the next read of that tree or of the write set. */
#ifndef TXN_WRITESET_LATEST_H
#define TXN_WRITESET_LATEST_H

#include "base/buffer.h"
#include "storage/tree.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

struct stage;
struct write_tree;

/* The commit that must be on disk before the record is shown. */
static inline uint64_t latest_sync_commit(const struct table_state *table, const struct record *record)
{
    return record->commit < table->last_sync_commit ? record->commit : table->last_sync_commit;
}

struct latest_row {
    struct record record;
    uint64_t step; /* that wrote it, or 0 if it is committed */
};

/* STATUS_END if there is no such row. The record's key is the one given. */
int latest_get(struct stage *stage, uint64_t table, struct slice key, struct latest_row *row);
int latest_get_committed(struct stage *stage, uint64_t table, struct slice key, struct record *record);

/* A cursor that merges a tree with the write set. It also stops at entries that the transaction has deleted,
 * and at one of very many tombstones, so that each move is short. */
struct latest_cursor {
    struct stage *stage;
    struct write_tree *writes;
    struct tree_cursor tree;
    bool tree_has_entry;
    bool is_on_tree_key;

    struct slice key; /* valid until the cursor moves */
    struct slice value;
    uint64_t commit;
    bool is_deleted;
    uint64_t own_step; /* that wrote the entry, or 0 */
    struct buffer own_entry;
    struct buffer first_deleted;
    struct buffer last_deleted;
};

/* The cursor must have been zeroed once; latest_free gives back its memory. */
int latest_open(struct stage *stage, uint64_t tree, struct latest_cursor *cursor);

/* Under a later hold of the latch: false unless the cursor can go on from its entry, with latest_next. */
bool latest_resume(struct latest_cursor *cursor);

void latest_close(struct latest_cursor *cursor);
void latest_free(struct latest_cursor *cursor);

/* As the tree cursor's calls. After latest_seek_before only `key` is set,
 * and the next move must be a seek. */
int latest_seek(struct latest_cursor *cursor, struct slice key);
int latest_seek_after(struct latest_cursor *cursor, struct slice key);
int latest_seek_before(struct latest_cursor *cursor, struct slice key);
int latest_next(struct latest_cursor *cursor);

/* If the cursor is on an entry that the transaction has deleted, moves it on over such entries, in the
 * direction of its last seek. It stops once it has left `within`, and after a few thousand steps. */
int latest_skip_deleted(struct latest_cursor *cursor, struct key_range within, bool backward);

/* The row of the entry that the cursor is on, in keys[key] of the layout. */
int latest_row_at(struct latest_cursor *cursor, const struct layout *layout, int key, struct record *record);

#endif
