/* Opening, parking and closing a consumer. */
#include "txn/consumer.h"

#include <stdlib.h>

#include "storage/counter.h"
#include "txn/consumer_state.h"
#include "txn/ring.h"

static int claim_tables(struct consumer *consumer, struct table_state *table)
{
    struct link *link = &consumer->txn->link;
    TRY(board_claim(link, table, CLAIM_CONSUMER, &consumer->claim));
    TRY(ring_attach(link, table));
    const struct grouping *grouping = &consumer->options.grouping;
    if (grouping->parts > 0)
        consumer->claim->consumer.grouping_tree = consumer->options.order.layout->keys[grouping->key].tree;
    consumer->endings = table->endings;
    consumer->ring_position = table->ring_head;
    for (int i = 0; i < consumer->options.watched_count; i++) {
        TRY(board_table(link, consumer->options.watched[i], &table));
        TRY(board_claim(link, table, CLAIM_WATCHER, &consumer->watches[i]));
    }
    return STATUS_OK;
}

static int enrol(struct consumer *consumer)
{
    struct link *link = &consumer->txn->link;
    struct table_state *table;
    if (consumer->options.marks_writes)
        TRY(counter_take(link, COUNTER_WRITER, 1, &consumer->writer));
    if (!consumer->options.is_stream)
        return STATUS_OK;
    TRY(board_table(link, consumer->options.order.layout->id, &table));
    TRY(claim_tables(consumer, table));
    if (!consumer->options.after_last_row)
        return STATUS_OK;
    consumer->opened_at = counter_last(link, COUNTER_COMMIT);
    TRY(walk_resume(&consumer->walk, 0));
    int status = walk_skip_all(&consumer->walk);
    return first_error(status, walk_pause(&consumer->walk));
}

int consumer_open(struct txn *txn, const struct consumer_options *options, struct consumer **consumer)
{
    struct consumer *opened =
        calloc(1, sizeof *opened + (size_t)options->watched_count * sizeof(struct claim *));
    TRY_ALLOC(opened);
    opened->txn = txn;
    opened->options = *options;
    opened->groups =
        (struct groups){ .txn = txn, .layout = options->order.layout, .grouping = options->grouping };
    walk_init(&opened->walk, txn, &opened->options.order);
    alarms_init(&opened->alarms);
    scout_init(&opened->scout, &opened->options, &opened->walk, &opened->groups);
    opened->next = txn->consumers;
    txn->consumers = opened;
    int status = txn_enter(txn);
    if (status == STATUS_OK) {
        status = enrol(opened);
        txn_leave(txn);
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
    struct consumer **link = &consumer->txn->consumers;
    while (*link != consumer)
        link = &(*link)->next;
    *link = consumer->next;

    txn_drop_claim(consumer->txn, consumer->claim);
    for (int i = 0; i < consumer->options.watched_count; i++)
        txn_drop_claim(consumer->txn, consumer->watches[i]);
    walk_free(&consumer->walk);
    alarms_free(&consumer->alarms);
    groups_free(&consumer->groups);
    scout_free(&consumer->scout);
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
        consumer->is_listed || txn_is_inherited(consumer->txn))
        return false;
    consumer->claim->consumer.is_parked = true;
    return true;
}

bool consumer_resume(struct consumer *consumer)
{
    consumer->claim->consumer.is_parked = false;
    return claim_table(consumer->txn->board, consumer->claim)->endings == consumer->endings;
}

void consumer_rewind(struct consumer *consumer)
{
    if (consumer->options.is_stream)
        walk_rewind(&consumer->walk);
}
