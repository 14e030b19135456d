/* Finding the row with the least commit number. No commit can write an older one, so a row that was the
 * oldest of all, held or not, stays so until it changes. The shared state remembers that one. */
#include "txn/monitor/oldest_row.h"

#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/clock.h"
#include "base/status.h"
#include "storage/region/handle.h"
#include "storage/region/latch.h"
#include "storage/tree.h"
#include "txn/changelog/commit_times.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/versions.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

struct search {
    struct locker *locker;
    struct pin pin;
    uint64_t oldest; /* of the free rows so far, or UINT64_MAX */
    uint64_t oldest_held;
    struct buffer key;
};

static int test_held(struct search *search, const struct record *record, bool *is_held)
{
    struct backend *backend = search->locker->backend;
    TRY(backend_latch(backend));
    int status =
        row_lock_is_held(search->locker, use_table(backend->shared, search->pin.use), record, is_held);
    backend_unlatch(backend);
    return status;
}

static int read_through(struct search *search, struct version_reader *reader)
{
    TRY(version_seek(reader, (struct key_range){ 0 }, false));
    for (struct version_entry entry;;) {
        TRY(store_check_cancel(&reader->backend->store));
        TRY(version_next(reader, &entry));
        if (entry.commit >= search->oldest)
            continue;
        bool is_held;
        TRY(test_held(search, &(struct record){ .key = entry.key, .commit = entry.commit }, &is_held));
        if (!is_held) {
            search->oldest = entry.commit;
            TRY(buffer_set(&search->key, entry.key));
        } else if (entry.commit < search->oldest_held) {
            search->oldest_held = entry.commit;
        }
    }
}

/* STATUS_END unless the row that is remembered is still the answer. */
static int recall(struct search *search, const struct table_state *table)
{
    struct record row = { .key = slice_of(table->oldest.key, table->oldest.key_length) };
    bool is_held;
    if (row.key.length == 0)
        return STATUS_END;
    TRY(tree_get(&search->locker->backend->store, table->id, row.key, &row.row));
    if (!stored_split(&row.row, &row.commit) || row.commit != table->oldest.commit)
        return STATUS_END;
    TRY(row_lock_is_held(search->locker, table, &row, &is_held));
    search->oldest = is_held ? UINT64_MAX : row.commit;
    return is_held ? STATUS_END : STATUS_OK;
}

static void remember(const struct search *search, struct table_state *table)
{
    if (search->key.length == 0 || search->key.length > sizeof table->oldest.key ||
        search->oldest_held < search->oldest)
        return;
    table->oldest.key_length = 0;
    order_stores();
    memcpy(table->oldest.key, search->key.data, search->key.length);
    table->oldest.commit = search->oldest;
    order_stores();
    table->oldest.key_length = (uint8_t)search->key.length;
}

/* Leaves a pin if the table must be read. */
static int begin(struct search *search)
{
    struct store *store = &search->locker->backend->store;
    struct table_state *table;
    TRY(shared_table(store, search->pin.table, &table));
    int status = recall(search, table);
    if (status != STATUS_END)
        return status;
    TRY(use_add(store, table, USE_PIN, &search->pin.use));
    search->pin.commit = search->pin.use->pin.commit = table->last_commit;
    return STATUS_OK;
}

static int find_time(struct search *search, int64_t *time)
{
    struct backend *backend = search->locker->backend;
    TRY(backend_latch(backend));
    int status = begin(search);
    backend_unlatch(backend);
    if (status == STATUS_OK && search->pin.use != NULL) {
        struct version_reader reader = { .backend = backend, .pin = &search->pin, .tree = search->pin.table };
        status = end_is_ok(read_through(search, &reader));
        version_free(&reader);
    }
    TRY(status);
    TRY(backend_latch(backend));
    if (search->pin.use != NULL)
        remember(search, use_table(backend->shared, search->pin.use));
    status = search->oldest == UINT64_MAX ? STATUS_END : commit_times_find(backend, search->oldest, time);
    backend_unlatch(backend);
    return status;
}

int oldest_row_age(struct locker *locker, uint64_t table, int64_t *age)
{
    struct search search = { locker, { .table = table }, .oldest = UINT64_MAX, .oldest_held = UINT64_MAX };
    int64_t time = 0;
    int status = find_time(&search, &time);
    use_drop(locker->backend, search.pin.use);
    buffer_free(&search.key);
    *age = status == STATUS_OK ? MAX(clock_utc() - time, 0) : -1;
    return end_is_ok(status);
}
