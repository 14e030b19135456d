/* A skip list in shared memory, whose nodes name each other by their offsets from a base; 0 is none.
 *
 * A node is linked from the lowest level up, one store to a level, so the list can be read whichever
 * instruction its writer has died at. */
#ifndef STORAGE_MEMTABLE_SKIP_LIST_H
#define STORAGE_MEMTABLE_SKIP_LIST_H

#include "storage/wal/entry.h"

enum {
    LIST_LEVELS = 12
};

struct skip_node {
    uint32_t value; /* an offset, for the list's owner */
    uint16_t key_length;
    uint16_t levels;
    uint32_t next[]; /* and then the key */
};

/* A zeroed one is empty. */
struct skip_list {
    uint32_t first[LIST_LEVELS];
    uint32_t last[LIST_LEVELS]; /* so that appending takes no search */
    uint32_t count;
};

static inline struct skip_node *skip_node_at(char *base, uint32_t offset)
{
    return (struct skip_node *)(base + offset);
}

static inline struct slice skip_key(char *base, uint32_t offset)
{
    const struct skip_node *node = skip_node_at(base, offset);
    return slice_of(&node->next[node->levels], node->key_length);
}

/* The node after this one, or the first after 0. */
static inline uint32_t skip_next(char *base, const struct skip_list *list, uint32_t offset)
{
    return offset == 0 ? list->first[0] : skip_node_at(base, offset)->next[0];
}

/* Fills `path` with the last node of each level whose key is below this one. */
void skip_search(char *base, const struct skip_list *list, struct slice key, uint32_t path[LIST_LEVELS]);

/* The size of the node that is to be inserted next. */
size_t skip_node_size(const struct skip_list *list, size_t key_length);

/* Makes a node in that much room at `offset`, and links it after the path. */
void skip_insert(char *base, struct skip_list *list, const uint32_t path[LIST_LEVELS], uint32_t offset,
                 struct slice key, uint32_t value);

/* Unlinks the node that follows the path. */
void skip_remove(char *base, struct skip_list *list, const uint32_t path[LIST_LEVELS]);

/* After a writer has died in skip_insert. */
void skip_repair(char *base, struct skip_list *list);

#endif
