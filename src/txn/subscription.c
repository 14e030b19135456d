/* What a transaction does with a subscription before it commits. A subscription's id is locked as a table's
 * would be, by a transaction that moves it or drops it. */
#include "txn/pinned.h"
#include "txn/schema.h"
#include "txn/subscription_state.h"

static int stage_change(struct txn *txn, uint64_t id, const struct subscription_change *change,
                        unsigned flags)
{
    struct system_key key;
    return stage_system_entry(&txn->stage,
                              &(struct write_entry){ .key = system_key(&key, RECORD_SUBSCRIPTION, id),
                                                     .value = slice_of((const char *)change, sizeof *change),
                                                     .step = txn->step,
                                                     .flags = flags });
}

int subscription_own_change(struct txn *txn, uint64_t id, struct subscription_change *change, unsigned *flags)
{
    struct write_set *writes = txn->stage.writes;
    struct system_key key;
    struct write_entry entry;
    TRY(write_set_find(writes, write_set_tree(writes, TREE_SYSTEM), FIND_EQUAL,
                       system_key(&key, RECORD_SUBSCRIPTION, id), ALL_STEPS, &entry));
    memcpy(change, entry.value.data, sizeof *change);
    *flags = entry.flags;
    return STATUS_OK;
}

int subscription_create(struct txn *txn, const struct subscription *subscription, bool is_restored)
{
    struct subscription_change change = { .table = subscription->layout->id,
                                          .limit = txn->settings->subscription_limit,
                                          .is_restored = is_restored };
    if (is_restored && txn->stage.writes != NULL)
        change.mark.position.order = txn->stage.writes->last_order + 1;
    return stage_change(txn, subscription->id, &change, 0);
}

int subscription_move(struct txn *txn, const struct subscription *subscription, struct log_mark mark)
{
    return stage_change(txn, subscription->id,
                        &(struct subscription_change){ .table = subscription->layout->id, .mark = mark },
                        WRITE_REPLACES);
}

void subscription_wake_readers(struct txn *txn, const struct table_state *table, uint64_t id)
{
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_SUBSCRIBER); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        if (claim->subscriber.subscription == id)
            link_wake(&txn->link, claim->slot);
    }
}

int subscription_lock(struct txn *txn, const struct subscription *subscription)
{
    return lock_table_until_end(txn, &(struct layout){ .id = subscription->id, .name = subscription->name },
                                TABLE_SHARE);
}

int subscription_drop(struct txn *txn, const struct subscription *subscription)
{
    TRY(lock_table(txn, &(struct layout){ .id = subscription->id, .name = subscription->name },
                   TABLE_EXCLUSIVE));
    return stage_change(txn, subscription->id,
                        &(struct subscription_change){ .table = subscription->layout->id }, WRITE_DELETES);
}

int subscription_restore_row(struct txn *txn, const struct layout *layout, const struct value *values)
{
    return stage_logged_row(&txn->stage, txn->step, layout, values);
}

int subscription_copy_claim(struct txn *txn, const struct claim *original, struct claim **copy)
{
    TRY(board_claim(&txn->link, claim_table(txn->board, original), CLAIM_BACKLOG, copy));
    (*copy)->subscriber.subscription = original->subscriber.subscription;
    (*copy)->subscriber.mark = original->subscriber.mark;
    (*copy)->subscriber.limit = original->subscriber.limit;
    (*copy)->subscriber.has_overflowed = original->subscriber.has_overflowed;
    return STATUS_OK;
}

static struct past_backlog present_backlog(struct txn *txn, struct claim *subscription)
{
    const struct table_state *table = claim_table(txn->board, subscription);
    struct past_backlog backlog = { subscription, log_backlog(table, subscription), table->last_commit };
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_SUBSCRIBER); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        if (claim->subscriber.subscription == subscription->subscriber.subscription &&
            claim->subscriber.has_turn && link_probe_slot(&txn->link, claim->slot) == SLOT_ALIVE)
            backlog.size.session = link_slot_session(&txn->link, claim->slot);
    }
    return backlog;
}

static const struct past_backlog *backlogs_in(const struct snapshot *snapshot, size_t *count)
{
    *count = snapshot->backlogs.length / sizeof(struct past_backlog);
    return (const struct past_backlog *)snapshot->backlogs.data;
}

static int keep_backlog(struct snapshot *snapshot, struct past_backlog backlog)
{
    TRY(buffer_reserve(&snapshot->backlogs, sizeof backlog));
    TRY(subscription_copy_claim(snapshot->txn, backlog.claim, &backlog.claim));
    snapshot->backlog_progress += backlog.claim->subscriber.mark.passed.rows + backlog.size.has_overflowed;
    return buffer_append(&snapshot->backlogs, &backlog, sizeof backlog);
}

static int keep_present(struct snapshot *snapshot, const struct table_state *table)
{
    struct txn *txn = snapshot->txn;
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_SUBSCRIPTION); claim != NULL;
         claim = claim_next(txn->board, claim))
        TRY(keep_backlog(snapshot, present_backlog(txn, claim)));
    return STATUS_OK;
}

static int keep_frozen(struct snapshot *snapshot, const struct snapshot *frozen,
                       const struct table_state *table)
{
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(frozen, &count);
    for (size_t i = 0; i < count; i++) {
        if (claim_table(snapshot->txn->board, backlogs[i].claim) == table)
            TRY(keep_backlog(snapshot, backlogs[i]));
    }
    return STATUS_OK;
}

static void release_backlogs(struct snapshot *snapshot, void (*release)(struct txn *, struct claim *))
{
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(snapshot, &count);
    for (size_t i = 0; i < count; i++)
        release(snapshot->txn, backlogs[i].claim);
    snapshot->backlogs.length = 0;
}

/* A subscription moves with no commit to its table, so the pins do not notice. Only DDL takes progress back.
 */
int subscription_keep_backlogs(struct snapshot *snapshot, const struct snapshot *frozen)
{
    struct txn *txn = snapshot->txn;
    uint64_t earlier_progress = snapshot->backlog_progress;
    snapshot->backlog_progress = 0;
    release_backlogs(snapshot, claim_release);
    for (int i = 0; i < snapshot->pin_count; i++) {
        const struct table_state *table = claim_table(txn->board, snapshot->pins[i].claim);
        TRY(frozen != NULL ? keep_frozen(snapshot, frozen, table) : keep_present(snapshot, table));
    }
    snapshot->epoch +=
        snapshot->backlog_progress != earlier_progress || snapshot->schema_version != txn_schema_version(txn);
    return STATUS_OK;
}

void subscription_drop_backlogs(struct snapshot *snapshot)
{
    if (snapshot->backlogs.length == 0)
        return;
    release_backlogs(snapshot, txn_drop_claim);
    litter_collect(snapshot->txn, true);
}

const struct past_backlog *subscription_find_backlog(const struct snapshot *snapshot, uint64_t id)
{
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(snapshot, &count);
    for (size_t i = 0; i < count; i++) {
        if (backlogs[i].claim->subscriber.subscription == id)
            return &backlogs[i];
    }
    return NULL;
}

static int measure_present(struct txn *txn, const struct subscription *subscription, struct backlog *backlog)
{
    struct table_state *table;
    TRY(board_table(&txn->link, subscription->layout->id, &table));
    struct claim *claim = subscription_claim(txn->board, table, subscription->id);
    if (claim == NULL)
        return STATUS_END;
    *backlog = present_backlog(txn, claim).size;
    return STATUS_OK;
}

int subscription_backlog(struct txn *txn, const struct subscription *subscription, struct backlog *backlog)
{
    *backlog = (struct backlog){ 0 };
    if (txn->frozen != NULL) {
        const struct past_backlog *past = subscription_find_backlog(txn->frozen, subscription->id);
        if (past != NULL)
            *backlog = past->size;
        return past != NULL ? STATUS_OK : STATUS_END;
    }
    TRY(txn_enter(txn));
    int status = measure_present(txn, subscription, backlog);
    txn_leave(txn);
    return status;
}

int subscription_overflowed(struct txn *txn, const struct subscription *subscription, uint64_t limit)
{
    int status =
        diag_error(txn->diag, ERR_STREAM_OVERFLOW,
                   "The subscription %s overflowed: it fell more than %llu bytes behind, and has lost "
                   "rows. Drop it and create it again, with no STREAM_BACKLOG_LIMIT or a higher one.",
                   subscription->name, (unsigned long long)limit);
    return diag_about(txn->diag, status, &subscription->layout->stored_name, NULL, NULL);
}
