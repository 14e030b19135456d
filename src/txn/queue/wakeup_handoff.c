/* Deciding whether to wake another consumer. Each that is woken then sees the whole change ring, so the
 * passing ends. */
#include "txn/queue/wakeup_handoff.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "txn/lock/locker.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/latest.h"

static bool anyone_owes_handoff(struct shared_state *shared, const struct table_state *table)
{
    const struct table_use *use = use_first(shared, table, USE_CONSUMER);
    while (use != NULL && !use->consumer.owes_handoff)
        use = use_next(shared, use);
    return use != NULL;
}

/* STATUS_OK if a row named from `position` on is there and free, or a group may have a new head; else
 * STATUS_END. A row that is gone or held needs no second look: it is named again if it comes back. */
static int find_free_row(struct streams *streams, struct table_state *table, uint64_t position)
{
    if (ring_has_lost(table, position))
        return STATUS_OK;
    while (position < table->ring_head) {
        uint64_t vacated_tree;
        TRY(ring_read(streams->backend->shared, table, &position, &streams->backend->key, &vacated_tree));
        if (vacated_tree != 0)
            return STATUS_OK;
        struct record record;
        bool is_held = true;
        int status =
            latest_get_committed(streams->stage, table->id, buffer_slice(&streams->backend->key), &record);
        TRY(status == STATUS_OK ? row_lock_is_held(streams->locker, table, &record, &is_held)
                                : end_is_ok(status));
        if (!is_held)
            return STATUS_OK;
        table->ring_settled = position;
    }
    return STATUS_END;
}

static struct table_use *next_alike(struct shared_state *shared, struct table_use *other,
                                    const struct table_use *consumer)
{
    while (other != NULL && (other == consumer || !other->consumer.is_waiting ||
                             other->consumer.test_hash != consumer->consumer.test_hash))
        other = use_next(shared, other);
    return other;
}

static bool is_watched_by(struct shared_state *shared, struct table_use *first,
                          const struct table_use *consumer, int64_t due)
{
    struct table_use *other = next_alike(shared, first, consumer);
    while (other != NULL && (other->consumer.watches_for == 0 || other->consumer.watches_for > due))
        other = next_alike(shared, use_next(shared, other), consumer);
    return other != NULL;
}

void handoff_share_watch(struct streams *streams, struct table_use *consumer, uint64_t test_hash,
                         int64_t *due)
{
    struct shared_state *shared = streams->backend->shared;
    struct table_use *first = use_first(shared, use_table(shared, consumer), USE_CONSUMER);
    struct table_use *other;
    bool was_relied_on = consumer->consumer.test_hash != 0 &&
                         (consumer->consumer.watches_for != 0 || consumer->consumer.owes_handoff);
    consumer->consumer.watches_for = 0;
    if (consumer->consumer.is_waiting && test_hash != 0) {
        consumer->consumer.test_hash = test_hash;
        for (other = first; (other = next_alike(shared, other, consumer)) != NULL;
             other = use_next(shared, other))
            other->consumer.seen = consumer->consumer.seen;
        if (*due != FOREVER && is_watched_by(shared, first, consumer, *due))
            *due = FOREVER;
        consumer->consumer.watches_for = *due == FOREVER ? 0 : *due;
        return;
    }
    if (was_relied_on && *due != FOREVER && !is_watched_by(shared, first, consumer, *due) &&
        (other = next_alike(shared, first, consumer)) != NULL) {
        other->consumer.is_waiting = false;
        other->consumer.owes_handoff = true;
        store_wake(&streams->backend->store, other->slot);
    }
    consumer->consumer.test_hash = 0;
}

int handoff_finish(struct streams *streams, struct table_use *consumer)
{
    if (!consumer->consumer.owes_handoff)
        return STATUS_OK;
    consumer->consumer.owes_handoff = false;
    struct table_state *table = use_table(streams->backend->shared, consumer);
    const struct table_use *hindmost = ring_hindmost_waiter(streams->backend->shared, table);
    if (hindmost == NULL || anyone_owes_handoff(streams->backend->shared, table))
        return STATUS_OK;
    uint64_t seen = hindmost->consumer.seen;
    int status = find_free_row(streams, table, seen > table->ring_settled ? seen : table->ring_settled);
    if (status != STATUS_END)
        ring_wake_consumers(&streams->backend->store, table, 1);
    return end_is_ok(status);
}
