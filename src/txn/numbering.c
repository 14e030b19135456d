/* The numbers that rows are given: SYSKEYs, which a restore reserves, and identity values. A table's count of
 * those lives in the shared state, and each commit that used it stores it:
 *
 *     'I' table (8) -> count (8) */
#include "base/diag.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "txn/lock/locker.h"
#include "txn/parts.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/write.h"

#define GREATEST_RESTORED_SYSKEY (PROVISIONAL_SYSKEY / 2)

static int reserve(struct txn *txn, enum counter counter, uint64_t through)
{
    uint64_t last = counter_last(&txn->backend.store, counter);
    uint64_t first;
    return through <= last ? STATUS_OK : counter_take(&txn->backend.store, counter, through - last, &first);
}

int write_reserve_numbers(struct txn *txn, int64_t syskeys, uint64_t commits)
{
    if (syskeys < 0 || syskeys > GREATEST_RESTORED_SYSKEY)
        return diag_error(txn->backend.diag, ERR_BAD_SETTING, "A restored SYSKEY cannot be above %lld.",
                          (long long)GREATEST_RESTORED_SYSKEY);
    TRY(backend_latch(&txn->backend));
    int status = reserve(txn, COUNTER_SYSKEY, (uint64_t)syskeys);
    if (status == STATUS_OK)
        status = reserve(txn, COUNTER_COMMIT, commits);
    backend_unlatch(&txn->backend);
    return status;
}

int write_last_syskey(struct txn *txn, int64_t *last)
{
    TRY(backend_latch(&txn->backend));
    *last = (int64_t)counter_last(&txn->backend.store, COUNTER_SYSKEY);
    backend_unlatch(&txn->backend);
    return STATUS_OK;
}

static int load_identity_count(struct txn *txn, struct table_state *table)
{
    struct system_key key;
    struct slice stored;
    int status =
        tree_get(&txn->backend.store, TREE_SYSTEM, system_key(&key, RECORD_IDENTITY, table->id), &stored);
    TRY(end_is_ok(status));
    if (status == STATUS_OK && stored.length != sizeof table->identities_used)
        return backend_damaged(&txn->backend);
    table->identities_used = status == STATUS_OK ? get_u64(stored.data) : 0;
    order_stores();
    table->identity_is_known = store_may_write(&txn->backend.store);
    return STATUS_OK;
}

static int count_identities(struct txn *txn, uint64_t id, uint64_t taken, uint64_t *count)
{
    struct table_state *table;
    TRY(backend_latch(&txn->backend));
    int status = shared_table(&txn->backend.store, id, &table);
    if (status == STATUS_OK && !table->identity_is_known)
        status = load_identity_count(txn, table);
    if (status == STATUS_OK) {
        *count = table->identities_used;
        table->identities_used += taken;
    }
    backend_unlatch(&txn->backend);
    return status;
}

/* A definition may come to depend on the count, so a transaction that holds the table stores it. */
int write_identities_used(struct txn *txn, const struct layout *layout, uint64_t *count)
{
    TRY(count_identities(txn, layout->id, 0, count));
    struct held_table *held = held_table_find(&txn->locker, layout->id);
    if (held != NULL)
        held->uses_identity = true;
    return STATUS_OK;
}

int write_next_identity(struct txn *txn, const struct layout *layout, uint64_t *ordinal)
{
    TRY(count_identities(txn, layout->id, 1, ordinal));
    held_table_find(&txn->locker, layout->id)->uses_identity = true;
    return STATUS_OK;
}
