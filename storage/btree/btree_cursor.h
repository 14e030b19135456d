/* Reading a tree's file, in key order. Berkeley DB writes the files, but reading the pages directly needs no
 * state that processes share, so none can die in the middle of it; and it is several times faster. */
#ifndef STORAGE_BTREE_BTREE_CURSOR_H
#define STORAGE_BTREE_BTREE_CURSOR_H

#include "storage/btree/tree_file.h"

struct tree_entry {
    struct slice key;
    struct slice value;
};

/* Room for the leaves of a long scan, which would only push more useful pages out of the cache. They stay
 * there. */
struct leaf_window {
    char *pages;
    uint32_t capacity;
    uint32_t used;
    uint32_t ahead;      /* pages after those that have been read too, */
    uint32_t ahead_from; /* from this number on */
    uint32_t read_size;
};

/* Set the first two and perhaps the third, and zero the rest. */
struct btree_cursor {
    struct tree_file *file;
    struct diag *diag;
    struct leaf_window *window;

    struct tree_entry entry; /* valid until the cursor moves, or the cache is trimmed */
    const char *leaf;
    size_t index;
    struct buffer long_key; /* for those on overflow pages */
    struct buffer long_value;
};

void btree_cursor_free(struct btree_cursor *cursor);

/* These give STATUS_END if there is no such entry. */
int btree_seek(struct btree_cursor *cursor, struct slice key);        /* the first at or after the key */
int btree_seek_before(struct btree_cursor *cursor, struct slice key); /* the last before; empty: the last */
int btree_step(struct btree_cursor *cursor, bool backward);

/* Steps on over the short entries that follow in the same leaf, lists them, and gives their number. */
int btree_take_leaf(struct btree_cursor *cursor, struct tree_entry *entries);

enum {
    MOST_LEAF_ENTRIES = PAGE_BYTES / 4
};

/* About how many entries the tree has, and how many of them lie before the key. */
int btree_estimate(struct btree_cursor *cursor, struct slice key, double *before, double *all);

#endif
