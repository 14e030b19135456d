/* Taking and releasing snapshots. A snapshot is a pin on each of its tables, all taken under one hold of
 * the latch. A pin makes later merges save the row versions that it can see. */
#include "txn/mvcc/snapshot.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "storage/store.h"
#include "txn/mvcc/backlog.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

/* Set in a schema version that is the transaction's own work, so that it equals no commit number. */
#define OWN_VERSION (UINT64_C(1) << 63)

int snapshot_create(struct mvcc *mvcc, const uint64_t *tables, int table_count, struct snapshot **snapshot)
{
    struct snapshot *created = calloc(1, sizeof *created + (size_t)table_count * sizeof created->pins[0]);
    TRY_ALLOC(created);
    created->mvcc = mvcc;
    for (int i = 0; i < table_count; i++) {
        int known = 0;
        while (known < created->pin_count && created->pins[known].table != tables[i])
            known++;
        if (known == created->pin_count)
            created->pins[created->pin_count++].table = tables[i];
    }
    *snapshot = created;
    return STATUS_OK;
}

void snapshot_free(struct snapshot *snapshot)
{
    if (snapshot == NULL)
        return;
    snapshot_release(snapshot);
    buffer_free(&snapshot->backlogs);
    free(snapshot);
}

static int move_pin(struct snapshot *snapshot, struct pin *pin)
{
    struct mvcc *mvcc = snapshot->mvcc;
    struct table_state *table;
    TRY(shared_table(&mvcc->backend->store, pin->table, &table));
    const struct pin *frozen = snapshot->follows_present ? NULL : snapshot_find_pin(mvcc->frozen, pin->table);
    uint64_t commit = frozen != NULL ? frozen->commit : table->last_commit;
    if (frozen == NULL && table->last_sync_commit > snapshot->sync_commit)
        snapshot->sync_commit = table->last_sync_commit;
    if (pin->commit == commit && pin->use != NULL)
        return STATUS_OK;
    snapshot->epoch += pin->commit != commit;
    if (pin->use != NULL)
        use_release(mvcc->backend, pin->use);
    pin->use = NULL;
    TRY(use_add(&mvcc->backend->store, table, USE_PIN, &pin->use));
    pin->commit = commit;
    pin->use->pin.commit = commit;
    if (frozen != NULL)
        pin->use->pin = frozen->use->pin;
    return STATUS_OK;
}

/* Clearing up after a dead writer can commit, so it comes before the first pin. */
int snapshot_pin(struct snapshot *snapshot)
{
    struct mvcc *mvcc = snapshot->mvcc;
    if (snapshot->follows_present && mvcc->frozen != NULL &&
        mvcc->frozen->schema_version != mvcc->backend->shared->schema_commit)
        return diag_error(
            mvcc->backend->diag, ERR_TABLE_LOST,
            "The catalog has changed since this READ ONLY transaction began, so it cannot read a stream.");
    for (int i = 0; i < snapshot->pin_count; i++) {
        struct table_state *table;
        TRY(shared_table(&mvcc->backend->store, snapshot->pins[i].table, &table));
        TRY(reap_table_holders(mvcc->backend, table));
    }
    snapshot->last_commit = counter_last(&mvcc->backend->store, COUNTER_COMMIT);
    snapshot->sync_commit = 0;
    for (struct pin *pin = snapshot->pins; pin < snapshot->pins + snapshot->pin_count; pin++)
        TRY(move_pin(snapshot, pin));
    if (snapshot->keeps_backlogs)
        TRY(subscription_keep_backlogs(snapshot, snapshot->follows_present ? NULL : mvcc->frozen));
    snapshot->schema_version = mvcc_schema_version(mvcc);
    return STATUS_OK;
}

/* The last step that wrote to the table or to one of its indexes, or 0. */
static uint64_t last_own_step(const struct write_set *writes, uint64_t table)
{
    uint64_t step = 0;
    for (const struct write_tree *tree = writes == NULL ? NULL : writes->trees; tree != NULL;
         tree = tree->next) {
        if (tree->table == table && tree->last_step > step)
            step = tree->last_step;
    }
    return step;
}

static void see_own_work(struct snapshot *snapshot)
{
    struct mvcc *mvcc = snapshot->mvcc;
    struct write_set *writes = NULL;
    for (struct pin *pin = snapshot->pins; pin < snapshot->pins + snapshot->pin_count; pin++) {
        uint64_t step = last_own_step(mvcc->stage->writes, pin->table);
        uint64_t own_work = step == 0 ? 0 : step * 2 + (step < mvcc->backend->step);
        snapshot->epoch +=
            own_work != pin->own_work || (step != 0 && snapshot->undo_count != mvcc->backend->undo_count);
        pin->own_work = own_work;
        if (step != 0)
            writes = mvcc->stage->writes;
    }
    if (writes != NULL)
        writes->references++;
    write_set_release(snapshot->writes);
    snapshot->writes = writes;
    snapshot->step = mvcc->backend->step;
    snapshot->undo_count = mvcc->backend->undo_count;
}

int snapshot_take(struct snapshot *snapshot)
{
    struct mvcc *mvcc = snapshot->mvcc;
    if (snapshot->pin_count == 0) {
        snapshot->schema_version = mvcc_schema_version(mvcc);
        return STATUS_OK;
    }
    TRY(backend_latch(mvcc->backend));
    int status = snapshot_pin(snapshot);
    backend_unlatch(mvcc->backend);
    TRY(status);
    see_own_work(snapshot);
    return backend_await_durable(mvcc->backend, snapshot->sync_commit);
}

int snapshot_freeze_transaction(struct mvcc *mvcc, const uint64_t *tables, int table_count,
                                uint64_t schema_version)
{
    struct snapshot *snapshot;
    TRY(snapshot_create(mvcc, tables, table_count, &snapshot));
    snapshot_keep_backlogs(snapshot);
    int status = snapshot_take(snapshot);
    if (status == STATUS_OK && snapshot->schema_version != schema_version)
        status = STATUS_AGAIN;
    if (status == STATUS_OK)
        mvcc->frozen = snapshot;
    else
        snapshot_free(snapshot);
    return status;
}

void snapshot_follow_present(struct snapshot *snapshot)
{
    snapshot->follows_present = true;
}

void snapshot_keep_backlogs(struct snapshot *snapshot)
{
    snapshot->keeps_backlogs = true;
}

void snapshot_release(struct snapshot *snapshot)
{
    struct mvcc *mvcc = snapshot->mvcc;
    subscription_drop_backlogs(snapshot);
    write_set_release(snapshot->writes);
    snapshot->writes = NULL;
    bool is_pinned = false;
    for (int i = 0; i < snapshot->pin_count; i++)
        is_pinned |= snapshot->pins[i].use != NULL;
    if (!is_pinned)
        return;

    bool is_inside = !store_is_inherited(&mvcc->backend->store) && backend_latch_to_release(mvcc->backend);
    for (struct pin *pin = snapshot->pins; pin < snapshot->pins + snapshot->pin_count; pin++) {
        use_drop(mvcc->backend, pin->use);
        pin->use = NULL;
    }
    if (is_inside)
        backend_unlatch(mvcc->backend);
    if (mvcc->backend->store.merge_debt != 0)
        store_maintain(&mvcc->backend->store);
}

const struct pin *snapshot_find_pin(const struct snapshot *snapshot, uint64_t table)
{
    for (int i = 0; snapshot != NULL && i < snapshot->pin_count; i++) {
        if (snapshot->pins[i].table == table && snapshot->pins[i].use != NULL)
            return &snapshot->pins[i];
    }
    return NULL;
}

struct read_point snapshot_read_point(const struct snapshot *snapshot)
{
    return (struct read_point){ .snapshot = snapshot, .step = snapshot->step };
}

uint64_t snapshot_epoch(const struct snapshot *snapshot)
{
    return snapshot->epoch;
}

uint64_t snapshot_schema_version(const struct snapshot *snapshot)
{
    return snapshot->schema_version;
}

uint64_t snapshot_last_commit(const struct snapshot *snapshot)
{
    return snapshot->last_commit;
}

uint64_t mvcc_schema_version(const struct mvcc *mvcc)
{
    if (mvcc->frozen != NULL)
        return snapshot_schema_version(mvcc->frozen);
    uint64_t visible =
        mvcc->schema_step < mvcc->backend->step ? mvcc->schema_step : mvcc->earlier_schema_step;
    return visible != 0 ? OWN_VERSION | visible : mvcc->backend->shared->schema_commit;
}

void mvcc_note_schema_write(struct mvcc *mvcc)
{
    if (mvcc->schema_step == mvcc->backend->step)
        return;
    mvcc->earlier_schema_step = mvcc->schema_step;
    mvcc->schema_step = mvcc->backend->step;
}
