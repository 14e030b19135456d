/* Turning a write set into the batch of its commit: the rows and index entries, the moves of keys, and the
 * entries of the change log. The commit number and the final SYSKEYs are not known yet, so entries only say
 * where they go. */
#include "storage/tree.h"
#include "txn/commit/build_log.h"
#include "txn/commit/commit.h"
#include "txn/mvcc/key_moves.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/write_set.h"

struct builder {
    struct committer *committer;
    struct commit *commit;
    struct write_tree *tree;
    uint64_t last_order; /* of the rows that are changed, so far */
    bool is_in_order;
};

static int add_entry(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    struct write_tree *tree = work->tree;
    bool is_row = tree->tree == tree->table;
    bool deletes = (entry->flags & WRITE_DELETES) != 0;
    uint64_t syskey = write_tree_new_syskey(tree, entry->key);
    bool may_be_stored = syskey == 0 && (!is_row || (entry->flags & WRITE_REPLACES) != 0);
    tree->replaced += may_be_stored;
    tree->added_rows += (int)!deletes - (int)may_be_stored;
    if (deletes && !may_be_stored)
        return STATUS_OK;
    tree->vacated += deletes;
    if (syskey > work->commit->last_syskey)
        work->commit->last_syskey = syskey;
    if (is_row && (entry->flags & WRITE_IS_QUIET) == 0) {
        tree->changed++;
        tree->published += !deletes;
        work->is_in_order &= entry->order > work->last_order;
        work->last_order = entry->order;
    }
    unsigned flags = deletes ? ENTRY_DELETES : ENTRY_IS_STAMPED | (syskey != 0 ? ENTRY_HAS_SYSKEY : 0);
    return batch_add(work->commit->batch,
                     &(struct batch_entry){ tree->tree, tree->table, entry->key,
                                            deletes ? slice_of(NULL, 0) : entry->value, flags,
                                            .syskey_at = entry->key.length - SYSKEY_SIZE });
}

static int add_move(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    return moves_add_to_batch(work->committer->stage, work->commit->batch, work->tree->table, entry);
}

static int add_tree(struct builder *work)
{
    struct write_set *writes = work->commit->writes;
    struct write_tree *tree = work->tree;
    if (tree->tree & WRITE_TREE_OF_MOVES)
        return write_set_each(writes, tree, add_move, work);
    tree->added_rows = 0;
    tree->replaced = tree->published = tree->vacated = tree->changed = 0;
    work->last_order = 0;
    work->is_in_order = true;
    TRY(write_set_each(writes, tree, add_entry, work));
    return tree->tree == tree->table
               ? commit_build_logs(work->committer, work->commit, tree, work->is_in_order)
               : STATUS_OK;
}

int commit_build(struct committer *committer, struct commit *commit)
{
    struct builder work = { .committer = committer, .commit = commit };
    for (work.tree = commit->writes == NULL ? NULL : commit->writes->trees; work.tree != NULL;
         work.tree = work.tree->next) {
        if (work.tree->tree != TREE_SYSTEM && (work.tree->tree & WRITE_TREE_OF_LOG) == 0)
            TRY(add_tree(&work));
    }
    return STATUS_OK;
}
