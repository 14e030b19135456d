/* A subscriber copies the log a batch at a time. Its claim, or its subscription's, keeps the log from being
 * trimmed where it has yet to read. */
#include "txn/subscriber.h"

#include <stdlib.h>

#include "storage/counter.h"
#include "txn/pinned.h"
#include "txn/subscription_state.h"

enum {
    SMALL_BATCH_BYTES = 2048, /* while it keeps up */
    LARGE_BATCH_BYTES = 64 * 1024,
};

enum subscriber_kind {
    READS_CHANNEL,
    READS_SUBSCRIPTION,
    READS_BACKLOG
};

struct subscriber {
    struct txn *txn;
    enum subscriber_kind kind;
    struct subscription subscription; /* a channel has only the layout */
    struct claim *claim;              /* NULL for a backlog that is not committed */
    struct table_state *table;
    uint64_t endings;
    uint64_t last_commit; /* that it is to read */

    bool has_mark;
    struct log_mark mark;  /* after the last row given */
    uint64_t undo_count;   /* the transaction's, when the mark was last known to stand */
    uint64_t schema_step;  /* likewise, since its own DDL may drop the subscription */
    uint64_t read_through; /* no commit up to this has more for it */
    uint64_t sync_commit;
    uint64_t trimmed_at; /* bytes passed */
    struct tree_batch batch;
    int batch_read;
};

static int claim_table_of(struct subscriber *subscriber)
{
    struct txn *txn = subscriber->txn;
    TRY(board_table(&txn->link, subscriber->subscription.layout->id, &subscriber->table));
    TRY(board_claim(&txn->link, subscriber->table, CLAIM_SUBSCRIBER, &subscriber->claim));
    subscriber->endings = subscriber->table->endings;
    subscriber->claim->subscriber.subscription = subscriber->subscription.id;
    return STATUS_OK;
}

static int join_channel(struct subscriber *subscriber, struct snapshot *snapshot)
{
    struct txn *txn = subscriber->txn;
    if (snapshot != NULL) {
        snapshot_follow_present(snapshot);
        TRY(snapshot_pin(snapshot));
    }
    TRY(claim_table_of(subscriber));
    subscriber->read_through = counter_last(&txn->link, COUNTER_COMMIT);
    subscriber->mark = (struct log_mark){ { subscriber->read_through + 1, 0 }, subscriber->table->logged };
    subscriber->trimmed_at = subscriber->mark.passed.bytes;
    subscriber->claim->subscriber.mark = subscriber->mark;
    subscriber->claim->subscriber.limit = txn->settings->backlog_limit;
    return STATUS_OK;
}

static int subscription_lost(const struct subscriber *subscriber)
{
    return diag_error(subscriber->txn->diag, ERR_TABLE_LOST,
                      "The subscription %s was dropped, which ends its streams.",
                      subscriber->subscription.name);
}

/* A snapshot lacks a subscription that its own transaction has created, whose backlog is empty; or, once a
 * stream has moved it on, one that has been dropped. */
static int join_backlog(struct subscriber *subscriber, const struct snapshot *snapshot)
{
    struct txn *txn = subscriber->txn;
    const struct past_backlog *backlog = subscription_find_backlog(snapshot, subscriber->subscription.id);
    if (backlog == NULL) {
        unsigned flags = 0;
        int status = subscription_own_change(txn, subscriber->subscription.id,
                                             &(struct subscription_change){ 0 }, &flags);
        return status == STATUS_END && snapshot->follows_present ? subscription_lost(subscriber)
                                                                 : end_is_ok(status);
    }
    TRY(subscription_copy_claim(txn, backlog->claim, &subscriber->claim));
    subscriber->table = claim_table(txn->board, subscriber->claim);
    subscriber->mark = subscriber->claim->subscriber.mark;
    subscriber->last_commit = backlog->last_commit;
    return STATUS_OK;
}

static int join(struct subscriber *subscriber, struct snapshot *snapshot)
{
    TRY(txn_enter(subscriber->txn));
    int status = subscriber->kind == READS_CHANNEL   ? join_channel(subscriber, snapshot)
                 : subscriber->kind == READS_BACKLOG ? join_backlog(subscriber, snapshot)
                                                     : claim_table_of(subscriber);
    txn_leave(subscriber->txn);
    TRY(status);
    return snapshot == NULL ? STATUS_OK : txn_await_durable(subscriber->txn, snapshot->sync_commit);
}

static int open_as(struct txn *txn, enum subscriber_kind kind, const struct subscription *subscription,
                   struct snapshot *snapshot, struct subscriber **subscriber)
{
    struct subscriber *opened = malloc(sizeof *opened);
    TRY_ALLOC(opened);
    *opened = (struct subscriber){
        .txn = txn, .kind = kind, .subscription = *subscription, .last_commit = UINT64_MAX
    };
    int status = join(opened, snapshot);
    if (status == STATUS_OK)
        *subscriber = opened;
    else
        subscriber_close(opened);
    return status;
}

int subscriber_open(struct txn *txn, const struct layout *layout, struct snapshot *snapshot,
                    struct subscriber **subscriber)
{
    return open_as(txn, READS_CHANNEL, &(struct subscription){ .layout = layout }, snapshot, subscriber);
}

int subscriber_open_subscription(struct txn *txn, const struct subscription *subscription,
                                 struct subscriber **subscriber)
{
    return open_as(txn, READS_SUBSCRIPTION, subscription, NULL, subscriber);
}

int subscriber_open_backlog(struct txn *txn, const struct subscription *subscription,
                            struct snapshot *snapshot, struct subscriber **subscriber)
{
    return open_as(txn, READS_BACKLOG, subscription, snapshot, subscriber);
}

void subscriber_close(struct subscriber *subscriber)
{
    if (subscriber == NULL)
        return;
    txn_drop_claim(subscriber->txn, subscriber->claim);
    litter_collect(subscriber->txn, true);
    tree_batch_free(&subscriber->batch);
    free(subscriber);
}

int subscriber_check(const struct subscriber *subscriber)
{
    if (subscriber->kind == READS_BACKLOG)
        return STATUS_OK;
    return subscriber->table->endings == subscriber->endings
               ? STATUS_OK
               : schema_stream_ended(subscriber->txn, subscriber->subscription.layout);
}

static int check_overflow(const struct subscriber *subscriber, const struct claim *claim)
{
    struct diag *diag = subscriber->txn->diag;
    unsigned long long limit = claim->subscriber.limit;
    if (!claim->subscriber.has_overflowed)
        return STATUS_OK;
    if (subscriber->kind == READS_CHANNEL)
        return diag_error(diag, ERR_STREAM_OVERFLOW,
                          "The stream on %s fell more than %llu bytes behind, and has lost its place. Fetch "
                          "sooner, or raise STREAM_BACKLOG_LIMIT.",
                          subscriber->subscription.layout->name, limit);
    return subscription_overflowed(subscriber->txn, &subscriber->subscription, limit);
}

static bool has_batch(const struct subscriber *subscriber)
{
    return subscriber->batch_read < subscriber->batch.count;
}

/* Reads on from the mark, unless there is a batch in hand. */
static int read_log(struct subscriber *subscriber)
{
    const struct table_state *table = subscriber->table;
    if (has_batch(subscriber) || table->last_commit <= subscriber->read_through)
        return STATUS_OK;
    struct log_key low;
    struct log_key high;
    bool keeps_up = table->logged.bytes < subscriber->mark.passed.bytes + SMALL_BATCH_BYTES;
    struct tree_request request = {
        .tree = TREE_CHANGES,
        .low = log_key(&low, table->id, subscriber->mark.position),
        .high = log_key(&high, table->id, LOG_END),
        .bytes = keeps_up ? SMALL_BATCH_BYTES : LARGE_BATCH_BYTES,
    };
    subscriber->batch_read = 0;
    int status = tree_read(&subscriber->txn->link, &request, &subscriber->batch);
    if (status != STATUS_OK)
        subscriber->batch.count = 0;
    else if (subscriber->batch.is_last)
        subscriber->read_through = table->last_commit;
    subscriber->sync_commit = table->last_sync_commit;
    return status;
}

/* ---- Channels ---- */

static int move_claim(struct subscriber *subscriber)
{
    struct claim *claim = subscriber->claim;
    struct log_mark mark = claim->subscriber.mark;
    uint64_t bytes_before = mark.passed.bytes;
    for (int i = subscriber->batch_read; i < subscriber->batch.count; i++) {
        struct log_entry entry;
        if (!log_read_entry(&subscriber->batch.entries[i], &entry))
            return txn_damaged(subscriber->txn);
        log_pass(&mark, &entry);
    }
    atomic_store_explicit(&claim->subscriber.rows_in_hand,
                          (uint32_t)(subscriber->batch.count - subscriber->batch_read), memory_order_relaxed);
    atomic_store_explicit(&claim->subscriber.bytes_in_hand, (uint32_t)(mark.passed.bytes - bytes_before),
                          memory_order_relaxed);
    if (subscriber->read_through >= subscriber->table->last_commit)
        mark.passed = subscriber->table->logged;
    claim->subscriber.mark = mark;
    if (mark.passed.bytes >= subscriber->trimmed_at + LOG_TRIM_BYTES) {
        subscriber->trimmed_at = mark.passed.bytes;
        litter_note(subscriber->txn->board, subscriber->table);
        subscriber->txn->made_litter = true;
    }
    return STATUS_OK;
}

static int refill_channel(struct subscriber *subscriber)
{
    TRY(check_overflow(subscriber, subscriber->claim));
    subscriber->mark = subscriber->claim->subscriber.mark;
    TRY(read_log(subscriber));
    return move_claim(subscriber);
}

static void count_down(_Atomic uint32_t *count, uint64_t by)
{
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) - (uint32_t)by,
                          memory_order_relaxed);
}

/* ---- Subscriptions ---- */

static void forget_mark(struct subscriber *subscriber)
{
    subscriber->has_mark = false;
    subscriber->read_through = 0;
    subscriber->batch_read = subscriber->batch.count;
}

static const struct claim *other_with_turn(const struct subscriber *subscriber)
{
    struct board *board = subscriber->txn->board;
    const struct claim *claim = claim_first(board, subscriber->table, CLAIM_SUBSCRIBER);
    while (claim != NULL &&
           !(claim->subscriber.has_turn && claim->subscriber.subscription == subscriber->subscription.id))
        claim = claim_next(board, claim);
    return claim;
}

/* The last reader's transaction may outlast its cursor. */
static int take_turn(struct subscriber *subscriber)
{
    struct txn *txn = subscriber->txn;
    bool was_cleared = false;
    const struct claim *other = other_with_turn(subscriber);
    if (other != NULL)
        TRY(peers_check(txn, other->slot, &was_cleared));
    if (other_with_turn(subscriber) != NULL)
        return STATUS_WAIT;
    int status = table_lock_test(txn, subscriber->subscription.id, TABLE_EXCLUSIVE);
    if (status == STATUS_WAIT)
        wait_note_awaited(txn);
    TRY(status);
    subscriber->claim->subscriber.has_turn = true;
    forget_mark(subscriber);
    return STATUS_OK;
}

/* As the transaction sees it. One that the transaction itself is creating has nothing yet. */
static int find_place(struct subscriber *subscriber, struct log_mark *mark)
{
    struct txn *txn = subscriber->txn;
    struct subscription_change own;
    unsigned flags = 0;
    int status = subscription_own_change(txn, subscriber->subscription.id, &own, &flags);
    TRY(end_is_ok(status));
    const struct claim *stored =
        subscription_claim(txn->board, subscriber->table, subscriber->subscription.id);
    if (stored == NULL && status == STATUS_OK && flags == 0)
        return STATUS_WAIT;
    if (stored == NULL || (flags & WRITE_DELETES))
        return subscription_lost(subscriber);
    *mark = flags == WRITE_REPLACES ? own.mark : stored->subscriber.mark;
    return check_overflow(subscriber, stored);
}

/* The lock is taken only with a row in hand, so that a reader who waits holds nothing. */
static int refill_subscription(struct subscriber *subscriber)
{
    struct txn *txn = subscriber->txn;
    struct log_mark mark;
    int status = subscriber->claim->subscriber.has_turn ? STATUS_OK : take_turn(subscriber);
    TRY(status < 0 ? status : find_place(subscriber, &mark));
    TRY(status);
    if (!subscriber->has_mark)
        subscriber->mark = mark;
    subscriber->has_mark = true;
    TRY(read_log(subscriber));
    struct held_table *held;
    status = has_batch(subscriber) ? table_lock_try(txn, subscriber->subscription.id, TABLE_EXCLUSIVE, &held)
                                   : STATUS_OK;
    if (status == STATUS_WAIT)
        wait_note_awaited(txn);
    return status;
}

static bool is_ready(struct subscriber *subscriber)
{
    if (subscriber->kind != READS_SUBSCRIPTION)
        return has_batch(subscriber);
    if (subscriber->undo_count != subscriber->txn->undo_count ||
        subscriber->schema_step != subscriber->txn->schema_step)
        forget_mark(subscriber);
    subscriber->undo_count = subscriber->txn->undo_count;
    subscriber->schema_step = subscriber->txn->schema_step;
    const struct held_table *held = held_table_find(subscriber->txn, subscriber->subscription.id);
    return has_batch(subscriber) && held != NULL && held->mode_step[TABLE_EXCLUSIVE] != 0;
}

/* ---- Reading ---- */

static int refill(struct subscriber *subscriber)
{
    struct txn *txn = subscriber->txn;
    if (subscriber->claim == NULL)
        return STATUS_END;
    TRY(txn_check_cancel(txn));
    TRY(txn_enter(txn));
    int status;
    if (subscriber->kind == READS_CHANNEL)
        status = refill_channel(subscriber);
    else if (subscriber->kind == READS_SUBSCRIPTION)
        status = refill_subscription(subscriber);
    else
        status = first_error(check_overflow(subscriber, subscriber->claim), read_log(subscriber));
    txn_leave(txn);
    if (txn->made_litter)
        litter_collect(txn, true);
    TRY(status);
    if (has_batch(subscriber))
        return STATUS_OK;
    return subscriber->kind == READS_BACKLOG ? STATUS_END : STATUS_WAIT;
}

int subscriber_next(struct subscriber *subscriber, struct record *record)
{
    if (!is_ready(subscriber))
        TRY(refill(subscriber));
    struct log_entry entry;
    if (!log_read_entry(&subscriber->batch.entries[subscriber->batch_read], &entry))
        return txn_damaged(subscriber->txn);
    if (entry.record.commit > subscriber->last_commit)
        return STATUS_END;
    subscriber->batch_read++;
    log_pass(&subscriber->mark, &entry);
    if (subscriber->kind == READS_SUBSCRIPTION)
        TRY(subscription_move(subscriber->txn, &subscriber->subscription, subscriber->mark));
    if (subscriber->kind == READS_CHANNEL) {
        count_down(&subscriber->claim->subscriber.rows_in_hand, 1);
        count_down(&subscriber->claim->subscriber.bytes_in_hand, entry.bytes);
    }
    *record = entry.record;
    return txn_await_durable(
        subscriber->txn, record->commit < subscriber->sync_commit ? record->commit : subscriber->sync_commit);
}
