/* The trees that a process has open. Opening one costs a few system calls, so they are kept, up to a number
 * that leaves the program its file descriptors. */
#ifndef STORAGE_OPEN_TREES_H
#define STORAGE_OPEN_TREES_H

#include "storage/btree/tree_file.h"
#include "storage/wal/run.h"

struct open_tree {
    struct tree_file file;
    bool has_file;
    struct sorted_run *runs;

    uint32_t stamp; /* when it was opened; see struct store_state */
    uint64_t last_use;
    struct buffer value; /* for tree_get */
};

/* Set `directory`, and zero the rest. */
struct open_trees {
    const struct directory *directory;
    struct page_cache cache;
    struct open_tree **trees; /* in order of id */
    int count;
    int capacity;
    uint64_t uses;
    uint64_t closings;
};

/* What the files are like now: a tree is opened again if its stamp differs, and with this pending generation.
 */
struct file_state {
    const uint32_t *stamps;
    uint64_t pending_generation;
};

enum {
    TREE_STAMPS = 1024
};

/* ERR_DAMAGED if the system tree says that it has a file, and there is none. */
int open_trees_find(struct open_trees *trees, struct diag *diag, const struct file_state *state, uint64_t id,
                    struct open_tree **tree);

/* Closes trees and frees pages beyond the limits. Nothing may be in use. */
void open_trees_trim(struct open_trees *trees, size_t most_pages);

void open_trees_close(struct open_trees *trees);

#endif
