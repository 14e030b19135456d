/* Committing: under one hold of the latch, a write set takes a commit number and its SYSKEYs, becomes a
 * batch (build_batch.c), and is written to the log. Then consumers and subscribers are woken.
 *
 * What the shared state must say if the commit stands is said before the write, because the process can
 * die between the two, and saying it of a commit that fails does no harm. Waking comes after, and repair.c
 * makes up for it. */
#include "txn/commit/commit.h"

#include "base/buffer.h"
#include "storage/counter.h"
#include "storage/crash_point.h"
#include "storage/store.h"
#include "txn/changelog/change_log.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    SMALL_COMMIT_ROWS = 4
};

/* Takes back what the shared state was told by a commit that has failed. Its number is not in the log, so a
 * reader that waited for that to be synced would wait for ever. */
static void retract(struct committer *committer, const struct commit *commit, uint64_t last_sync_commit)
{
    committer->backend->shared->last_sync_commit = last_sync_commit;
    struct store *store = &committer->backend->store;
    const struct write_set *writes = commit->writes;
    for (const struct write_tree *tree = writes == NULL ? NULL : writes->trees; tree != NULL;
         tree = tree->next) {
        struct table_state *table;
        if (tree->table == 0 || shared_table(store, tree->table, &table) != STATUS_OK)
            continue;
        log_retract(table, commit->number);
        if (table->last_sync_commit == commit->number)
            table->last_sync_commit = last_sync_commit;
    }
    if (commit->concerns_subscriptions)
        store_area_is_suspect(store);
}

static void announce(struct committer *committer, const struct commit *commit, const struct write_tree *tree)
{
    struct table_state *table;
    if (tree->table == 0 || shared_table(&committer->backend->store, tree->table, &table) != STATUS_OK)
        return;
    ring_wake_consumers(&committer->backend->store, table, tree->vacated);
    if ((tree->tree & ~WRITE_TREE_OF_LOG) == tree->table && table->last_logged_commit == commit->number)
        log_announce(committer->backend, table);
    if (tree->tree != tree->table)
        return;
    table->rows += tree->added_rows;
    if (commit->is_own) {
        held_table_find(committer->locker, tree->table)->changed_rows = tree->replaced;
        table->counts.published += (int64_t)tree->published;
    }
    ring_wake_consumers(&committer->backend->store, table, tree->published);
    for (const struct table_use *use = use_first(committer->backend->shared, table, USE_WATCHER); use != NULL;
         use = use_next(committer->backend->shared, use))
        store_wake(&committer->backend->store, use->slot);
}

/* Waking takes longer than a small commit does, so the consumer that is next in turn is started first. */
static void rouse_consumers(struct committer *committer, const struct write_set *writes)
{
    for (const struct write_tree *tree = writes->trees; tree != NULL; tree = tree->next) {
        struct table_state *table;
        if (tree->tree != tree->table || tree->added_rows == 0 ||
            shared_table(&committer->backend->store, tree->table, &table) != STATUS_OK)
            continue;
        const struct table_use *next = ring_next_waiter(committer->backend->shared, table);
        if (next != NULL)
            store_wake_early(&committer->backend->store, next->slot);
    }
}

int commit_write(struct committer *committer, struct commit *commit)
{
    struct store *store = &committer->backend->store;
    uint64_t syskeys =
        commit->is_own ? committer->stage->syskeys_used - committer->stage->earlier_syskeys : 0;
    uint64_t first_syskey;
    if (committer->backend->settings->sync)
        TRY(store_check_location(store));
    if (!committer->backend->settings->sync && commit->writes != NULL &&
        commit->writes->last_order <= SMALL_COMMIT_ROWS)
        rouse_consumers(committer, commit->writes);
    TRY(counter_take(store, COUNTER_SYSKEY, syskeys, &first_syskey));
    commit->syskey_shift = (uint64_t)PROVISIONAL_SYSKEY + committer->stage->earlier_syskeys - first_syskey;
    TRY(counter_take(store, COUNTER_COMMIT, 1, &commit->number));
    crash_point("commit.numbered");
    uint64_t last_sync_commit = committer->backend->shared->last_sync_commit;
    int status = backend_write(committer->backend, commit_build(committer, commit));
    crash_point("commit.logged");
    if (status != STATUS_OK)
        retract(committer, commit, last_sync_commit);
    TRY(status);

    if (commit->is_own)
        committer->stage->last_syskey = (int64_t)commit->last_syskey;
    if (syskeys > 0 && commit->writes != NULL)
        commit->writes->syskey_shift = commit->syskey_shift;
    for (const struct write_tree *tree = commit->writes == NULL ? NULL : commit->writes->trees; tree != NULL;
         tree = tree->next)
        announce(committer, commit, tree);
    return STATUS_OK;
}

void committer_free(struct committer *committer)
{
    buffer_free(&committer->applied_key);
    buffer_free(&committer->applied_value);
}
