/* Reading trees: ordered maps of bytes, named by numbers. A reader sees the memtables, the sorted runs and
 * the tree's file as one. Everything here needs the latch. A cursor can be used only until that is let go
 * or anything is written, unless tree_cursor_is_current says otherwise. */
#ifndef STORAGE_TREE_H
#define STORAGE_TREE_H

#include "storage/merging_cursor.h"
#include "storage/store.h"

/* The numbers are stored. */
enum {
    TREE_CATALOG = 1,
    TREE_SYSTEM = 2,   /* small records, told apart by their first byte */
    TREE_VERSIONS = 3, /* old entries that snapshots need */
    TREE_CHANGES = 4,  /* the change logs */
    TREE_MOVES = 5,    /* changes of key that snapshots need */
    FIRST_USER_TREE = 16,
};

enum system_record {
    RECORD_DROPPED_TREE = 'D', /* -> its table (8), stamped. The merge deletes this with the tree's file. */
    RECORD_TREE_FILE = 'F',    /* -> nothing: the tree has a file. Only the merge writes these. */
    RECORD_LOG_SIZE = 'G',
    RECORD_IDENTITY = 'I',
    RECORD_RETENTION = 'K',
    RECORD_ROLLBACK_IMAGE = 'R',
    RECORD_SUBSCRIPTION = 'S',
    RECORD_COMMIT_TIME = 'T',
    RECORD_SUMMARY = 'U', /* of a replica's last commit; empty if that changed no table */
};

/* The key of a system record that an id names. */
struct system_key {
    char bytes[9];
};

static inline struct slice system_key(struct system_key *key, enum system_record record, uint64_t id)
{
    key->bytes[0] = (char)record;
    put_u64(key->bytes + 1, id);
    return slice_of(key->bytes, sizeof key->bytes);
}

/* ---- Old versions ----
 *
 * A read "as of" a commit leaves out the later ones that have not been merged. What the merge overwrites, it
 * first saves for each snapshot that could see it:
 *
 *     TREE_VERSIONS:  table (8), the snapshot's commit (8), tree (8), key -> the value as it was
 *
 * So the state at a snapshot is its saved versions, and else the entries as of its commit whose stamps are no
 * later. */

#define LATEST UINT64_MAX

/* Replaces `out` with the key of a version. */
int version_key(struct buffer *out, uint64_t table, uint64_t commit, uint64_t tree, struct slice key);

/* The last commit that has been merged. No snapshot of this or a later one has versions. */
uint64_t tree_merged_commit(const struct store *store);

/* ---- One entry: STATUS_END if it is not there ---- */

/* The value is valid until the next call on this tree, for as long as the latch is held. */
int tree_get_as_of(struct store *store, uint64_t tree, uint64_t commit, struct slice key,
                   struct slice *value);

static inline int tree_get(struct store *store, uint64_t tree, struct slice key, struct slice *value)
{
    return tree_get_as_of(store, tree, LATEST, key, value);
}

/* ---- Cursors ---- */

struct tree_cursor {
    struct store *store;
    uint64_t tree;
    uint64_t as_of;        /* LATEST, unless it is set after opening */
    bool stops_at_deleted; /* if set likewise, it stops at one of very many tombstones, so each move is short
                            */
    struct tree_entry entry; /* valid until the cursor moves or closes */
    bool is_deleted;

    uint64_t last_commit; /* that has not been merged, or 0 */
    struct mem_tree *active;
    uint64_t epoch;
    struct merging_cursor merging;
};

/* A cursor that failed to open needs no closing. One that is zeroed may be closed. */
int tree_cursor_open(struct store *store, uint64_t tree, struct tree_cursor *cursor);
void tree_cursor_close(struct tree_cursor *cursor);

/* Under a later hold of the latch: whether it is open, and can go on as if that had not been let go. It can
 * be closed without the latch. */
bool tree_cursor_is_current(const struct tree_cursor *cursor);

/* These give STATUS_END if there is no such entry. A cursor steps only in the direction of its last seek. */
int tree_cursor_seek(struct tree_cursor *cursor, struct slice key); /* the first at or after `key` */
int tree_cursor_seek_before(struct tree_cursor *cursor,
                            struct slice key); /* the last before; empty: the last */
int tree_cursor_step(struct tree_cursor *cursor, bool backward);

/* ---- Batches: entries that are copied out, to be read once the latch has gone ---- */

/* A zeroed one is ready. */
struct tree_batch {
    struct tree_entry *entries; /* in the order asked for */
    int count;
    bool is_last; /* the range holds no more */

    int capacity;
    struct arena copies;
    char *pages;
    size_t pages_size;
};

struct tree_request {
    uint64_t tree;
    struct slice low;  /* inclusive */
    struct slice high; /* exclusive; empty for no bound */
    bool backward;
    size_t bytes; /* about how much to copy; there is always an entry unless is_last */

    /* If not 0. The last entry may then have NULL for its value, and only says how far the read has come. */
    uint64_t as_of;
};

int tree_read(struct store *store, const struct tree_request *request, struct tree_batch *batch);
void tree_batch_free(struct tree_batch *batch); /* needs no latch */

/* ---- About trees ---- */

/* About which fraction of the entries lie before `key`. */
int tree_position(struct store *store, uint64_t tree, struct slice key, double *fraction);

/* The size of its file and of what the log has for it. */
int64_t tree_bytes(struct store *store, uint64_t tree);

bool tree_has_file(struct store *store, uint64_t tree);

/* Appends, as an array of uint64_t in order, the id of each tree that has a file or entries and is not
 * dropped. */
int tree_list(struct store *store, struct buffer *trees);

/* For qsort and bsearch on such an array. */
int tree_compare_ids(const void *a, const void *b);

#endif
