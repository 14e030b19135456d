/* Deleting entries that follow each other, as at the head of a queue, by freeing each leaf once all of its
 * entries have been named. */
#ifndef STORAGE_BTREE_LEAF_REMOVER_H
#define STORAGE_BTREE_LEAF_REMOVER_H

#include "storage/btree/page_writer.h"

struct leaf_remover {
    struct page_writer *pages;
    bool has_removed;
    size_t place; /* of the leaf in its parent */
    size_t named; /* entries at the start of the leaf */
    char parent[PAGE_BYTES];
    char leaf[PAGE_BYTES];
};

/* At the leaf that would have this key. */
int leaf_remover_start(struct leaf_remover *remover, struct page_writer *pages, struct slice key);

/* STATUS_END if the key is not the next, or its leaf cannot be removed this way. Nothing has then been done.
 */
int leaf_remover_delete(struct leaf_remover *remover, struct slice key);

/* The first `named` entries of the leaf are then still in the tree. */
int leaf_remover_finish(struct leaf_remover *remover);
struct slice leaf_remover_key(const struct leaf_remover *remover, size_t entry);

#endif
