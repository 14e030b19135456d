/* What a transaction does with a subscription before it commits. A subscription's id is locked as a table's
 * would be, by a transaction that moves it or drops it. */
#include "txn/pinned.h"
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
                                          .limit = txn->settings->backlog_limit,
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

void subscription_end_readers(struct txn *txn, const struct table_state *table, uint64_t id)
{
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_SUBSCRIBER); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        if (claim->subscriber.subscription == id)
            claim->subscriber.is_ended = true;
    }
    subscription_wake_readers(txn, table, id);
}

int subscription_drop(struct txn *txn, const struct subscription *subscription)
{
    struct table_state *table;
    TRY(txn_enter(txn));
    int status = board_table(&txn->link, subscription->layout->id, &table);
    if (status == STATUS_OK)
        subscription_end_readers(txn, table, subscription->id);
    txn_leave(txn);
    TRY(status);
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

int subscription_keep_backlogs(struct txn *txn, struct table_state *table, struct buffer *list)
{
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_SUBSCRIPTION); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        struct past_backlog backlog = present_backlog(txn, claim);
        TRY(buffer_reserve(list, sizeof backlog));
        TRY(subscription_copy_claim(txn, claim, &backlog.claim));
        TRY(buffer_append(list, &backlog, sizeof backlog));
    }
    return STATUS_OK;
}

static const struct past_backlog *backlogs_in(const struct buffer *list, size_t *count)
{
    *count = list->length / sizeof(struct past_backlog);
    return (const struct past_backlog *)list->data;
}

void subscription_drop_backlogs(struct txn *txn, struct buffer *list)
{
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(list, &count);
    for (size_t i = 0; i < count; i++)
        txn_drop_claim(txn, backlogs[i].claim);
    buffer_free(list);
}

int subscription_find_backlog(struct txn *txn, const struct subscription *subscription,
                              struct past_backlog *backlog)
{
    if (txn->frozen == NULL) {
        struct table_state *table;
        TRY(board_table(&txn->link, subscription->layout->id, &table));
        struct claim *claim = subscription_claim(txn->board, table, subscription->id);
        if (claim != NULL)
            *backlog = present_backlog(txn, claim);
        return claim != NULL ? STATUS_OK : STATUS_END;
    }
    size_t count;
    const struct past_backlog *backlogs = backlogs_in(&txn->frozen->backlogs, &count);
    for (size_t i = 0; i < count; i++) {
        *backlog = backlogs[i];
        if (backlog->claim->subscriber.subscription == subscription->id)
            return STATUS_OK;
    }
    return STATUS_END;
}

int subscription_backlog(struct txn *txn, const struct subscription *subscription, struct backlog *backlog)
{
    struct past_backlog found = { 0 };
    TRY(txn_enter(txn));
    int status = subscription_find_backlog(txn, subscription, &found);
    txn_leave(txn);
    *backlog = found.size;
    return status;
}
