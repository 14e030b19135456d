/* Reading a change log for a channel, a subscription or BACKLOG, a batch at a time. The subscriber's use
 * in the shared state, or its subscription's, keeps the log from being trimmed where it has yet to read. */
#include "txn/queue/subscriber.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/diag.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/subscription.h"
#include "txn/changelog/subscription_change.h"
#include "txn/changelog/subscription_store.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/backlog.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/snapshot.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/write_set.h"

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
    struct streams *streams;
    enum subscriber_kind kind;
    struct subscription subscription; /* a channel has only the layout and the log */
    struct table_use *use;            /* NULL for a backlog that is not committed */
    struct table_state *table;

    uint64_t last_commit; /* that it is to read */
    bool reads_retained;  /* of a backlog */

    bool has_mark;
    struct log_mark mark;  /* after the last row given */
    uint64_t undo_count;   /* the transaction's, when the mark was last known to stand */
    uint64_t schema_step;  /* likewise, since its own DDL may drop the subscription */
    uint64_t restarts;     /* or move it */
    uint64_t read_through; /* no commit up to this has more for it */
    uint64_t sync_commit;
    struct tree_batch batch;
    int batch_read;
    struct buffer old_row;
};

static struct log_size logged(const struct subscriber *subscriber)
{
    return subscriber->table->logged[subscriber->subscription.log];
}

static int use_table_of(struct subscriber *subscriber)
{
    struct streams *streams = subscriber->streams;
    TRY(shared_table(&streams->backend->store, subscriber->subscription.layout->id, &subscriber->table));
    TRY(use_add(&streams->backend->store, subscriber->table, USE_SUBSCRIBER, &subscriber->use));

    subscriber->use->subscriber.subscription = subscriber->subscription.id;
    subscriber->use->subscriber.log = (uint8_t)subscriber->subscription.log;
    return STATUS_OK;
}

static int join_channel(struct subscriber *subscriber, struct snapshot *snapshot)
{
    struct streams *streams = subscriber->streams;
    if (snapshot != NULL) {
        snapshot_follow_present(snapshot);
        TRY(snapshot_pin(snapshot));
    }
    TRY(use_table_of(subscriber));
    subscriber->table->is_followed[subscriber->subscription.log] = true;
    subscriber->read_through = counter_last(&streams->backend->store, COUNTER_COMMIT);
    subscriber->mark =
        (struct log_mark){ { subscriber->read_through + 1, 0 }, logged(subscriber), clock_utc() };
    subscriber->use->subscriber.mark = subscriber->mark;
    subscriber->use->subscriber.limit = streams->backend->settings->backlog_limit;
    return STATUS_OK;
}

static int subscription_lost(const struct subscriber *subscriber)
{
    return diag_error(subscriber->streams->backend->diag, ERR_TABLE_LOST,
                      "The subscription %s was dropped, which ends its streams.",
                      subscriber->subscription.name);
}

/* A snapshot lacks a subscription that its own transaction has created, whose backlog is empty; or, once a
 * stream has moved it on, one that has been dropped. */
static int join_backlog(struct subscriber *subscriber, const struct snapshot *snapshot)
{
    struct streams *streams = subscriber->streams;
    const struct past_backlog *backlog = subscription_find_backlog(snapshot, subscriber->subscription.id);
    if (backlog == NULL) {
        unsigned flags = 0;
        int status = subscription_own_change(streams->stage, subscriber->subscription.id,
                                             &(struct subscription_change){ 0 }, &flags);
        return status == STATUS_END && snapshot->follows_present ? subscription_lost(subscriber)
                                                                 : end_is_ok(status);
    }
    TRY(subscription_copy_use(streams->mvcc, backlog->use, &subscriber->use));
    subscriber->table = use_table(streams->backend->shared, subscriber->use);
    subscriber->mark =
        subscriber->reads_retained ? subscriber->use->subscriber.kept : subscriber->use->subscriber.mark;
    subscriber->last_commit = backlog->last_commit;
    return STATUS_OK;
}

static int join(struct subscriber *subscriber, struct snapshot *snapshot)
{
    TRY(backend_latch(subscriber->streams->backend));
    int status = subscriber->kind == READS_CHANNEL   ? join_channel(subscriber, snapshot)
                 : subscriber->kind == READS_BACKLOG ? join_backlog(subscriber, snapshot)
                                                     : use_table_of(subscriber);
    backend_unlatch(subscriber->streams->backend);
    TRY(status);
    return snapshot == NULL ? STATUS_OK
                            : backend_await_durable(subscriber->streams->backend, snapshot->sync_commit);
}

static int open_as(struct subscriber wanted, struct snapshot *snapshot, struct subscriber **subscriber)
{
    struct subscriber *opened = malloc(sizeof *opened);
    TRY_ALLOC(opened);
    *opened = wanted;
    opened->last_commit = UINT64_MAX;
    int status = join(opened, snapshot);
    if (status == STATUS_OK)
        *subscriber = opened;
    else
        subscriber_close(opened);
    return status;
}

int subscriber_open(struct streams *streams, const struct layout *layout, enum log_kind log,
                    struct snapshot *snapshot, struct subscriber **subscriber)
{
    return open_as(
        (struct subscriber){ streams, READS_CHANNEL, .subscription = { .layout = layout, .log = log } },
        snapshot, subscriber);
}

int subscriber_open_subscription(struct streams *streams, const struct subscription *subscription,
                                 struct subscriber **subscriber)
{
    return open_as((struct subscriber){ streams, READS_SUBSCRIPTION, .subscription = *subscription }, NULL,
                   subscriber);
}

int subscriber_open_backlog(struct streams *streams, const struct subscription *subscription,
                            struct snapshot *snapshot, bool with_retained, struct subscriber **subscriber)
{
    return open_as(
        (struct subscriber){ streams, READS_BACKLOG, *subscription, .reads_retained = with_retained },
        snapshot, subscriber);
}

void subscriber_close(struct subscriber *subscriber)
{
    if (subscriber == NULL)
        return;
    use_drop(subscriber->streams->backend, subscriber->use);
    tree_batch_free(&subscriber->batch);
    buffer_free(&subscriber->old_row);
    free(subscriber);
}

static int check_overflow(const struct subscriber *subscriber, const struct table_use *use)
{
    struct diag *diag = subscriber->streams->backend->diag;
    unsigned long long limit = use->subscriber.limit;
    if (!use->subscriber.has_overflowed)
        return STATUS_OK;
    if (subscriber->kind == READS_CHANNEL)
        return diag_error(diag, ERR_STREAM_OVERFLOW,
                          "The stream on %s fell more than %llu bytes behind, and has lost its place. Fetch "
                          "sooner, or raise STREAM_BACKLOG_LIMIT.",
                          subscriber->subscription.layout->name, limit);
    return subscription_overflowed(subscriber->streams->backend, &subscriber->subscription, limit);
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
    uint64_t log = log_id(table->id, subscriber->subscription.log);
    struct log_key low;
    struct log_key high;
    bool keeps_up = logged(subscriber).bytes < subscriber->mark.passed.bytes + SMALL_BATCH_BYTES;
    struct tree_request request = {
        .tree = TREE_CHANGES,
        .low = log_key(&low, log, subscriber->mark.position),
        .high = log_key(&high, log, LOG_END),
        .bytes = keeps_up ? SMALL_BATCH_BYTES : LARGE_BATCH_BYTES,
    };
    subscriber->batch_read = 0;
    int status = tree_read(&subscriber->streams->backend->store, &request, &subscriber->batch);
    if (status != STATUS_OK)
        subscriber->batch.count = 0;
    else if (subscriber->batch.is_last)
        subscriber->read_through = table->last_commit;
    subscriber->sync_commit = table->last_sync_commit;
    return status;
}

/* ---- Channels ---- */

static int move_use(struct subscriber *subscriber)
{
    struct table_use *use = subscriber->use;
    struct log_mark mark = use->subscriber.mark;
    uint64_t bytes_before = mark.passed.bytes;
    for (int i = subscriber->batch_read; i < subscriber->batch.count; i++) {
        struct log_entry entry;
        if (!log_read_entry(&subscriber->batch.entries[i], &entry))
            return backend_damaged(subscriber->streams->backend);
        log_pass(&mark, &entry);
    }
    atomic_store_explicit(&use->subscriber.rows_in_hand,
                          (uint32_t)(subscriber->batch.count - subscriber->batch_read), memory_order_relaxed);
    atomic_store_explicit(&use->subscriber.bytes_in_hand, (uint32_t)(mark.passed.bytes - bytes_before),
                          memory_order_relaxed);
    if (subscriber->read_through >= subscriber->table->last_commit)
        mark.passed = logged(subscriber);
    use->subscriber.mark = mark;
    return STATUS_OK;
}

static int refill_channel(struct subscriber *subscriber)
{
    TRY(check_overflow(subscriber, subscriber->use));
    subscriber->mark = subscriber->use->subscriber.mark;
    TRY(read_log(subscriber));
    return move_use(subscriber);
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

static const struct table_use *other_with_turn(const struct subscriber *subscriber)
{
    struct shared_state *shared = subscriber->streams->backend->shared;
    const struct table_use *use = use_first(shared, subscriber->table, USE_SUBSCRIBER);
    while (use != NULL &&
           !(use->subscriber.has_turn && use->subscriber.subscription == subscriber->subscription.id))
        use = use_next(shared, use);
    return use;
}

/* The last reader's transaction may outlast its cursor. */
static int take_turn(struct subscriber *subscriber)
{
    struct streams *streams = subscriber->streams;
    bool was_cleared = false;
    const struct table_use *other = other_with_turn(subscriber);
    if (other != NULL)
        TRY(reap_backend(streams->backend, other->slot, &was_cleared));
    if (other_with_turn(subscriber) != NULL)
        return STATUS_WAIT;
    int status = table_lock_test(streams->locker, subscriber->subscription.id, TABLE_EXCLUSIVE);
    if (status == STATUS_WAIT)
        wait_note_awaited(streams->locker);
    TRY(status);
    subscriber->use->subscriber.has_turn = true;
    forget_mark(subscriber);
    return STATUS_OK;
}

/* As the transaction sees it. One that the transaction itself is creating has nothing yet. */
static int find_place(struct subscriber *subscriber, struct log_mark *mark)
{
    struct streams *streams = subscriber->streams;
    struct subscription_change own;
    unsigned flags = 0;
    int status = subscription_own_change(streams->stage, subscriber->subscription.id, &own, &flags);
    TRY(end_is_ok(status));
    const struct table_use *stored =
        subscription_use(streams->backend->shared, subscriber->table, subscriber->subscription.id);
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
    struct streams *streams = subscriber->streams;
    struct log_mark mark;
    int status = subscriber->use->subscriber.has_turn ? STATUS_OK : take_turn(subscriber);
    TRY(status < 0 ? status : find_place(subscriber, &mark));
    TRY(status);
    /* ALTER SUBSCRIPTION may have moved it. */
    if (subscriber->mark.passed.rows != mark.passed.rows)
        forget_mark(subscriber);
    if (!subscriber->has_mark)
        subscriber->mark = mark;
    subscriber->has_mark = true;
    TRY(read_log(subscriber));
    struct held_table *held;
    status = has_batch(subscriber)
                 ? table_lock_try(streams->locker, subscriber->subscription.id, TABLE_EXCLUSIVE, true, &held)
                 : STATUS_OK;
    if (status == STATUS_WAIT)
        wait_note_awaited(streams->locker);
    if (status == STATUS_OK && has_batch(subscriber))
        remote_abort_note_take(streams->backend);
    return status;
}

static bool is_ready(struct subscriber *subscriber)
{
    if (subscriber->kind != READS_SUBSCRIPTION)
        return has_batch(subscriber);
    if (subscriber->undo_count != subscriber->streams->backend->undo_count ||
        subscriber->schema_step != subscriber->streams->mvcc->schema_step ||
        subscriber->restarts != subscriber->streams->restarts)
        forget_mark(subscriber);
    subscriber->undo_count = subscriber->streams->backend->undo_count;
    subscriber->schema_step = subscriber->streams->mvcc->schema_step;
    subscriber->restarts = subscriber->streams->restarts;
    const struct held_table *held = held_table_find(subscriber->streams->locker, subscriber->subscription.id);
    return has_batch(subscriber) && held != NULL && held->mode_step[TABLE_EXCLUSIVE] != 0;
}

/* ---- Reading ---- */

static int refill(struct subscriber *subscriber)
{
    struct streams *streams = subscriber->streams;
    if (subscriber->use == NULL)
        return STATUS_END;
    TRY(store_check_cancel(&streams->backend->store));
    TRY(backend_latch(streams->backend));
    int status;
    if (subscriber->kind == READS_CHANNEL)
        status = refill_channel(subscriber);
    else if (subscriber->kind == READS_SUBSCRIPTION)
        status = refill_subscription(subscriber);
    else
        status = first_error(check_overflow(subscriber, subscriber->use), read_log(subscriber));
    backend_unlatch(streams->backend);
    TRY(status);
    if (has_batch(subscriber))
        return STATUS_OK;
    return subscriber->kind == READS_BACKLOG ? STATUS_END : STATUS_WAIT;
}

int subscriber_next(struct subscriber *subscriber, struct log_entry *entry)
{
    if (!is_ready(subscriber))
        TRY(refill(subscriber));
    if (!log_read_entry(&subscriber->batch.entries[subscriber->batch_read], entry))
        return backend_damaged(subscriber->streams->backend);
    uint64_t commit = entry->position.commit;
    if (commit > subscriber->last_commit)
        return STATUS_END;
    TRY(log_complete_old_row(entry, &subscriber->old_row));
    subscriber->batch_read++;
    log_pass(&subscriber->mark, entry);
    if (subscriber->kind == READS_SUBSCRIPTION)
        TRY(subscription_move(subscriber->streams->stage, &subscriber->subscription, subscriber->mark));
    if (subscriber->kind == READS_CHANNEL) {
        count_down(&subscriber->use->subscriber.rows_in_hand, 1);
        count_down(&subscriber->use->subscriber.bytes_in_hand, entry->bytes);
    }
    return backend_await_durable(subscriber->streams->backend,
                                 commit < subscriber->sync_commit ? commit : subscriber->sync_commit);
}

struct log_mark subscriber_mark(const struct subscriber *subscriber)
{
    return subscriber->mark;
}
