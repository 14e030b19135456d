/* A snapshot is a pin on each of its tables, all taken in one visit. */
#include "txn/snapshot.h"

#include <stdlib.h>

#include "storage/counter.h"
#include "txn/pinned.h"
#include "txn/schema.h"
#include "txn/subscription_state.h"

int snapshot_create(struct txn *txn, const uint64_t *tables, int table_count, struct snapshot **snapshot)
{
    struct snapshot *created = calloc(1, sizeof *created + (size_t)table_count * sizeof created->pins[0]);
    TRY_ALLOC(created);
    created->txn = txn;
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
    struct txn *txn = snapshot->txn;
    struct table_state *table;
    TRY(board_table(&txn->link, pin->table, &table));
    const struct pin *frozen = snapshot->follows_present ? NULL : snapshot_find_pin(txn->frozen, pin->table);
    uint64_t commit = frozen != NULL ? frozen->commit : table->last_commit;
    if (frozen == NULL && table->last_sync_commit > snapshot->sync_commit)
        snapshot->sync_commit = table->last_sync_commit;
    if (pin->commit == commit && pin->claim != NULL)
        return STATUS_OK;
    snapshot->epoch += pin->commit != commit;
    if (pin->claim != NULL)
        claim_release(txn, pin->claim);
    pin->claim = NULL;
    TRY(board_claim(&txn->link, table, CLAIM_PIN, &pin->claim));
    pin->commit = commit;
    pin->claim->pin.commit = commit;
    if (frozen != NULL)
        pin->claim->pin = frozen->claim->pin;
    return STATUS_OK;
}

/* Clearing up after a dead writer can commit, so it comes before the first pin. */
int snapshot_pin(struct snapshot *snapshot)
{
    struct txn *txn = snapshot->txn;
    if (snapshot->follows_present && txn->frozen != NULL &&
        txn->frozen->schema_version != txn->board->schema_commit)
        return diag_error(
            txn->diag, ERR_TABLE_LOST,
            "The catalog has changed since this READ ONLY transaction began, so it cannot read a stream.");
    for (int i = 0; i < snapshot->pin_count; i++) {
        struct table_state *table;
        TRY(board_table(&txn->link, snapshot->pins[i].table, &table));
        TRY(peers_check_table(txn, table));
    }
    snapshot->last_commit = counter_last(&txn->link, COUNTER_COMMIT);
    snapshot->sync_commit = 0;
    for (struct pin *pin = snapshot->pins; pin < snapshot->pins + snapshot->pin_count; pin++)
        TRY(move_pin(snapshot, pin));
    if (snapshot->keeps_backlogs)
        TRY(subscription_keep_backlogs(snapshot, snapshot->follows_present ? NULL : txn->frozen));
    snapshot->schema_version = txn_schema_version(txn);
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
    struct txn *txn = snapshot->txn;
    struct write_set *writes = NULL;
    for (struct pin *pin = snapshot->pins; pin < snapshot->pins + snapshot->pin_count; pin++) {
        uint64_t step = last_own_step(txn->stage.writes, pin->table);
        uint64_t own_work = step == 0 ? 0 : step * 2 + (step < txn->step);
        snapshot->epoch +=
            own_work != pin->own_work || (step != 0 && snapshot->undo_count != txn->undo_count);
        pin->own_work = own_work;
        if (step != 0)
            writes = txn->stage.writes;
    }
    if (writes != NULL)
        writes->references++;
    write_set_release(snapshot->writes);
    snapshot->writes = writes;
    snapshot->step = txn->step;
    snapshot->undo_count = txn->undo_count;
}

int snapshot_take(struct snapshot *snapshot)
{
    struct txn *txn = snapshot->txn;
    if (snapshot->pin_count == 0) {
        snapshot->schema_version = txn_schema_version(txn);
        return STATUS_OK;
    }
    TRY(txn_enter(txn));
    int status = snapshot_pin(snapshot);
    txn_leave(txn);
    TRY(status);
    see_own_work(snapshot);
    return txn_await_durable(txn, snapshot->sync_commit);
}

int snapshot_freeze_transaction(struct txn *txn, const uint64_t *tables, int table_count,
                                uint64_t schema_version)
{
    struct snapshot *snapshot;
    TRY(snapshot_create(txn, tables, table_count, &snapshot));
    snapshot_keep_backlogs(snapshot);
    int status = snapshot_take(snapshot);
    if (status == STATUS_OK && snapshot->schema_version != schema_version)
        status = STATUS_AGAIN;
    if (status == STATUS_OK)
        txn->frozen = snapshot;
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
    struct txn *txn = snapshot->txn;
    subscription_drop_backlogs(snapshot);
    write_set_release(snapshot->writes);
    snapshot->writes = NULL;
    bool is_pinned = false;
    for (int i = 0; i < snapshot->pin_count; i++)
        is_pinned |= snapshot->pins[i].claim != NULL;
    if (!is_pinned)
        return;

    bool is_inside = !txn_is_inherited(txn) && txn_enter_to_release(txn);
    bool kept_something = false;
    for (struct pin *pin = snapshot->pins; pin < snapshot->pins + snapshot->pin_count; pin++) {
        kept_something |=
            is_inside && pin->claim != NULL && (pin->claim->pin.has_versions || pin->claim->pin.keeps_trees);
        txn_drop_claim(txn, pin->claim);
        pin->claim = NULL;
    }
    if (is_inside)
        txn_leave(txn);
    if (kept_something)
        litter_collect(txn, true);
}

const struct pin *snapshot_find_pin(const struct snapshot *snapshot, uint64_t table)
{
    for (int i = 0; snapshot != NULL && i < snapshot->pin_count; i++) {
        if (snapshot->pins[i].table == table && snapshot->pins[i].claim != NULL)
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
