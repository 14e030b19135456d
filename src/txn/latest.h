/* Reading the latest state: what is committed now, overlaid with all of the transaction's work. Everything
 * here needs a visit, and what it returns is valid until the next read of that tree or of the write set. */
#ifndef TXN_LATEST_H
#define TXN_LATEST_H

#include "txn/state.h"

/* Takes the commit number off a stored value. False if the bytes are damaged, here and below. */
static inline bool stored_split(struct slice *value, uint64_t *commit)
{
    return take_varint(value, commit);
}

/* From a table tree's key and its value less the commit number. */
static inline bool record_of(struct slice key, struct slice value, uint64_t commit, struct record *record)
{
    *record = (struct record){ .key = key, .row = value, .commit = commit };
    return take_varint(&record->row, &record->writer);
}

/* Likewise from an index tree's. */
static inline bool table_key_of(struct slice key, struct slice value, struct slice *table_key)
{
    uint64_t start;
    if (!take_varint(&value, &start) || start >= key.length)
        return false;
    *table_key = slice_from(key, start);
    return true;
}

/* Makes a record's bytes lie in `copy`. */
int record_keep(struct buffer *copy, struct record *record);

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
int latest_get(struct txn *txn, uint64_t table, struct slice key, struct latest_row *row);
int latest_get_committed(struct txn *txn, uint64_t table, struct slice key, struct record *record);

/* A cursor that merges a tree with the write set. It also stops at entries that the transaction has deleted,
 * so that each move is short. */
struct latest_cursor {
    struct txn *txn;
    struct write_tree *writes;
    struct tree_cursor tree;
    bool reads_ahead; /* from `ahead`; of `tree`, only the id and the entry are then in use */
    struct tree_batch ahead;
    struct buffer ahead_low; /* it has every entry from this key on, up to its last */
    int ahead_at;
    bool tree_has_entry;
    bool is_on_tree_key;

    struct slice key; /* valid until the cursor moves */
    struct slice value;
    uint64_t commit;
    bool is_deleted;
    struct buffer own_entry;
};

/* The cursor must have been zeroed once; latest_free gives back its memory. */
int latest_open(struct txn *txn, uint64_t tree, struct latest_cursor *cursor);

/* The same for one that only goes forward. It copies pages at a time, and keeps them from one visit to the
 * next until latest_open is called. So the tree must not have changed since the last opening. */
void latest_open_ahead(struct txn *txn, uint64_t tree, struct latest_cursor *cursor);
int latest_close(struct latest_cursor *cursor);
void latest_free(struct latest_cursor *cursor);

/* As the tree cursor's calls. After latest_seek_before only `key` is set,
 * and the next move must be a seek. */
int latest_seek(struct latest_cursor *cursor, struct slice key);
int latest_seek_before(struct latest_cursor *cursor, struct slice key);
int latest_next(struct latest_cursor *cursor);

/* The row of the entry that the cursor is on, in keys[key] of the layout. */
int latest_row_at(struct latest_cursor *cursor, const struct layout *layout, int key, struct record *record);

#endif
