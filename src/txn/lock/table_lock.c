/* Table locks: taking them, queuing for them, and releasing all of a transaction's. It has one use in the
 * shared state for each table that it has locked or waits for. */
#include <stdlib.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "storage/replica.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/reaper.h"
#include "txn/shm/remote_abort.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"
#include "txn/table/layout.h"

/* A waiting request holds back newcomers, or busy writers would starve DDL. It does so only for the first
 * part of each period, or one long transaction with DDL waiting behind it would stop every publisher.
 *
 * Workers whose jobs overlap would never all be done within that. So consumers are held back, and then let
 * go, for spells that start as long as the window and keep doubling. */
#define QUEUE_PERIOD (2 * SECOND)
#define QUEUE_WINDOW (250 * MILLISECOND)

#define BIT(mode) (1U << (mode))

static const unsigned conflicts[TABLE_MODE_COUNT] = {
    [TABLE_HOLD] = BIT(TABLE_EXCLUSIVE),
    [TABLE_WRITE] = BIT(TABLE_SHARE) | BIT(TABLE_EXCLUSIVE),
    [TABLE_SHARE] = BIT(TABLE_WRITE) | BIT(TABLE_EXCLUSIVE),
    [TABLE_EXCLUSIVE] = BIT(TABLE_HOLD) | BIT(TABLE_WRITE) | BIT(TABLE_SHARE) | BIT(TABLE_EXCLUSIVE),
};

struct held_table *held_table_find(const struct locker *locker, uint64_t id)
{
    for (int i = locker->table_count - 1; i >= 0; i--) {
        if (locker->tables[i].id == id)
            return &locker->tables[i];
    }
    return NULL;
}

static int add_held_table(struct locker *locker, uint64_t id, struct held_table **held)
{
    if (locker->backend->store.is_replica)
        TRY(store_require_leader(&locker->backend->store));
    if (locker->table_count == locker->table_capacity) {
        int capacity = locker->table_capacity * 2 + 4;
        struct held_table *tables = realloc(locker->tables, (size_t)capacity * sizeof *tables);
        TRY_ALLOC(tables);
        memset(tables + locker->table_count, 0, (size_t)(capacity - locker->table_count) * sizeof *tables);
        locker->tables = tables;
        locker->table_capacity = capacity;
    }
    struct table_state *table;
    struct table_use *use;
    TRY(shared_table(&locker->backend->store, id, &table));
    TRY(use_add(&locker->backend->store, table, USE_LOCK, &use));
    *held = &locker->tables[locker->table_count++];
    **held = (struct held_table){
        .id = id, .use = use, .locked_keys = (*held)->locked_keys, .marks = (*held)->marks
    };
    (*held)->marks.length = 0;
    use->lock.since = clock_coarse();
    backend_note_begin(locker->backend);
    (*held)->locked_keys.length = 0;
    return STATUS_OK;
}

/* How much longer a request that has waited so long holds a newcomer back; 0 or less if it does not. */
static int64_t time_held_back(const struct locker *locker, int64_t waited, bool is_consumer)
{
    if (!is_consumer)
        return QUEUE_WINDOW - waited % QUEUE_PERIOD;
    int64_t spell = QUEUE_WINDOW;
    for (; waited >= 2 * spell && 4 * spell <= locker->backend->settings->lock_timeout; spell *= 2)
        waited -= 2 * spell;
    return spell - waited % (2 * spell);
}

static bool is_ahead_in_queue(struct locker *locker, const struct table_use *other,
                              const struct table_use *own, bool is_consumer)
{
    if (own->lock.held != 0 || locker->backend->settings->lock_timeout == 0 ||
        (own->lock.wanted != 0 && own->lock.wanted_since <= other->lock.wanted_since))
        return false;
    int64_t now = clock_steady();
    int64_t left = time_held_back(locker, now - other->lock.wanted_since, is_consumer);
    if (left > 0)
        locker->backend->wake_at = clock_earlier(locker->backend->wake_at, now + left);
    return left > 0;
}

static bool find_blockers(struct locker *locker, const struct table_use *own, enum table_mode mode,
                          bool is_consumer)
{
    struct shared_state *shared = locker->backend->shared;
    int holders = 0;
    int ahead = NO_SLOT;
    for (const struct table_use *other = use_first(shared, use_table(shared, own), USE_LOCK); other != NULL;
         other = use_next(shared, other)) {
        if (other != own && (other->lock.held & conflicts[mode]) != 0)
            wait_add_blocker(locker, other->slot, holders++ == 0);
        else if (other != own && (other->lock.wanted & conflicts[mode]) != 0 &&
                 is_ahead_in_queue(locker, other, own, is_consumer))
            ahead = other->slot;
    }
    if (holders == 0 && ahead != NO_SLOT) {
        wait_add_blocker(locker, ahead, true);
        locker->is_only_queued = true;
    }
    return holders > 0 || ahead != NO_SLOT;
}

int table_lock_try(struct locker *locker, uint64_t id, enum table_mode mode, bool is_consumer,
                   struct held_table **held)
{
    *held = held_table_find(locker, id);
    if (*held == NULL)
        TRY(add_held_table(locker, id, held));
    if ((*held)->mode_step[mode] != 0)
        return STATUS_OK;
    struct table_use *use = (*held)->use;
    if (find_blockers(locker, use, mode, is_consumer)) {
        if (use->lock.wanted == 0)
            use->lock.wanted_since = clock_steady();
        use->lock.wanted = (uint8_t)BIT(mode);
        return STATUS_WAIT;
    }
    use->lock.held |= BIT(mode);
    use->lock.wanted = 0;
    (*held)->mode_step[mode] = locker->backend->step;
    return STATUS_OK;
}

int table_lock_test(struct locker *locker, uint64_t id, enum table_mode mode)
{
    struct table_state *table;
    TRY(shared_table(&locker->backend->store, id, &table));
    TRY(reap_table_holders(locker->backend, table));
    int holders = 0;
    for (const struct table_use *other = use_first(locker->backend->shared, table, USE_LOCK); other != NULL;
         other = use_next(locker->backend->shared, other)) {
        if (other->slot != locker->backend->store.slot && (other->lock.held & conflicts[mode]) != 0)
            wait_add_blocker(locker, other->slot, holders++ == 0);
    }
    return holders > 0 ? STATUS_WAIT : STATUS_OK;
}

void table_lock_stop_wanting(struct locker *locker)
{
    if (remote_abort_is_pending(locker->backend))
        return;
    for (int i = 0; i < locker->table_count; i++) {
        if (locker->tables[i].use->lock.wanted != 0) {
            locker->tables[i].use->lock.wanted = 0;
            wake_lock_waiters(locker->backend, locker->backend->store.slot, RELEASE_HELD);
        }
    }
}

struct table_request {
    struct locker *locker;
    uint64_t id;
    enum table_mode mode;
};

static int attempt_table(void *context)
{
    const struct table_request *request = context;
    struct held_table *held;
    return table_lock_try(request->locker, request->id, request->mode, false, &held);
}

int lock_table(struct locker *locker, const struct layout *layout, enum table_mode mode)
{
    const struct held_table *held = held_table_find(locker, layout->id);
    if (held != NULL && held->mode_step[mode] != 0)
        return STATUS_OK;
    return wait_for_lock(locker, layout, attempt_table, &(struct table_request){ locker, layout->id, mode });
}

int lock_table_until_end(struct locker *locker, const struct layout *layout, enum table_mode mode)
{
    TRY(lock_table(locker, layout, mode));
    held_table_find(locker, layout->id)->mode_step[mode] = locker->backend->first_step;
    return STATUS_OK;
}

void table_lock_hold_until_end(struct locker *locker, struct held_table *held)
{
    held->use->lock.held |= BIT(TABLE_HOLD);
    held->mode_step[TABLE_HOLD] = locker->backend->first_step;
}

/* Tells the table's consumers of rows that are free again and unchanged.
 * Naming more than that is harmless. */
static void announce_release(struct locker *locker, const struct held_table *held)
{
    struct table_state *table = use_table(locker->backend->shared, held->use);
    if (held->locked_too_many) {
        ring_invalidate(table);
    } else {
        struct slice key;
        for (struct slice keys = buffer_slice(&held->locked_keys); take_counted(&keys, &key);)
            ring_push(locker->backend->shared, table, key);
    }
    ring_wake_consumers(&locker->backend->store, table, held->row_locks);
}

static void forget_from(uint64_t *held_since, uint64_t step)
{
    if (*held_since >= step)
        *held_since = 0;
}

static void release_modes(struct held_table *held, uint64_t step)
{
    for (int mode = 0; mode < TABLE_MODE_COUNT; mode++) {
        forget_from(&held->mode_step[mode], step);
        if (held->mode_step[mode] == 0)
            held->use->lock.held &= ~BIT(mode);
    }
    if (held->mode_step[TABLE_SHARE] == 0)
        held->sharing_cursors = 0;
    if (held->use->lock.held == 0)
        held->locking_cursors = 0;
    forget_from(&held->all_rows_step, step);
    forget_from(&held->all_keys_step, step);
    forget_from(&held->redefined_step, step);

    held->use->lock.locks_rows = held->all_rows_step != 0;
    held->use->lock.locks_keys = held->all_keys_step != 0;
    held->use->lock.wanted = 0;
}

static void settle(struct locker *locker, struct held_table *held, uint64_t step, bool committed)
{
    if (held->row_locks > (committed ? held->changed_rows : 0) || held->all_rows_step != 0 ||
        held->cursor_locks > 0)
        announce_release(locker, held);
    if (committed && held->redefined_step != 0)
        table_wake_streams(locker->backend, use_table(locker->backend->shared, held->use));
    if (committed)
        row_counts_commit(locker, held);
    else
        row_counts_undo(locker, held, step);
}

void table_lock_release(struct locker *locker, uint64_t step, bool committed)
{
    for (struct held_table *held = locker->tables; held < locker->tables + locker->table_count; held++) {
        settle(locker, held, step, committed);
        if (step == 0)
            use_remove(locker->backend->shared, held->use);
        else
            release_modes(held, step);
    }
}

static void keep_only_cursor_locks(struct locker *locker, struct held_table *held)
{
    *held = (struct held_table){ .id = held->id,
                                 .use = held->use,
                                 .row_locks = held->cursor_locks,
                                 .cursor_locks = held->cursor_locks,
                                 .locking_cursors = held->locking_cursors,
                                 .sharing_cursors = held->sharing_cursors,
                                 .mode_step[TABLE_SHARE] =
                                     held->sharing_cursors != 0 ? locker->backend->first_step : 0,
                                 .locked_keys = held->locked_keys,
                                 .locked_too_many = held->locked_too_many,
                                 .counts.held = (int64_t)held->cursor_locks,
                                 .marks = held->marks };
    held->marks.length = 0;
    held->use->lock.rows_held = held->counts.held;
    table_lock_hold_until_end(locker, held);
    release_modes(held, locker->backend->first_step + 1);
}

int table_lock_pass_on(struct locker *locker, uint64_t cursors)
{
    int kept = 0;
    for (struct held_table *held = locker->tables; held < locker->tables + locker->table_count; held++) {
        settle(locker, held, 0, true);
        held->locking_cursors &= cursors;
        held->sharing_cursors &= cursors;
        if ((held->locking_cursors | held->sharing_cursors) == 0) {
            use_remove(locker->backend->shared, held->use);
            continue;
        }
        keep_only_cursor_locks(locker, held);
        struct held_table other = locker->tables[kept];
        locker->tables[kept++] = *held;
        *held = other;
    }
    return kept;
}

bool lock_share_for_cursor(struct locker *locker, const struct layout *layout)
{
    struct held_table *held = held_table_find(locker, layout->id);
    if (held == NULL || held->mode_step[TABLE_SHARE] == 0)
        return false;
    held->sharing_cursors |= UINT64_C(1) << locker->cursor;
    return true;
}

void locker_free(struct locker *locker)
{
    for (int i = 0; i < locker->table_capacity; i++) {
        buffer_free(&locker->tables[i].locked_keys);
        buffer_free(&locker->tables[i].marks);
    }
    buffer_free(&locker->taken);
    free(locker->tables);
}
