/* Each change of a counter is written to the log at once, so that no number is lost or repeated when a
 * process ends. A commit that holds the number comes later in the log, and makes it durable.
 *
 *     'I' counter (8)  ->  value (8), whether that has been taken (1) */
#include "txn/sequence.h"

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/status.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "storage/wal/record.h"
#include "storage/write_batch.h"
#include "txn/parts.h"
#include "txn/schema.h"
#include "txn/shm/backend.h"
#include "txn/shm/settings.h"
#include "value/value.h"

enum {
    RECORD_SIZE = sizeof(uint64_t) + 1
};

struct current_value {
    uint64_t counter;
    int64_t value;
};

static struct current_value *find_current(const struct txn *txn, uint64_t counter)
{
    struct current_value *values = (struct current_value *)txn->current_values.data;
    for (size_t i = 0; i < txn->current_values.length / sizeof *values; i++) {
        if (values[i].counter == counter)
            return &values[i];
    }
    return NULL;
}

bool sequence_current(const struct txn *txn, uint64_t counter, int64_t *value)
{
    const struct current_value *current = find_current(txn, counter);
    *value = current == NULL ? 0 : current->value;
    return current != NULL;
}

static int write_counter(struct txn *txn, const struct sequence_counter *counter, int64_t value,
                         bool is_taken)
{
    struct backend *backend = &txn->backend;
    struct system_key key;
    char record[RECORD_SIZE] = { [RECORD_SIZE - 1] = (char)is_taken };
    if (counter->schema_version != txn_schema_version(txn))
        return STATUS_AGAIN;
    put_u64(record, (uint64_t)value);
    TRY(backend_write(backend,
                      batch_put(&backend->batch, TREE_SYSTEM, system_key(&key, RECORD_IDENTITY, counter->id),
                                slice_of(record, sizeof record))));
    txn->sequence_commit = counter_last(&backend->store, COUNTER_COMMIT);
    if (!is_taken)
        return STATUS_OK;
    struct current_value *current = find_current(txn, counter->id);
    if (current == NULL)
        return buffer_append(&txn->current_values, &(struct current_value){ counter->id, value },
                             sizeof *current);
    current->value = value;
    return STATUS_OK;
}

static int find_next(struct txn *txn, const struct sequence_counter *counter, int64_t *value)
{
    struct system_key key;
    struct slice stored;
    int status =
        tree_get(&txn->backend.store, TREE_SYSTEM, system_key(&key, RECORD_IDENTITY, counter->id), &stored);
    TRY(end_is_ok(status));
    if (status == STATUS_OK && stored.length != RECORD_SIZE)
        return backend_damaged(&txn->backend);
    int128 next = status == STATUS_OK ? (int64_t)get_u64(stored.data) : counter->first;
    if (status == STATUS_OK ? stored.data[RECORD_SIZE - 1] != 0 : counter->first_is_taken)
        next += counter->increment;
    bool is_within = next >= counter->minimum && next <= counter->maximum;
    *value = is_within ? (int64_t)next : counter->increment > 0 ? counter->minimum : counter->maximum;
    return is_within || counter->cycles ? STATUS_OK : STATUS_END;
}

static int finish(struct txn *txn, int status)
{
    backend_unlatch(&txn->backend);
    if (txn->backend.store.merge_debt != 0)
        store_maintain(&txn->backend.store);
    return status;
}

int sequence_next(struct txn *txn, const struct sequence_counter *counter, bool takes, int64_t *value)
{
    TRY(backend_latch(&txn->backend));
    int status = find_next(txn, counter, value);
    return finish(txn, status == STATUS_OK && takes ? write_counter(txn, counter, *value, true) : status);
}

int sequence_set(struct txn *txn, const struct sequence_counter *counter, int64_t value, bool is_taken)
{
    TRY(backend_latch(&txn->backend));
    return finish(txn, write_counter(txn, counter, value, is_taken));
}

int sequence_await_durable(struct txn *txn)
{
    return txn->backend.settings->sync ? backend_await_durable(&txn->backend, txn->sequence_commit)
                                       : STATUS_OK;
}
