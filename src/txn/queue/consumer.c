/* Opening and closing a consumer, and parking one between the executions of its statement. */
#include "txn/queue/consumer.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "storage/store.h"
#include "txn/queue/consumer_state.h"
#include "txn/queue/due_timers.h"
#include "txn/queue/groups.h"
#include "txn/queue/queue_scan.h"
#include "txn/queue/skip_scan.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/change_ring.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

static int use_tables(struct consumer *consumer, struct table_state *table)
{
    struct store *store = &consumer->streams->backend->store;
    TRY(use_add(store, table, USE_CONSUMER, &consumer->use));
    TRY(ring_attach(store, table));
    const struct grouping *grouping = &consumer->options.grouping;
    if (grouping->parts > 0)
        consumer->use->consumer.grouping_tree = consumer->options.order.layout->keys[grouping->key].tree;

    consumer->ring_position = table->ring_head;
    for (int i = 0; i < consumer->options.watched_count; i++) {
        TRY(shared_table(store, consumer->options.watched[i], &table));
        TRY(use_add(store, table, USE_WATCHER, &consumer->watches[i]));
    }
    return STATUS_OK;
}

static int register_consumer(struct consumer *consumer)
{
    struct store *store = &consumer->streams->backend->store;
    struct table_state *table;
    if (consumer->options.marks_writes)
        TRY(counter_take(store, COUNTER_WRITER, 1, &consumer->writer));
    if (!consumer->options.is_stream)
        return STATUS_OK;
    TRY(shared_table(store, consumer->options.order.layout->id, &table));
    TRY(use_tables(consumer, table));
    if (!consumer->options.after_last_row)
        return STATUS_OK;
    consumer->opened_at = counter_last(store, COUNTER_COMMIT);
    TRY(queue_scan_resume(&consumer->scan));
    return queue_scan_skip_all(&consumer->scan);
}

int consumer_open(struct streams *streams, const struct consumer_options *options, struct consumer **consumer)
{
    struct consumer *opened =
        calloc(1, sizeof *opened + (size_t)options->watched_count * sizeof(struct table_use *));
    TRY_ALLOC(opened);
    opened->streams = streams;
    opened->options = *options;
    opened->groups =
        (struct groups){ .streams = streams, .layout = options->order.layout, .grouping = options->grouping };
    queue_scan_init(&opened->scan, streams->stage, &opened->options.order);
    timers_init(&opened->timers);
    opened->limit = (struct group_limit){ .groups = &opened->groups, .scan = &opened->scan };
    skip_scan_init(&opened->skip, &opened->options, &opened->scan, &opened->limit);
    opened->next = streams->consumers;
    streams->consumers = opened;
    int status = backend_latch(streams->backend);
    if (status == STATUS_OK) {
        status = register_consumer(opened);
        backend_unlatch(streams->backend);
    }
    if (status != STATUS_OK) {
        consumer_close(opened);
        return status;
    }
    *consumer = opened;
    return STATUS_OK;
}

void consumer_close(struct consumer *consumer)
{
    if (consumer == NULL)
        return;
    struct consumer **next = &consumer->streams->consumers;
    while (*next != consumer)
        next = &(*next)->next;
    *next = consumer->next;

    use_drop(consumer->streams->backend, consumer->use);
    for (int i = 0; i < consumer->options.watched_count; i++)
        use_drop(consumer->streams->backend, consumer->watches[i]);
    queue_scan_free(&consumer->scan);
    timers_free(&consumer->timers);
    groups_free(&consumer->groups);
    group_limit_free(&consumer->limit);
    skip_scan_free(&consumer->skip);
    buffer_free(&consumer->untaken_key);
    buffer_free(&consumer->taken_key);
    buffer_free(&consumer->taken_group);
    buffer_free(&consumer->own_writes);
    buffer_free(&consumer->copy);
    free(consumer);
}

bool consumer_park(struct consumer *consumer)
{
    const struct consumer_options *options = &consumer->options;
    if (!options->is_stream || options->after_last_row || options->marks_writes ||
        options->watched_count > 0 || !consumer->has_passed_rows || consumer->has_failed ||
        consumer->is_listed || store_is_inherited(&consumer->streams->backend->store))
        return false;
    consumer->use->consumer.is_parked = true;
    return true;
}

void consumer_resume(struct consumer *consumer)
{
    consumer->use->consumer.is_parked = false;
}

void consumer_rewind(struct consumer *consumer)
{
    if (consumer->options.is_stream)
        queue_scan_rewind(&consumer->scan);
}

void consumer_note_alter(struct consumer *consumer)
{
    consumer->options.test_hash = 0;
    consumer_rewind(consumer);
}
