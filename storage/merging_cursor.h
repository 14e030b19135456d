/* A cursor over the union of one tree's sources: memtables, sorted runs and its file. It stops at each key
 * that any of them has, and can then say what that key's entry was as of any commit. */
#ifndef STORAGE_MERGING_CURSOR_H
#define STORAGE_MERGING_CURSOR_H

#include "storage/btree/btree_cursor.h"
#include "storage/memtable/memtable.h"

struct merging_source {
    enum {
        SOURCE_FILE,
        SOURCE_RUN,
        SOURCE_MEMTABLE
    } kind;
    bool has_entry;
    bool is_current; /* its key is the cursor's */
    struct slice key;

    const struct memtable *memtable;
    struct mem_tree *tree;
    uint32_t node;
    struct run_cursor *run;
};

enum {
    USUAL_SOURCES = 3
};

/* It cannot be moved once it has been started. */
struct merging_cursor {
    struct slice key;
    bool has_latch; /* so it may use the memtables' hints */
    int count;
    struct merging_source *sources;
    struct btree_cursor file;
    struct merging_source usual[USUAL_SOURCES];
};

/* `file` may be NULL. Finish it whatever becomes of the calls that follow. */
void merging_start(struct merging_cursor *cursor, struct diag *diag, struct tree_file *file, bool has_latch);
void merging_finish(struct merging_cursor *cursor);

/* Adds a memtable's part of the tree, and the runs that it names. Those are opened unless *runs lists them.
 */
int merging_add(struct merging_cursor *cursor, const struct memtable *memtable, struct mem_tree *tree,
                struct sorted_run **runs);

/* As the calls of btree_cursor.h. */
int merging_seek(struct merging_cursor *cursor, struct slice key);
int merging_seek_before(struct merging_cursor *cursor, struct slice key);
int merging_step(struct merging_cursor *cursor, bool backward);

struct version {
    struct slice value;
    uint64_t commit; /* 0 for the file's */
    bool deletes;
};

/* The key's newest version that is no later than the commit. False if it has none. */
bool merging_version(const struct merging_cursor *cursor, uint64_t commit, struct version *version);

/* Whether all that is left lies in the file. */
bool merging_is_only_file(const struct merging_cursor *cursor);

#endif
