/* Ordered trees of bytes, each a Berkeley DB B-tree in a file of its own. Everything here needs a visit, and
 * no cursor or update outlives one. */
#ifndef STORAGE_TREE_H
#define STORAGE_TREE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "storage/store.h"
#include "storage/write_batch.h"

/* These trees exist in every database. The numbers are stored. */
enum {
    TREE_CATALOG = 1,
    TREE_SYSTEM = 2,   /* small records, told apart by their first byte */
    TREE_VERSIONS = 3, /* old rows that snapshots need */
    TREE_CHANGES = 4,  /* the change logs */
    FIRST_USER_TREE = 16,
};

enum system_record {
    RECORD_COUNTERS = 'C',
    RECORD_LIVE_TREE = 'T',
    RECORD_LOOSE_TREE = 'L',
    RECORD_TREE_FILE = 'F',
    RECORD_IDENTITY = 'I',
    RECORD_ROLLBACK_IMAGE = 'R',
    RECORD_SUBSCRIPTION = 'S',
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

/* ---- Reading ---- */

/* STATUS_END if the key is not there. The value is valid until the next call on this tree, in this visit. */
int tree_get(struct store *store, uint64_t tree, struct slice key, struct slice *value);

/* The same, as a copy. It is the quicker in a large tree. */
int tree_copy(struct store *store, uint64_t tree, struct slice key, struct buffer *value);

struct tree_entry {
    struct slice key;
    struct slice value;
};

struct tree_cursor {
    struct store *store;
    uint64_t tree;
    void *handle;
    struct tree_entry entry; /* valid until the cursor moves or closes */
};

int tree_cursor_open(struct store *store, uint64_t tree, struct tree_cursor *cursor);
int tree_cursor_close(struct tree_cursor *cursor);

/* These give STATUS_END if there is no such entry. */
int tree_cursor_seek(struct tree_cursor *cursor, struct slice key); /* the first at or after `key` */
int tree_cursor_seek_before(struct tree_cursor *cursor,
                            struct slice key); /* the last before; empty: the last */
int tree_cursor_step(struct tree_cursor *cursor, bool backward);

/* Entries copied out of a tree, to be read after the visit. A zeroed batch is ready. */
struct tree_batch {
    struct tree_entry *entries; /* in the order asked for */
    int count;
    bool is_last; /* the range holds no more */

    int capacity;
    struct arena copies;
    void *pages;
    size_t pages_size;
};

struct tree_request {
    uint64_t tree;
    struct slice low;  /* inclusive */
    struct slice high; /* exclusive; empty for no bound */
    bool backward;
    size_t bytes; /* about how much to copy; there is always an entry unless is_last */
};

int tree_read(struct store *store, const struct tree_request *request, struct tree_batch *batch);
void tree_batch_free(struct tree_batch *batch); /* needs no visit */

/* About which fraction of the entries lie before `key`. */
int tree_position(struct store *store, uint64_t tree, struct slice key, double *fraction);

/* Adds the size of its file, if it has one, to *bytes. */
int tree_add_file_bytes(struct store *store, uint64_t tree, int64_t *bytes);

/* ---- Making and removing trees ----
 *
 * A tree is loose or live. A loose tree has an owner, at first the session that made it, and goes when that
 * owner's are swept. */

int tree_create(struct store *store, uint64_t *tree); /* loose */
int tree_make_live(struct write_batch *batch, uint64_t tree);
int tree_make_loose(struct write_batch *batch, uint64_t tree, uint64_t owner);

/* Removes an owner's loose trees, or everyone's if `owner` is 0. Not inside an update. */
int tree_sweep(struct store *store, uint64_t owner);

#endif
