/* Logging a commit's net effect on each key, in the order of the keys' first writes. The old rows are read
 * here, from the store: their locks keep them as they were, and so a table that nobody follows pays
 * nothing as it is written.
 *
 * A restore adds entries of its own, which keep the numbers of their first commits, and makes
 * subscriptions that begin among them. */
#include "txn/commit/build_log.h"

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/status.h"
#include "storage/btree/btree_cursor.h"
#include "storage/tree.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/subscription_change.h"
#include "txn/commit/commit.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/latest.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

struct log_builder {
    struct committer *committer;
    struct commit *commit;
    struct write_tree *rows;
    enum log_kind kind;
    struct log_mark end; /* after what has been added */
    bool is_needed;
    uint64_t first_order;   /* nobody needs the rows before it */
    struct buffer restored; /* of struct restored */
    struct write_set *sorter;
    struct buffer scratch;
};

/* ---- Subscriptions that the commit creates ---- */

struct restored {
    uint64_t id;
    struct subscription_change change;
};

static int note_subscription(void *context, const struct write_entry *entry)
{
    struct log_builder *work = context;
    struct restored created = { get_u64(entry->key.data + 1), subscription_change_of(entry) };
    if (entry->flags != 0 || created.change.table != work->rows->table || created.change.log != work->kind)
        return STATUS_OK;
    work->is_needed = true;
    if (created.change.kept_order < work->first_order)
        work->first_order = created.change.kept_order;
    created.change.mark = created.change.kept = (struct log_mark){ 0 };
    return created.change.is_restored ? buffer_append(&work->restored, &created, sizeof created) : STATUS_OK;
}

static struct restored *restored_at(const struct log_builder *work, size_t index)
{
    return index < work->restored.length / sizeof(struct restored)
               ? (struct restored *)work->restored.data + index
               : NULL;
}

/* Moves each mark to the end of the log so far, unless that is past its order. */
static void place_marks(const struct log_builder *work)
{
    struct restored *each;
    for (size_t i = 0; (each = restored_at(work, i)) != NULL; i++) {
        if (work->end.position.order <= each->change.kept_order)
            each->change.kept = work->end;
        if (work->end.position.order <= each->change.mark_order)
            each->change.mark = work->end;
    }
}

/* ---- Entries ---- */

static int add_entry(struct log_builder *work, struct log_entry *entry, bool has_new_syskey)
{
    struct backend *backend = work->committer->backend;
    uint64_t commit = entry->position.commit;
    if (work->end.passed.rows == 0) {
        work->end = (struct log_mark){ .position.commit = commit, .time = entry->time - (entry->time != 0) };
        place_marks(work);
    } else if (commit != 0 && (work->end.position.commit == 0 || commit < work->end.position.commit)) {
        return diag_error(backend->diag, ERR_UNSUPPORTED,
                          "INSERT INTO STREAM must give its rows in the order of their commits, and before "
                          "any row that is published.");
    }
    TRY(log_add_to_batch(backend, work->commit->batch, work->rows->table, work->kind, entry, has_new_syskey));
    log_pass(&work->end, entry);
    place_marks(work);
    return STATUS_OK;
}

static int add_restored(struct log_builder *work, const struct write_entry *restored)
{
    struct log_key key;
    struct log_position position = { get_u64(restored->value.data), restored->order };
    struct tree_entry stored = { log_key(&key, log_id(work->rows->table, work->kind), position),
                                 slice_from(restored->value, sizeof position.commit) };
    struct log_entry entry;
    if (!log_read_entry(&stored, &entry))
        return backend_damaged(work->committer->backend);
    TRY(log_complete_old_row(&entry, &work->scratch));
    return add_entry(work, &entry, false);
}

static int copy_old_row(struct log_builder *work, struct slice key)
{
    struct record old;
    int status = latest_get_committed(work->committer->stage, work->rows->table, key, &old);
    TRY(status == STATUS_END ? backend_damaged(work->committer->backend) : status);
    return buffer_set(&work->scratch, old.row);
}

/* Rollback images are committed under the latch. */
static int read_old_row(struct log_builder *work, struct slice key)
{
    if (!work->commit->is_own)
        return copy_old_row(work, key);
    TRY(backend_latch_uncancelled(work->committer->backend));
    int status = copy_old_row(work, key);
    backend_unlatch(work->committer->backend);
    return status;
}

/* LOG_UNKNOWN if the log is to have no entry for it. */
static enum log_action action_of(const struct log_builder *work, const struct write_entry *row)
{
    if ((row->flags & WRITE_IS_QUIET) || row->order < work->first_order)
        return LOG_UNKNOWN;
    if (row->flags & WRITE_DELETES)
        return (row->flags & WRITE_REPLACES) && work->kind == LOG_CHANGES ? LOG_DELETE : LOG_UNKNOWN;
    return row->flags & WRITE_REPLACES ? LOG_UPDATE : LOG_INSERT;
}

static int add_row(void *context, const struct write_entry *row)
{
    struct log_builder *work = context;
    if (row->flags & WRITE_IS_RESTORED)
        return add_restored(work, row);
    struct log_entry entry = { .position.order = row->order, .action = action_of(work, row) };
    if (entry.action == LOG_UNKNOWN)
        return STATUS_OK;
    if (entry.action != LOG_INSERT && work->kind == LOG_CHANGES) {
        TRY(read_old_row(work, row->key));
        entry.old_row = buffer_slice(&work->scratch);
    }
    if (entry.action == LOG_DELETE)
        entry.record = (struct record){ .key = row->key, .row = entry.old_row };
    else if (!record_of(row->key, row->value, 0, &entry.record))
        return backend_damaged(work->committer->backend);
    return add_entry(work, &entry, write_tree_new_syskey(work->rows, row->key) != 0);
}

/* ---- Putting them in order, as a sorted run needs them ---- */

static int sort_row(void *context, const struct write_entry *entry)
{
    struct log_builder *work = context;
    if ((entry->flags & WRITE_IS_RESTORED) == 0 && action_of(work, entry) == LOG_UNKNOWN)
        return STATUS_OK;
    work->scratch.length = 0;
    TRY(buffer_append_u64(&work->scratch, entry->order));
    TRY(buffer_append_slice(&work->scratch, entry->key));
    struct write_entry row = *entry;
    row.key = buffer_slice(&work->scratch);
    row.step = 1;
    return write_set_put(work->sorter, work->sorter->trees, &row);
}

static int add_sorted_row(void *context, const struct write_entry *entry)
{
    struct write_entry row = *entry;
    row.key = slice_from(row.key, sizeof row.order);
    return add_row(context, &row);
}

static int add_rows(struct log_builder *work, bool is_in_order)
{
    struct backend *backend = work->committer->backend;
    struct write_set *writes = work->commit->writes;
    const struct write_tree *restored =
        write_set_tree(writes, write_tree_of_log(work->rows->table, work->kind));
    if (restored == NULL && (is_in_order || !work->commit->batch->is_sorted))
        return write_set_each(writes, work->rows, add_row, work);
    TRY_ALLOC(work->sorter = write_set_create(backend->diag, backend->budget));
    TRY_ALLOC(write_set_add_tree(work->sorter, TREE_CHANGES));
    TRY(write_set_each(writes, work->rows, sort_row, work));
    TRY(write_set_each(writes, restored, sort_row, work));
    return write_set_each(work->sorter, work->sorter->trees, add_sorted_row, work);
}

/* ---- One log ---- */

/* Nobody else can be following a table that the transaction has created. */
static bool is_new(const struct committer *committer, uint64_t table)
{
    return committer->stage->first_new_id != 0 && table >= committer->stage->first_new_id;
}
static int build_log(struct log_builder *work, bool is_in_order)
{
    struct write_set *writes = work->commit->writes;

    TRY(write_set_each(writes, write_set_tree(writes, TREE_SYSTEM), note_subscription, work));
    if (!work->is_needed)
        return STATUS_OK;
    if (!is_new(work->committer, work->rows->table) || work->first_order == UINT64_MAX)
        work->first_order = 0;
    TRY(add_rows(work, is_in_order));
    const struct restored *each;
    for (size_t i = 0; (each = restored_at(work, i)) != NULL; i++)
        TRY(subscription_stage_change(work->committer->stage, each->id, &each->change, 0));
    return STATUS_OK;
}

int commit_build_logs(struct committer *committer, struct commit *commit, struct write_tree *rows,
                      bool is_in_order)
{
    struct table_state *table = NULL;
    if (commit->is_own)
        table = use_table(committer->backend->shared, held_table_find(committer->locker, rows->table)->use);
    else
        TRY(shared_table(&committer->backend->store, rows->table, &table));
    bool may_be_followed_elsewhere = committer->backend->store.is_replica && rows->table != CATALOG_TABLE &&
                                     !is_new(committer, rows->table);
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
        rows->is_logged[kind] = table->is_followed[kind] || may_be_followed_elsewhere;
        rows->logged[kind] = (struct log_size){ 0 };
        if (!rows->is_logged[kind] && write_set_tree(commit->writes, TREE_SYSTEM) == NULL)
            continue;
        struct log_builder work = {
            committer, commit, rows, kind, .is_needed = rows->is_logged[kind], .first_order = UINT64_MAX
        };
        int status = build_log(&work, is_in_order);
        write_set_release(work.sorter);
        buffer_free(&work.restored);
        buffer_free(&work.scratch);
        TRY(status);
        rows->is_logged[kind] = work.is_needed;
        rows->logged[kind] = work.end.passed;
    }
    return STATUS_OK;
}
