/* Sampling a table for the planner. A B-tree can say how far along a key lies, but not which key lies so far
 * along, so each place is found by bisecting the bytes that come after what the first and the last key share.
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/status.h"
#include "storage/btree/btree_cursor.h"
#include "storage/tree.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/scan.h"
#include "txn/shm/backend.h"
#include "txn/table/layout.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

enum {
    PLACES = 32,
    READ_BYTES = 4096,
    MOST_BISECTIONS = 40
};

struct sampler {
    struct backend *backend;
    uint64_t tree;
    sample_fn *take;
    void *context;
    struct tree_batch batch;
    struct buffer key;  /* what all keys begin with, and then a number */
    struct buffer last; /* of the last row taken, and a zero byte */
    uint64_t low;
    uint64_t high;
    int64_t own_rows;
};

static int read_from(struct sampler *sampler, struct slice low, bool backward)
{
    struct tree_request request = { sampler->tree, low, .backward = backward, .bytes = READ_BYTES,
                                    .as_of = LATEST };
    TRY(backend_latch(sampler->backend));
    int status = tree_read(&sampler->backend->store, &request, &sampler->batch);
    backend_unlatch(sampler->backend);
    return status == STATUS_OK && sampler->batch.count == 0 ? STATUS_END : status;
}

static uint64_t number_after(struct slice key, size_t shared)
{
    char bytes[sizeof(uint64_t)] = { 0 };
    memcpy(bytes, key.data + shared, MIN(sizeof bytes, key.length - shared));
    return get_u64(bytes);
}

static int find_ends(struct sampler *sampler)
{
    TRY(read_from(sampler, slice_of(NULL, 0), false));
    TRY(buffer_set(&sampler->key, sampler->batch.entries[0].key));
    TRY(read_from(sampler, slice_of(NULL, 0), true));
    struct slice last = sampler->batch.entries[0].key;
    size_t shared = 0;
    while (shared < MIN(last.length, sampler->key.length) && last.data[shared] == sampler->key.data[shared])
        shared++;
    sampler->low = number_after(buffer_slice(&sampler->key), shared);
    sampler->high = number_after(last, shared);
    sampler->key.length = shared;
    return buffer_append_u64(&sampler->key, sampler->low);
}

static int find_place(struct sampler *sampler, int place)
{
    double wanted = (double)place / PLACES;
    uint64_t low = sampler->low;
    uint64_t high = sampler->high;
    double found = 0;
    for (int i = 0; i < MOST_BISECTIONS && low < high && fabs(found - wanted) * PLACES > 0.25; i++) {
        uint64_t middle = low + (high - low) / 2;
        put_u64(sampler->key.data + sampler->key.length - sizeof middle, middle);
        TRY(backend_latch(sampler->backend));
        int status =
            tree_position(&sampler->backend->store, sampler->tree, buffer_slice(&sampler->key), &found);
        backend_unlatch(sampler->backend);
        TRY(status);
        *(found < wanted ? &low : &high) = middle;
    }
    sampler->low = low;
    return STATUS_OK;
}

/* No row is taken twice. */
static int take_rows(struct sampler *sampler)
{
    struct slice place = buffer_slice(&sampler->key);
    struct slice last = buffer_slice(&sampler->last);
    TRY(read_from(sampler, last.length == 0 || slice_compare(last, place) > 0 ? last : place, false));
    for (int i = 0; i < MIN(sampler->batch.count, SAMPLE_NEIGHBOURS); i++) {
        struct tree_entry entry = sampler->batch.entries[i];
        struct record record;
        uint64_t commit;
        if (entry.value.data != NULL && stored_split(&entry.value, &commit) &&
            record_of(entry.key, entry.value, commit, &record))
            TRY(sampler->take(sampler->context, &record));
        TRY(buffer_set(&sampler->last, entry.key));
    }
    return buffer_append_byte(&sampler->last, 0);
}

static int sample_tree(struct sampler *sampler, double rows)
{
    TRY(find_ends(sampler));
    for (int place = 0; place < PLACES; place++) {
        if (rows > PLACES * SAMPLE_NEIGHBOURS)
            TRY(find_place(sampler, place));
        TRY(take_rows(sampler));
    }
    return STATUS_OK;
}

static int take_own_row(void *context, const struct write_entry *entry)
{
    struct sampler *sampler = context;
    struct record record;
    if (sampler->own_rows++ == (int64_t)PLACES * SAMPLE_NEIGHBOURS)
        return STATUS_END;
    return (entry->flags & WRITE_DELETES) == 0 && record_of(entry->key, entry->value, 0, &record)
               ? sampler->take(sampler->context, &record)
               : STATUS_OK;
}

/* Of a table that the transaction has mostly filled itself, only the first rows are taken. */
int scan_sample(struct mvcc *mvcc, const struct layout *layout, double rows, sample_fn *take, void *context)
{
    struct sampler sampler = { mvcc->backend, layout->id, take, .context = context };
    struct write_tree *own = write_set_tree(mvcc->stage->writes, layout->id);
    int status = own != NULL && 2 * (double)own->added_rows > rows
                     ? write_set_each(mvcc->stage->writes, own, take_own_row, &sampler)
                     : sample_tree(&sampler, rows);
    tree_batch_free(&sampler.batch);
    buffer_free(&sampler.key);
    buffer_free(&sampler.last);
    return end_is_ok(status);
}
