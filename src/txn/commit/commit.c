/* Committing: under one hold of the latch, a batch that has been built (build_batch.c) takes a commit
 * number and its SYSKEYs, and is written to the log. Then consumers and subscribers are woken.
 *
 * What the shared state must say if the commit stands is said before the write, because the process can
 * die between the two, and saying it of a commit that fails does no harm. Waking comes after, and repair.c
 * makes up for it. */
#include "txn/commit/commit.h"

#include "base/clock.h"
#include "storage/os/crash_point.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/commit_times.h"
#include "txn/changelog/subscription_store.h"
#include "txn/commit/replay.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

static struct write_tree *first_tree(const struct commit *commit)
{
    return commit->writes == NULL ? NULL : commit->writes->trees;
}

/* The totals are stored with the commit if the log has a subscription, and else raised only once it stands.
 */
static void count_logged(struct table_state *table, const struct write_tree *tree, enum log_kind kind)
{
    table->logged[kind].rows += tree->logged[kind].rows;
    table->logged[kind].bytes += tree->logged[kind].bytes;
}

bool commit_has_all_logs(struct committer *committer, const struct commit *commit)
{
    for (const struct write_tree *tree = first_tree(commit); tree != NULL; tree = tree->next) {
        struct table_state *table;
        if (tree->changed == 0 || shared_table(&committer->backend->store, tree->table, &table) != STATUS_OK)
            continue;
        for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
            if (table->is_followed[kind] && !tree->is_logged[kind])
                return false;
        }
    }
    return true;
}

/* Pushes on the change ring the rows that the tree's entries publish, and the vacancies that they leave. */
static void push_changes(struct shared_state *shared, const struct commit *commit, struct write_tree *tree,
                         struct table_state *table)
{
    if (tree->vacated > 0 && !ring_wants_vacancies(shared, table, tree->tree))
        tree->vacated = 0;
    if (tree->published + tree->vacated == 0)
        return;
    if (batch_is_large(commit->batch)) {
        ring_invalidate(table);
        return;
    }
    struct slice entries = batch_entries(commit->batch);
    struct relocation relocation = { .commit = commit->number, .syskey_shift = commit->syskey_shift };
    char room[LONGEST_KEY];
    for (struct batch_entry entry = { 0 }; entry_decode(&entries, &entry);) {
        bool deletes = entry.flags & ENTRY_DELETES;
        if (entry.tree == tree->tree && (deletes ? tree->vacated : tree->published) > 0)
            ring_push_vacancy(shared, table, deletes ? tree->tree : 0,
                              entry_final_key(&entry, &relocation, room));
    }
}

static int update_table_before_write(struct committer *committer, struct commit *commit,
                                     struct write_tree *tree)
{
    struct backend *backend = committer->backend;
    struct table_state *table;
    TRY(shared_table(&backend->store, tree->table, &table));
    table->last_commit = commit->number;
    if ((commit->is_own && backend->settings->sync) || backend->store.is_replica)
        backend->shared->last_sync_commit = table->last_sync_commit = commit->number;
    if (tree->table == CATALOG_TABLE)
        backend->shared->schema_commit = commit->number;
    if (tree->tree & WRITE_TREE_OF_MOVES)
        table->last_move_commit = commit->number;
    if (table->uses[USE_CONSUMER] != 0)
        push_changes(backend->shared, commit, tree, table);
    backend->works_for_others |= table->uses[USE_PIN] != 0;
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
        if (tree->logged[kind].rows == 0)
            continue;
        backend->works_for_others = true;
        if (!log_has_subscription(backend->shared, table, kind))
            continue;
        commit->concerns_subscriptions = true;
        count_logged(table, tree, kind);
        TRY(log_store_size(backend->shared, commit->batch, table, kind));
        TRY(subscription_check_limits(backend, commit->batch, table));
    }
    return STATUS_OK;
}

static int finish_batch(struct committer *committer, struct commit *commit)
{
    bool changes_subscriptions = write_set_tree(commit->writes, TREE_SYSTEM) != NULL;
    commit->concerns_subscriptions = changes_subscriptions;
    if (changes_subscriptions)
        TRY(subscription_begin_commit(committer->backend, commit->batch, commit->writes));
    for (struct write_tree *tree = first_tree(commit); tree != NULL; tree = tree->next) {
        if (tree->tree != TREE_SYSTEM)
            TRY(update_table_before_write(committer, commit, tree));
    }
    return changes_subscriptions
               ? subscription_finish_commit(committer->backend, commit->batch, commit->writes)
               : STATUS_OK;
}

static void update_table_after_write(struct committer *committer, const struct commit *commit,
                                     const struct write_tree *tree)
{
    struct backend *backend = committer->backend;
    struct table_state *table;
    if (tree->table == 0 || shared_table(&backend->store, tree->table, &table) != STATUS_OK)
        return;
    ring_wake_consumers(&backend->store, table, tree->vacated + tree->published);
    for (enum log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
        if (tree->logged[kind].rows == 0)
            continue;
        if (!log_has_subscription(backend->shared, table, kind))
            count_logged(table, tree, kind);
        log_announce(backend, table, kind);
    }
    if (tree->tree != tree->table)
        return;
    table->rows += tree->added_rows;
    if (commit->is_own) {
        held_table_find(committer->locker, tree->table)->changed_rows = tree->replaced;
        table->counts.published += (int64_t)tree->published;
    }
    table_wake_watchers(backend, table);
}

int commit_number(struct committer *committer, struct commit *commit)
{
    struct store *store = &committer->backend->store;
    struct stage *stage = committer->stage;
    struct write_batch *batch = commit->batch;
    uint64_t syskeys = commit->is_own ? stage->syskeys_used - stage->earlier_syskeys : 0;
    uint64_t first_syskey;
    batch->will_sync = commit->is_own && committer->backend->settings->sync;
    batch->is_rollback = !commit->is_own;

    TRY(counter_take(store, COUNTER_SYSKEY, syskeys, &first_syskey));
    batch->syskey_shift = commit->syskey_shift =
        (uint64_t)PROVISIONAL_SYSKEY + stage->earlier_syskeys - first_syskey;
    TRY(counter_take(store, COUNTER_COMMIT, 1, &batch->commit));
    commit->number = batch->commit;
    batch->time = clock_utc();
    crash_point("commit.numbered");
    return STATUS_OK;
}

int commit_write(struct committer *committer, struct commit *commit)
{
    struct stage *stage = committer->stage;
    struct shared_state *shared = committer->backend->shared;
    int64_t second = commit->batch->time / SECOND;
    int status = finish_batch(committer, commit);
    if (status == STATUS_OK && committer->backend->store.is_replica)
        status = replay_add_summary(committer->backend, commit);
    if (status == STATUS_OK && second != shared->sampled_second)
        status = commit_times_sample(committer->backend, commit->batch);
    if (status == STATUS_OK)
        status = store_write(commit->batch, &commit->number);
    crash_point("commit.logged");
    if (status != STATUS_OK && commit->concerns_subscriptions)
        store_area_is_suspect(&committer->backend->store);
    TRY(status);
    shared->sampled_second = second;
    if (commit->is_own)
        stage->last_syskey =
            commit->last_syskey == 0 ? 0 : (int64_t)(commit->last_syskey - commit->syskey_shift);
    if (commit->is_own && stage->syskeys_used > stage->earlier_syskeys && commit->writes != NULL)
        commit->writes->syskey_shift = commit->syskey_shift;
    for (const struct write_tree *tree = first_tree(commit); tree != NULL; tree = tree->next)
        update_table_after_write(committer, commit, tree);
    return STATUS_OK;
}

int commit_note_drop(struct backend *backend, uint64_t commit, uint64_t table_id, uint64_t tree)
{
    struct table_state *table;
    bool has_file = tree_has_file(&backend->store, tree);
    TRY(shared_table(&backend->store, table_id, &table));
    table->last_commit = commit;
    for (struct table_use *use = use_first(backend->shared, table, USE_PIN); use != NULL;
         use = use_next(backend->shared, use))
        use->pin.keeps_trees |= has_file;
    if (has_file)
        store_request_checkpoint(&backend->store);
    backend->works_for_others = true;
    return STATUS_OK;
}
