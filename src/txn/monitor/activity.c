/* Reading the shared state for the monitoring views. The latch is taken anew for each table, each
 * connection and each run of uses. */
#include "txn/monitor/activity.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/diag.h"
#include "base/process.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "txn/changelog/change_log.h"
#include "txn/lock/held_rows.h"
#include "txn/lock/locker.h"
#include "txn/monitor/oldest_row.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/status.h"
#include "txn/table/layout.h"

enum {
    USES_PER_LATCH = 1024
};

int activity_refresh(struct backend *backend)
{
    TRY(backend_latch(backend));
    int status = reap_all(backend);
    backend_unlatch(backend);
    return status;
}

/* ---- Tables ---- */

/* A count of a table's rows at one commit. */
struct row_count {
    struct pin pin;
    int64_t rows_added; /* by the commits before it */
    uint64_t repairs;
    int64_t rows;
};

static int begin_count(struct backend *backend, struct table_state *table, struct row_count *row_count)
{
    *row_count = (struct row_count){ .pin = { .table = table->id, .commit = table->last_commit },
                                     .rows_added = table->rows,
                                     .repairs = backend->shared->repairs };
    TRY(use_add(&backend->store, table, USE_PIN, &row_count->pin.use));
    row_count->pin.use->pin.commit = row_count->pin.commit;
    return STATUS_OK;
}

static int count_rows(struct version_reader *reader, int64_t *rows)
{
    TRY(version_seek(reader, (struct key_range){ 0 }, false));
    for (struct version_entry entry;; ++*rows) {
        TRY(store_check_cancel(&reader->backend->store));
        TRY(version_next(reader, &entry));
    }
}

/* A writer that died meanwhile may have committed without adding its rows,
 * and then the count is of no use. */
static int record_count(struct backend *backend, const struct row_count *row_count)
{
    TRY(backend_latch(backend));
    struct table_state *table = use_table(backend->shared, row_count->pin.use);
    if (backend->shared->repairs == row_count->repairs) {
        table->base_rows = row_count->rows - row_count->rows_added;
        table->rows_are_known = true;
        table->rows_are_exact = true;
    }
    backend_unlatch(backend);
    return STATUS_OK;
}

static int count_table(struct backend *backend, struct row_count *row_count)
{
    struct version_reader reader = { .backend = backend,
                                     .pin = &row_count->pin,
                                     .tree = row_count->pin.table };
    int status = end_is_ok(count_rows(&reader, &row_count->rows));
    version_free(&reader);
    if (status == STATUS_OK)
        status = record_count(backend, row_count);
    use_drop(backend, row_count->pin.use);
    return status;
}

static void read_uses(struct shared_state *shared, const struct table_state *table,
                      struct table_activity *activity)
{
    const struct table_use *use;
    for (use = use_first(shared, table, USE_LOCK); use != NULL; use = use_next(shared, use))
        activity->rows_held += use->lock.locks_rows ? activity->rows : use->lock.rows_held;
    if (activity->rows_held > activity->rows)
        activity->rows_held = activity->rows;
    for (use = use_first(shared, table, USE_CONSUMER); use != NULL; use = use_next(shared, use)) {
        activity->consumers += !use->consumer.is_parked;
        activity->consumers_waiting += use->consumer.is_waiting;
    }
    for (use = use_first(shared, table, USE_SUBSCRIBER); use != NULL; use = use_next(shared, use))
        activity->subscribers++;
}

/* STATUS_AGAIN, with a count begun, if the rows have to be counted first. */
static int read_table(struct backend *backend, uint64_t id, struct row_count *row_count,
                      struct table_activity *activity)
{
    struct table_state *table;
    TRY(shared_table(&backend->store, id, &table));
    if (!table->rows_are_exact) {
        TRY(begin_count(backend, table, row_count));
        return STATUS_AGAIN;
    }
    *activity = (struct table_activity){ .rows = table->base_rows + table->rows, .counts = table->counts };
    read_uses(backend->shared, table, activity);
    return STATUS_OK;
}

static int read_counted_table(struct backend *backend, uint64_t id, struct table_activity *activity)
{
    for (;;) {
        struct row_count row_count = { 0 };
        TRY(backend_latch(backend));
        int status = read_table(backend, id, &row_count, activity);
        backend_unlatch(backend);
        if (status != STATUS_AGAIN)
            return status;
        TRY(count_table(backend, &row_count));
    }
}

int activity_of_table(struct locker *locker, const struct layout *layout, struct table_activity *activity)
{
    struct backend *backend = locker->backend;
    int status = read_counted_table(backend, layout->id, activity);
    if (status == STATUS_OK)
        status = oldest_row_age(locker, layout->id, &activity->oldest_age);
    if (status == -ERR_TABLE_LOST) {
        diag_forget_error(backend->diag);
        return STATUS_END;
    }
    TRY(status);
    TRY(backend_latch(backend));
    for (int key = 0; key < layout->key_count; key++)
        activity->bytes += tree_bytes(&backend->store, layout->keys[key].tree);
    backend_unlatch(backend);
    return STATUS_OK;
}

/* ---- Connections ---- */

static int64_t age_of(int64_t since)
{
    int64_t age = clock_coarse() - since;
    return age > 0 ? age : 0;
}

static enum connection_state state_of(const struct backend_state *state,
                                      const struct backend_status *backend_status, int64_t began)
{
    enum call_phase phase = backend_status->phase;
    if (began == TRANSACTION_ABORTED)
        return CONNECTION_ENDED;
    if (state->is_blocked)
        return CONNECTION_BLOCKED;
    if (phase != CALL_NONE)
        return phase == CALL_WAITING ? CONNECTION_WAITING : CONNECTION_RUNNING;
    return began == 0 ? CONNECTION_IDLE : CONNECTION_IN_TRANSACTION;
}

static void read_connection(struct backend *backend, int slot, struct connection_activity *activity)
{
    const struct backend_state *state = &backend->shared->backends[slot];
    const struct backend_status *backend_status = &backend->shared->statuses[slot];
    int64_t began = state->began;
    int blocker = state->is_blocked ? slot_set_next(&state->blockers, 0) : NO_SLOT;
    activity->session = store_slot_session(&backend->store, slot);
    activity->is_own = slot == backend->store.slot;
    activity->pid = process_pid(store_slot_process(&backend->store, slot));
    activity->state = state_of(state, backend_status, began);
    activity->transaction_age = began > 0 ? age_of(began) : -1;
    activity->waits_for = blocker < 0 ? 0 : store_slot_session(&backend->store, blocker);
    status_read(backend_status, activity->program, activity->statement);
}

int activity_next_connection(struct backend *backend, int *position, struct connection_activity *activity)
{
    while (*position < store_slot_limit(&backend->store)) {
        int slot = (*position)++;
        TRY(backend_latch(backend));
        bool is_alive = store_probe_slot(&backend->store, slot) == SLOT_ALIVE;
        if (is_alive)
            read_connection(backend, slot, activity);
        backend_unlatch(backend);
        if (is_alive)
            return STATUS_OK;
    }
    return STATUS_END;
}

/* ---- Uses ---- */

typedef int list_fn(struct backend *backend, const struct table_use *use, struct buffer *list);

/* STATUS_END if these were the last. */
static int list_some(struct backend *backend, int first, enum use_kind kind, list_fn *add,
                     struct buffer *list)
{
    for (int i = first; i < first + USES_PER_LATCH; i++) {
        if (i > backend->shared->use_limit)
            return STATUS_END;
        const struct table_use *use = &backend->shared->uses[i];
        if (use->in_use && use->kind == kind && use->slot != NO_SLOT)
            TRY(add(backend, use, list));
    }
    return STATUS_OK;
}

static int list_uses(struct backend *backend, enum use_kind kind, list_fn *add, struct buffer *list)
{
    int status = STATUS_OK;
    for (int first = 1; status == STATUS_OK; first += USES_PER_LATCH) {
        TRY(backend_latch(backend));
        status = list_some(backend, first, kind, add, list);
        backend_unlatch(backend);
    }
    return end_is_ok(status);
}

static int add_lock(struct backend *backend, const struct table_use *use, struct buffer *list)
{
    struct lock_activity lock = {
        .session = store_slot_session(&backend->store, use->slot),
        .table = use_table(backend->shared, use)->id,
        .held = use->lock.held,
        .wanted = use->lock.wanted,
        .age = age_of(use->lock.since),
        .rows_held = use->lock.rows_held,
        .rows_taken = use->lock.rows_taken,
        .holds_all_rows = use->lock.locks_rows,
    };
    return (lock.held | lock.wanted) == 0 ? STATUS_OK : buffer_append(list, &lock, sizeof lock);
}

int activity_list_locks(struct backend *backend, struct buffer *locks)
{
    return list_uses(backend, USE_LOCK, add_lock, locks);
}

static int add_held_row(struct backend *backend, int slot, const struct held_row *held, struct arena *arena,
                        struct buffer *rows)
{
    struct held_row_activity row = { store_slot_session(&backend->store, slot), held->table,
                                     .age = age_of(held->since) };
    struct slice value;
    uint64_t commit;
    TRY(tree_get(&backend->store, held->table, held_row_key(held), &value));
    struct slice key = slice_of(arena_copy(arena, held->key, held->key_length), held->key_length);
    TRY_ALLOC(key.data);
    TRY_ALLOC(value.data = arena_copy(arena, value.data, value.length));
    if (!stored_split(&value, &commit) || !record_of(key, value, commit, &row.record))
        return backend_damaged(backend);
    return buffer_append(rows, &row, sizeof row);
}

int activity_list_held_rows(struct backend *backend, int slot, struct arena *arena, struct buffer *rows)
{
    TRY(backend_latch(backend));
    int status = slot < store_slot_limit(&backend->store) ? STATUS_OK : STATUS_END;
    for (const struct held_row *held = NULL;
         status == STATUS_OK && (held = held_rows_next(backend->shared, slot, held)) != NULL;)
        status = end_is_ok(add_held_row(backend, slot, held, arena, rows));
    backend_unlatch(backend);
    return status;
}

static int add_subscriber(struct backend *backend, const struct table_use *use, struct buffer *list)
{
    if (use->subscriber.subscription != 0)
        return STATUS_OK;
    const struct table_state *table = use_table(backend->shared, use);
    struct subscriber_activity subscriber = { table->id, log_backlog(table, use) };
    subscriber.backlog.session = store_slot_session(&backend->store, use->slot);
    return buffer_append(list, &subscriber, sizeof subscriber);
}

int activity_list_subscribers(struct backend *backend, struct buffer *subscribers)
{
    return list_uses(backend, USE_SUBSCRIBER, add_subscriber, subscribers);
}

int activity_of_database(struct backend *backend, struct database_activity *activity)
{
    TRY(store_archive(&backend->store, activity->archive, &activity->archive_is_behind));
    TRY(backend_latch(backend));
    activity->last_commit = counter_last(&backend->store, COUNTER_COMMIT);
    backend_unlatch(backend);
    return STATUS_OK;
}

int activity_list_nodes(struct backend *backend, struct buffer *list)
{
    const mx_node *nodes;
    TRY(backend_latch(backend));
    int count = replica_nodes(&backend->store, &nodes);
    int status = buffer_append(list, nodes, (size_t)count * sizeof *nodes);
    backend_unlatch(backend);
    return status;
}
