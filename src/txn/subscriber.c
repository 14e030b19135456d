/* A subscriber copies the log a batch at a time. Its claim says how far it has copied, and the log is trimmed
 * behind the hindmost claim. */
#include "txn/subscriber.h"

#include <stdlib.h>

#include "storage/counter.h"
#include "txn/change_log.h"
#include "txn/pinned.h"

enum {
    SMALL_BATCH_BYTES = 2048, /* while it keeps up */
    LARGE_BATCH_BYTES = 64 * 1024,
    TRIM_AFTER_BYTES = 32 * 1024,
};

struct subscriber {
    struct txn *txn;
    const struct layout *layout;
    struct claim *claim;
    const struct table_state *table;
    uint64_t endings;
    uint64_t read_through; /* no commit up to this has more for it */
    uint64_t sync_commit;
    uint64_t untrimmed;
    struct tree_batch batch;
    int batch_read;
};

static int subscribe(struct subscriber *subscriber, struct snapshot *snapshot)
{
    struct txn *txn = subscriber->txn;
    struct table_state *table;
    if (snapshot != NULL) {
        snapshot_follow_present(snapshot);
        TRY(snapshot_pin(snapshot));
    }
    TRY(board_table(&txn->link, subscriber->layout->id, &table));
    TRY(board_claim(&txn->link, table, CLAIM_SUBSCRIBER, &subscriber->claim));
    subscriber->table = table;
    subscriber->endings = table->endings;
    subscriber->read_through = counter_last(&txn->link, COUNTER_COMMIT);
    subscriber->claim->subscriber.commit = subscriber->read_through + 1;
    subscriber->claim->subscriber.backlog_limit = txn->settings->backlog_limit;
    return STATUS_OK;
}

int subscriber_open(struct txn *txn, const struct layout *layout, struct snapshot *snapshot,
                    struct subscriber **subscriber)
{
    struct subscriber *opened = malloc(sizeof *opened);
    TRY_ALLOC(opened);
    *opened = (struct subscriber){ .txn = txn, .layout = layout, .batch.is_last = true };
    int status = txn_enter(txn);
    if (status == STATUS_OK) {
        status = subscribe(opened, snapshot);
        txn_leave(txn);
    }
    if (status == STATUS_OK && snapshot != NULL)
        status = txn_await_durable(txn, snapshot->sync_commit);
    if (status != STATUS_OK) {
        subscriber_close(opened);
        return status;
    }
    *subscriber = opened;
    return STATUS_OK;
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
    return subscriber->table->endings == subscriber->endings
               ? STATUS_OK
               : schema_stream_ended(subscriber->txn, subscriber->layout);
}

static int move_claim(struct subscriber *subscriber)
{
    struct claim *claim = subscriber->claim;
    for (int i = 0; i < subscriber->batch.count; i++) {
        const struct tree_entry *entry = &subscriber->batch.entries[i];
        if (entry->key.length != sizeof(struct log_key))
            return txn_damaged(subscriber->txn);
        uint64_t bytes = entry->key.length + entry->value.length;
        struct log_position position = log_position_of(entry->key.data);
        claim->subscriber.commit = position.commit;
        claim->subscriber.order = position.order + 1;
        claim->subscriber.backlog -= bytes < claim->subscriber.backlog ? bytes : claim->subscriber.backlog;
        subscriber->untrimmed += bytes;
    }
    return STATUS_OK;
}

static int read_log(struct subscriber *subscriber)
{
    struct txn *txn = subscriber->txn;
    struct claim *claim = subscriber->claim;
    struct table_state *table = claim_table(txn->board, claim);
    if (claim->subscriber.has_overflowed) {
        int status =
            diag_error(txn->diag, ERR_STREAM_OVERFLOW,
                       "The stream on %s fell more than %llu bytes behind, and has lost its place. Fetch "
                       "sooner, or raise STREAM_BACKLOG_LIMIT.",
                       subscriber->layout->name, (unsigned long long)claim->subscriber.backlog_limit);
        return diag_about(txn->diag, status, &subscriber->layout->stored_name, NULL, NULL);
    }
    if (table->last_commit <= subscriber->read_through)
        return STATUS_OK;

    struct log_key low;
    struct log_key high;
    struct tree_request request = {
        .tree = TREE_CHANGES,
        .low = log_key(&low, table->id,
                       (struct log_position){ claim->subscriber.commit, claim->subscriber.order }),
        .high = log_key(&high, table->id, LOG_END),
        .bytes = claim->subscriber.backlog < SMALL_BATCH_BYTES ? SMALL_BATCH_BYTES : LARGE_BATCH_BYTES,
    };
    TRY(tree_read(&txn->link, &request, &subscriber->batch));
    TRY(move_claim(subscriber));
    if (subscriber->batch.is_last)
        subscriber->read_through = table->last_commit;
    subscriber->sync_commit = table->last_sync_commit;
    if (subscriber->untrimmed >= TRIM_AFTER_BYTES)
        litter_note(txn->board, table);
    return STATUS_OK;
}

static int refill(struct subscriber *subscriber)
{
    struct txn *txn = subscriber->txn;
    subscriber->batch.count = 0;
    subscriber->batch_read = 0;
    TRY(txn_check_cancel(txn));
    TRY(txn_enter(txn));
    int status = read_log(subscriber);
    txn_leave(txn);
    if (subscriber->untrimmed >= TRIM_AFTER_BYTES) {
        subscriber->untrimmed = 0;
        litter_collect(txn, true);
    }
    return status == STATUS_OK && subscriber->batch.count == 0 ? STATUS_WAIT : status;
}

int subscriber_next(struct subscriber *subscriber, struct record *record)
{
    if (subscriber->batch_read == subscriber->batch.count)
        TRY(refill(subscriber));
    const struct tree_entry *entry = &subscriber->batch.entries[subscriber->batch_read++];
    *record = (struct record){ .row = entry->value, .commit = log_position_of(entry->key.data).commit };
    if (!take_counted(&record->row, &record->key))
        return txn_damaged(subscriber->txn);
    return txn_await_durable(
        subscriber->txn, record->commit < subscriber->sync_commit ? record->commit : subscriber->sync_commit);
}
