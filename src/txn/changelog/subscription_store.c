/* Subscriptions in the store, and their copies in the shared state. Numbers in the value are varints:
 *
 *     'S' id (8) -> table, limit, 1 if it has overflowed, the mark, the log's kind, retention, the kept mark
 *
 *     mark: commit, order, rows passed, bytes passed, time
 *
 * Format 1 ends before the first mark's time. There a limit of 1 GiB is the default that nobody chose, and
 * counts as none. */
#include "txn/changelog/subscription_store.h"

#include "storage/os/crash_point.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/changelog/change_log.h"
#include "txn/changelog/retained.h"
#include "txn/changelog/subscription.h"
#include "txn/changelog/subscription_change.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"
#include "txn/writeset/write_set.h"

enum stored_field {
    STORED_TABLE,
    STORED_LIMIT,
    STORED_OVERFLOWED,
    STORED_MARK,
    STORED_LOG = STORED_MARK + MARK_FIELDS,
    STORED_RETENTION,
    STORED_KEPT,
    STORED_FIELD_COUNT = STORED_KEPT + MARK_FIELDS,
    FORMAT_1_FIELD_COUNT = STORED_LOG - 1
};

#define UNCHOSEN_LIMIT (UINT64_C(1) << 30)

struct table_use *subscription_use(struct shared_state *shared, const struct table_state *table, uint64_t id)
{
    struct table_use *use = use_first(shared, table, USE_SUBSCRIPTION);
    while (use != NULL && use->subscriber.subscription != id)
        use = use_next(shared, use);
    return use;
}

static int store(struct backend *backend, struct write_batch *batch, const struct table_use *use)
{
    uint64_t fields[STORED_FIELD_COUNT] = {
        [STORED_TABLE] = use_table(backend->shared, use)->id,     [STORED_LIMIT] = use->subscriber.limit,
        [STORED_OVERFLOWED] = use->subscriber.has_overflowed,     [STORED_LOG] = use->subscriber.log,
        [STORED_RETENTION] = (uint64_t)use->subscriber.retention,
    };
    log_mark_to_fields(&use->subscriber.mark, fields + STORED_MARK);
    log_mark_to_fields(&use->subscriber.kept, fields + STORED_KEPT);
    char value[STORED_FIELD_COUNT * VARINT_MAX_SIZE];
    size_t length = 0;
    for (int i = 0; i < STORED_FIELD_COUNT; i++)
        length += put_varint(value + length, fields[i]);
    struct system_key key;
    return batch_put(batch, TREE_SYSTEM, system_key(&key, RECORD_SUBSCRIPTION, use->subscriber.subscription),
                     slice_of(value, length));
}

static int add_use(struct backend *backend, uint64_t id, const struct subscription_change *subscription,
                   struct table_use **use)
{
    struct table_state *table;
    TRY(shared_table(&backend->store, subscription->table, &table));
    table->is_followed[subscription->log] = true;
    TRY(use_add(&backend->store, table, USE_SUBSCRIPTION, use));
    (*use)->slot = NO_SLOT;
    (*use)->subscriber.subscription = id;
    (*use)->subscriber.limit = subscription->is_restored ? NO_BACKLOG_LIMIT : subscription->limit;
    (*use)->subscriber.mark = subscription->mark;
    (*use)->subscriber.kept = subscription->kept;
    (*use)->subscriber.retention = subscription->retention;
    (*use)->subscriber.log = (uint8_t)subscription->log;
    return STATUS_OK;
}

static int load(struct backend *backend, struct tree_entry entry)
{
    uint64_t fields[STORED_FIELD_COUNT] = { 0 };
    int count = 0;
    while (count < STORED_FIELD_COUNT && take_varint(&entry.value, &fields[count]))
        count++;
    bool is_format_1 = count == FORMAT_1_FIELD_COUNT;
    if (entry.key.length != sizeof(struct system_key) || (!is_format_1 && count != STORED_FIELD_COUNT) ||
        fields[STORED_LOG] >= LOG_KIND_COUNT || fields[STORED_RETENTION] > LONGEST_RETENTION)
        return backend_damaged(backend);
    if (is_format_1 && !fields[STORED_OVERFLOWED] && fields[STORED_LIMIT] == UNCHOSEN_LIMIT)
        fields[STORED_LIMIT] = NO_BACKLOG_LIMIT;
    struct subscription_change stored = { .table = fields[STORED_TABLE],
                                          .mark = log_mark_of_fields(fields + STORED_MARK),
                                          .kept = log_mark_of_fields(
                                              fields + (is_format_1 ? STORED_MARK : STORED_KEPT)),
                                          .limit = fields[STORED_LIMIT],
                                          .retention = (int64_t)fields[STORED_RETENTION],
                                          .log = (enum log_kind)fields[STORED_LOG] };
    struct table_use *use;
    TRY(add_use(backend, get_u64(entry.key.data + 1), &stored, &use));
    use->subscriber.has_overflowed = fields[STORED_OVERFLOWED] != 0;
    return log_measure(backend, use);
}

/* A channel cursor's mark counts from the same totals as the subscription's, which the leader chose. */
static int load_beside_channels(struct backend *backend, struct tree_entry entry, struct table_state *table)
{
    struct log_size before[LOG_KIND_COUNT];
    memcpy(before, table->logged, sizeof before);
    TRY(load(backend, entry));
    for (struct table_use *use = use_first(backend->shared, table, USE_SUBSCRIBER); use != NULL;
         use = use_next(backend->shared, use)) {
        enum log_kind kind = use->subscriber.log;
        use->subscriber.mark.passed.rows += table->logged[kind].rows - before[kind].rows;
        use->subscriber.mark.passed.bytes += table->logged[kind].bytes - before[kind].bytes;
    }
    return STATUS_OK;
}

int subscription_reload(struct backend *backend, struct tree_entry entry)
{
    struct shared_state *shared = backend->shared;
    struct table_state *table;
    struct slice value = entry.value;
    uint64_t id = get_u64(entry.key.data + 1);
    uint64_t table_id;
    if (!take_varint(&value, &table_id)) {
        for (struct table_use *use = &shared->uses[1]; use <= &shared->uses[shared->use_limit]; use++) {
            if (use->in_use && use->kind == USE_SUBSCRIPTION && use->subscriber.subscription == id)
                use_remove(shared, use);
        }
        store_request_checkpoint(&backend->store);
        return STATUS_OK;
    }
    TRY(shared_table(&backend->store, table_id, &table));
    struct table_use *use = subscription_use(shared, table, id);
    if (use != NULL)
        use_remove(shared, use);
    return load_beside_channels(backend, entry, table);
}

static int load_each(struct backend *backend, struct tree_cursor *cursor)
{
    struct system_key key;
    TRY(tree_cursor_seek(cursor, system_key(&key, RECORD_SUBSCRIPTION, 0)));
    while (cursor->entry.key.length > 0 && cursor->entry.key.data[0] == RECORD_SUBSCRIPTION) {
        TRY(load(backend, cursor->entry));
        TRY(tree_cursor_step(cursor, false));
    }
    return STATUS_OK;
}

int subscription_load_all(struct backend *backend)
{
    struct shared_state *shared = backend->shared;
    for (struct table_use *use = &shared->uses[1]; use <= &shared->uses[shared->use_limit]; use++) {
        if (use->in_use && use->kind == USE_SUBSCRIPTION)
            use_remove(shared, use);
    }
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&backend->store, TREE_SYSTEM, &cursor));
    int status = end_is_ok(load_each(backend, &cursor));
    tree_cursor_close(&cursor);
    return status;
}

/* One entry of a write set, with what it refers to. */
struct pending {
    struct write_entry entry;
    uint64_t id;
    struct subscription_change change;
    struct table_state *table;
    struct table_use *use; /* or NULL */
};

/* Start from a zeroed one. */
static int next_pending(struct backend *backend, struct write_set *writes, struct pending *pending)
{
    TRY(write_set_find(writes, write_set_tree(writes, TREE_SYSTEM),
                       pending->id == 0 ? FIND_AT_OR_AFTER : FIND_AFTER, pending->entry.key, ALL_STEPS,
                       &pending->entry));
    pending->id = get_u64(pending->entry.key.data + 1);
    pending->change = subscription_change_of(&pending->entry);
    TRY(shared_table(&backend->store, pending->change.table, &pending->table));
    pending->use = subscription_use(backend->shared, pending->table, pending->id);
    return STATUS_OK;
}

static void settle_mark(struct log_mark *mark, const struct write_batch *batch, struct log_size logged)
{
    if (mark->position.commit == 0) {
        mark->position.commit = batch->commit;
        mark->time = batch->time - (mark->position.order == 0);
    }
    mark->passed.rows += logged.rows;
    mark->passed.bytes += logged.bytes;
}

static int drop_shared_copy(struct backend *backend, struct write_batch *batch, const struct pending *pending)
{
    struct system_key key;
    enum log_kind log = pending->use->subscriber.log;
    store_request_checkpoint(&backend->store);
    wake_subscription_readers(backend, pending->table, pending->id);
    use_remove(backend->shared, pending->use);
    TRY(batch_delete(batch, TREE_SYSTEM, system_key(&key, RECORD_RETENTION, pending->id)));
    return log_store_size(backend->shared, batch, pending->table, log);
}

static int change_shared_copy(struct backend *backend, struct write_batch *batch, struct pending *pending)
{
    struct subscription_change *change = &pending->change;
    if (pending->entry.flags == 0) {
        settle_mark(&change->mark, batch, pending->table->logged[change->log]);
        settle_mark(&change->kept, batch, pending->table->logged[change->log]);
        TRY(add_use(backend, pending->id, change, &pending->use));
    } else if (pending->use == NULL) {
        return STATUS_OK;
    } else if (pending->entry.flags & WRITE_DELETES) {
        return drop_shared_copy(backend, batch, pending);
    }
    if (log_is_before(change->mark.position, pending->use->subscriber.mark.position))
        wake_subscription_readers(backend, pending->table, pending->id);
    pending->use->subscriber.mark = change->mark;
    return retained_note_move(backend, batch, pending->use);
}

int subscription_begin_commit(struct backend *backend, struct write_batch *batch, struct write_set *writes)
{
    struct pending pending = { 0 };
    int status;
    while ((status = next_pending(backend, writes, &pending)) == STATUS_OK)
        TRY(change_shared_copy(backend, batch, &pending));
    return end_is_ok(status);
}

/* Restored rows spell out the columns that were added after them, and so can pass a limit that they were
 * within. It then counts from the end of them. */
static void limit_restored(const struct pending *pending)
{
    uint64_t behind =
        pending->table->logged[pending->change.log].bytes - pending->use->subscriber.mark.passed.bytes;
    uint64_t limit = pending->change.limit;
    pending->use->subscriber.limit = behind > limit ? behind + limit : limit;
}

int subscription_finish_commit(struct backend *backend, struct write_batch *batch, struct write_set *writes)
{
    struct pending pending = { 0 };
    int status;
    while ((status = next_pending(backend, writes, &pending)) == STATUS_OK) {
        if (pending.change.is_restored && pending.use != NULL)
            limit_restored(&pending);
        TRY(pending.use != NULL ? store(backend, batch, pending.use)
                                : batch_delete(batch, TREE_SYSTEM, pending.entry.key));
        if (pending.entry.flags == 0)
            TRY(log_store_size(backend->shared, batch, pending.table, pending.change.log));
        crash_point("subscription.stored");
    }
    return end_is_ok(status);
}

int subscription_check_limits(struct backend *backend, struct write_batch *batch, struct table_state *table)
{
    for (struct table_use *use = use_first(backend->shared, table, USE_SUBSCRIPTION); use != NULL;
         use = use_next(backend->shared, use)) {
        if (use->subscriber.has_overflowed || !log_is_past_limit(table, use))
            continue;
        use->subscriber.has_overflowed = true;
        TRY(store(backend, batch, use));
    }
    return STATUS_OK;
}
