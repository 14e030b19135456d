/* Turning a write set into the batch of its commit: the rows and index entries with their commit number
 * and final SYSKEYs, the versions that snapshots still need, and the entries of the change log. */
#include "base/buffer.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/subscription_store.h"
#include "txn/commit/commit.h"
#include "txn/mvcc/key_moves.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/write_set.h"

struct builder {
    struct committer *committer;
    struct commit *commit;
    struct write_tree *tree;
    struct table_state *table;
    bool keeps_log;
    bool tells_vacancies;
    struct buffer *key; /* of the entry in hand, with its final SYSKEY */
    struct buffer *old_value;
    bool is_new_key;
};

static int take_key(struct builder *work, struct slice key)
{
    TRY(buffer_set(work->key, key));
    work->is_new_key = work->tree->ends_in_syskey && syskey_settle(work->key, work->commit->syskey_shift);
    return STATUS_OK;
}

/* Each pin that sees the entry about to be replaced gets a copy. Pins of one commit share theirs. */
static int save_versions(struct builder *work)
{
    struct committer *committer = work->committer;
    struct slice value;
    uint64_t born;
    TRY(tree_get(&committer->backend->store, work->tree->tree, buffer_slice(work->key), &value));
    TRY(buffer_set(work->old_value, value));
    if (!stored_split(&value, &born))
        return backend_damaged(committer->backend);
    uint64_t saved_for = 0;
    for (struct table_use *use = use_first(committer->backend->shared, work->table, USE_PIN); use != NULL;
         use = use_next(committer->backend->shared, use)) {
        if (use->slot == NO_SLOT || use->pin.commit < born)
            continue;
        use->pin.has_versions = true;
        committer->backend->works_for_others = true;
        if (use->pin.commit == saved_for)
            continue;
        saved_for = use->pin.commit;
        TRY(version_key(&committer->backend->key, work->table->id, saved_for, work->tree->tree,
                        buffer_slice(work->key)));
        TRY(batch_put(&committer->backend->batch, TREE_VERSIONS, buffer_slice(&committer->backend->key),
                      buffer_slice(work->old_value)));
    }
    return STATUS_OK;
}

static int append_to_log(struct builder *work, struct slice key, const struct write_entry *entry)
{
    struct record record;
    if (!work->keeps_log)
        return STATUS_OK;
    if (!record_of(key, entry->value, 0, &record))
        return backend_damaged(work->committer->backend);
    return log_append(work->committer->backend, work->table,
                      (struct log_position){ work->commit->number, entry->order }, &record);
}

static int publish(struct builder *work, const struct write_entry *entry)
{
    struct committer *committer = work->committer;
    work->tree->published++;
    if (work->table->uses[USE_CONSUMER] != 0)
        ring_push(committer->backend->shared, work->table, buffer_slice(work->key));
    return append_to_log(work, buffer_slice(work->key), entry);
}

static int add_entry(struct builder *work, const struct write_entry *entry)
{
    struct committer *committer = work->committer;
    bool is_row = work->tree->tree == work->tree->table;
    bool deletes = (entry->flags & WRITE_DELETES) != 0;
    if (work->tree->tree & WRITE_TREE_OF_LOG)
        return append_to_log(work, slice_from(entry->key, sizeof entry->order), entry);
    if (work->tree->tree & WRITE_TREE_OF_MOVES)
        return moves_save(committer->stage, work->table, work->commit->number, entry);
    store_note_progress(&committer->backend->store);
    TRY(take_key(work, entry->key));
    bool may_be_stored = !work->is_new_key && (!is_row || (entry->flags & WRITE_REPLACES) != 0);
    if (may_be_stored && work->table->uses[USE_PIN] != 0)
        TRY(end_is_ok(save_versions(work)));
    work->tree->replaced += may_be_stored;
    work->tree->added_rows += (int)!deletes - (int)may_be_stored;
    if (deletes && may_be_stored && work->tells_vacancies) {
        work->tree->vacated++;
        ring_push_vacancy(committer->backend->shared, work->table, work->tree->tree, buffer_slice(work->key));
    }
    if (deletes)
        return may_be_stored
                   ? batch_delete(&committer->backend->batch, work->tree->tree, buffer_slice(work->key))
                   : STATUS_OK;

    uint64_t syskey = work->is_new_key ? get_u64(work->key->data + work->key->length - SYSKEY_SIZE) : 0;
    if (syskey > work->commit->last_syskey)
        work->commit->last_syskey = syskey;
    committer->backend->value.length = 0;
    TRY(buffer_append_varint(&committer->backend->value, work->commit->number));
    TRY(buffer_append_slice(&committer->backend->value, entry->value));
    TRY(batch_put(&committer->backend->batch, work->tree->tree, buffer_slice(work->key),
                  buffer_slice(&committer->backend->value)));
    return is_row && (entry->flags & WRITE_IS_QUIET) == 0 ? publish(work, entry) : STATUS_OK;
}

static int add_tree(struct builder *work)
{
    struct committer *committer = work->committer;
    TRY(shared_table(&committer->backend->store, work->tree->table, &work->table));
    work->table->last_commit = work->commit->number;
    if (work->commit->is_own && committer->backend->settings->sync) {
        work->table->last_sync_commit = work->commit->number;
        committer->backend->shared->last_sync_commit = work->commit->number;
    }
    if (work->tree->table == CATALOG_TABLE)
        committer->backend->shared->schema_commit = work->commit->number;
    work->keeps_log = log_is_followed(committer->backend->shared, work->table);
    work->commit->concerns_subscriptions |= work->table->uses[USE_SUBSCRIPTION] != 0;
    work->tells_vacancies = ring_wants_vacancies(committer->backend->shared, work->table, work->tree->tree);
    work->tree->added_rows = 0;

    struct write_set *writes = work->commit->writes;
    struct write_entry entry = { 0 };
    for (enum write_search search = FIND_AT_OR_AFTER;; search = FIND_AFTER) {
        TRY(write_set_find(writes, work->tree, search, entry.key, ALL_STEPS, &entry));
        TRY(add_entry(work, &entry));
    }
}

static int add_trees(struct builder *work)
{
    for (work->tree = work->commit->writes->trees; work->tree != NULL; work->tree = work->tree->next) {
        if (work->tree->tree == TREE_SYSTEM)
            continue;
        TRY(end_is_ok(add_tree(work)));
        TRY(subscription_check_limits(work->committer->backend, work->table));
    }
    return STATUS_OK;
}

static int add_all(struct builder *work)
{
    struct commit *commit = work->commit;
    bool changes_subscriptions = write_set_tree(commit->writes, TREE_SYSTEM) != NULL;
    work->commit->concerns_subscriptions = changes_subscriptions;
    if (!commit->is_own)
        work->committer->backend->batch.may_use_margin = true;
    if (changes_subscriptions)
        TRY(subscription_begin_commit(work->committer->backend, commit->writes, commit->number));
    if (commit->writes != NULL)
        TRY(add_trees(work));
    if (changes_subscriptions)
        TRY(subscription_finish_commit(work->committer->backend, commit->writes));
    return STATUS_OK;
}

int commit_build(struct committer *committer, struct commit *commit)
{
    struct builder work = { .committer = committer,
                            .commit = commit,
                            .key = &committer->applied_key,
                            .old_value = &committer->applied_value };
    return add_all(&work);
}
