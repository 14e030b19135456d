/* Turning a write set into the batch of its commit: the rows and index entries, the moves of keys, and the
 * entries of the change log. The commit number and the final SYSKEYs are not known yet, so entries only say
 * where they go. */
#include "storage/tree.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/subscription_change.h"
#include "txn/commit/commit.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/key_moves.h"
#include "txn/shm/backend.h"
#include "txn/writeset/write_set.h"

struct builder {
    struct committer *committer;
    struct commit *commit;
    struct write_tree *tree;
    uint64_t last_order; /* of the rows that are published, so far */
    bool is_in_order;
    struct buffer restored;
    struct write_set *sorter; /* of what is published, as a WRITE_TREE_OF_LOG */
    struct buffer key;
};

/* 0 unless the key ends in a provisional one. */
static uint64_t new_syskey(const struct write_tree *tree, struct slice key)
{
    uint64_t syskey = tree->ends_in_syskey ? get_u64(key.data + key.length - SYSKEY_SIZE) : 0;
    return syskey >= (uint64_t)PROVISIONAL_SYSKEY ? syskey : 0;
}

static bool is_published(const struct write_entry *entry)
{
    return (entry->flags & (WRITE_DELETES | WRITE_IS_QUIET)) == 0;
}

static int add_entry(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    struct write_tree *tree = work->tree;
    bool is_row = tree->tree == tree->table;
    bool deletes = (entry->flags & WRITE_DELETES) != 0;
    uint64_t syskey = new_syskey(tree, entry->key);
    bool may_be_stored = syskey == 0 && (!is_row || (entry->flags & WRITE_REPLACES) != 0);
    tree->replaced += may_be_stored;
    tree->added_rows += (int)!deletes - (int)may_be_stored;
    if (deletes && !may_be_stored)
        return STATUS_OK;
    tree->vacated += deletes;
    if (syskey > work->commit->last_syskey)
        work->commit->last_syskey = syskey;
    if (is_row && is_published(entry)) {
        tree->published++;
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

/* ---- The change log ---- */

/* A restore makes subscriptions that begin in the middle of its commit, and have passed the rows before. */
struct restored {
    uint64_t id;
    struct subscription_change change;
};

static int note_subscription(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    struct restored restored = { get_u64(entry->key.data + 1), { 0 } };
    memcpy(&restored.change, entry->value.data, sizeof restored.change);
    restored.change.mark.passed = (struct log_size){ 0 };
    work->commit->logs_all |= entry->flags == 0;
    return restored.change.is_restored ? buffer_append(&work->restored, &restored, sizeof restored)
                                       : STATUS_OK;
}

static struct restored *restored_end(const struct builder *work)
{
    return (struct restored *)work->restored.data + work->restored.length / sizeof(struct restored);
}

static int log_row(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    struct backend *backend = work->committer->backend;
    struct write_tree *tree = work->tree;
    struct record record;
    uint64_t bytes;
    if (!is_published(entry))
        return STATUS_OK;
    if (!record_of(entry->key, entry->value, 0, &record))
        return backend_damaged(backend);
    TRY(log_add_to_batch(backend, work->commit->batch, tree->table, entry->order, &record,
                         new_syskey(tree, entry->key) != 0, &bytes));
    tree->logged_rows++;
    tree->logged_bytes += bytes;
    for (struct restored *each = (struct restored *)work->restored.data;
         each != NULL && each < restored_end(work); each++) {
        if (each->change.table == tree->table && entry->order < each->change.mark.position.order) {
            each->change.mark.passed.rows++;
            each->change.mark.passed.bytes += bytes;
        }
    }
    return STATUS_OK;
}

/* For an entry whose key begins with its order, as in a WRITE_TREE_OF_LOG. */
static int log_ordered_row(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    struct write_entry row = *entry;
    row.key = slice_from(row.key, sizeof row.order);
    return log_row(work, &row);
}

static int sort_ordered_row(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    struct write_entry row = *entry;
    row.step = 1;
    return write_set_put(work->sorter, work->sorter->trees, &row);
}

static int sort_row(void *context, const struct write_entry *entry)
{
    struct builder *work = context;
    struct write_entry row = *entry;
    work->key.length = 0;
    TRY(buffer_append_u64(&work->key, entry->order));
    TRY(buffer_append_slice(&work->key, entry->key));
    row.key = buffer_slice(&work->key);
    return is_published(entry) ? sort_ordered_row(work, &row) : STATUS_OK;
}

/* Entries must come in the order of their rows' first writes, if they may go to a sorted run. */
static int log_rows(struct builder *work, const struct write_tree *rows)
{
    struct backend *backend = work->committer->backend;
    struct write_set *writes = work->commit->writes;
    const struct write_tree *only_logged = write_set_tree(writes, work->tree->table | WRITE_TREE_OF_LOG);
    if (only_logged == NULL && (work->is_in_order || !work->commit->batch->is_sorted))
        return write_set_each(writes, rows, log_row, work);
    if (work->sorter == NULL)
        TRY_ALLOC(work->sorter = write_set_create(backend->diag, backend->budget));
    write_set_clear(work->sorter);
    TRY_ALLOC(write_set_add_tree(work->sorter, TREE_CHANGES));
    TRY(write_set_each(writes, rows, sort_row, work));
    TRY(write_set_each(writes, only_logged, sort_ordered_row, work));
    return write_set_each(work->sorter, work->sorter->trees, log_ordered_row, work);
}

static bool needs_log(const struct builder *work)
{
    const struct held_table *held = held_table_find(work->committer->locker, work->tree->table);
    struct table_state *table;
    if (work->commit->logs_all)
        return true;
    if (work->commit->is_own)
        return held == NULL || log_seems_followed(use_table(work->committer->backend->shared, held->use));
    return shared_table(&work->committer->backend->store, work->tree->table, &table) != STATUS_OK ||
           log_seems_followed(table);
}

/* ---- All trees ---- */

static int add_tree(struct builder *work)
{
    struct write_set *writes = work->commit->writes;
    struct write_tree *tree = work->tree;
    if (tree->tree & WRITE_TREE_OF_MOVES)
        return write_set_each(writes, tree, add_move, work);
    tree->added_rows = 0;
    tree->replaced = tree->published = tree->vacated = tree->logged_rows = tree->logged_bytes = 0;
    if (tree->tree & WRITE_TREE_OF_LOG) {
        tree->is_logged = write_set_tree(writes, tree->table) == NULL;
        return tree->is_logged ? log_rows(work, NULL) : STATUS_OK;
    }
    work->last_order = 0;
    work->is_in_order = true;
    TRY(write_set_each(writes, tree, add_entry, work));
    tree->is_logged = tree->tree == tree->table && needs_log(work);
    return tree->is_logged ? log_rows(work, tree) : STATUS_OK;
}

static int add_trees(struct builder *work)
{
    struct write_set *writes = work->commit->writes;
    TRY(write_set_each(writes, write_set_tree(writes, TREE_SYSTEM), note_subscription, work));
    for (work->tree = writes->trees; work->tree != NULL; work->tree = work->tree->next) {
        if (work->tree->tree != TREE_SYSTEM)
            TRY(add_tree(work));
    }
    for (struct restored *each = (struct restored *)work->restored.data;
         each != NULL && each < restored_end(work); each++)
        TRY(subscription_stage_change(work->committer->stage, each->id, &each->change, 0));
    return STATUS_OK;
}

int commit_build(struct committer *committer, struct commit *commit)
{
    struct builder work = { .committer = committer, .commit = commit };
    int status = commit->writes == NULL ? STATUS_OK : add_trees(&work);
    write_set_release(work.sorter);
    buffer_free(&work.key);
    buffer_free(&work.restored);
    return status;
}
