/* Reading a tree at a snapshot, a batch at a time. A merge may move entries from the tree to the saved
 * versions whenever the latch is free. So both are read under one hold of it, and both are read again as
 * soon as either batch runs out. */
#include "txn/mvcc/versions.h"

#include "base/buffer.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

enum {
    VERSION_PREFIX = 3 * sizeof(uint64_t),
    FIRST_BATCH_BYTES = 1024, /* most ranges are short, and many readers want only the first row */
    BATCH_GROWTH = 8,
    LARGEST_BATCH_BYTES = 128 * 1024,
};

int version_seek(struct version_reader *reader, struct key_range range, bool backward)
{
    reader->backward = backward;
    reader->batch_bytes = FIRST_BATCH_BYTES;
    reader->present.count = 0;
    reader->present.is_last = false;
    reader->present_read = 0;
    reader->last_key = slice_of(NULL, 0);
    TRY(buffer_set(&reader->low, range.low));
    return buffer_set(&reader->high, range.high);
}

static bool may_have_versions(struct backend *backend, const struct pin *pin)
{
    return pin->commit < use_table(backend->shared, pin->use)->last_commit &&
           pin->commit < tree_merged_commit(&backend->store);
}

static int read_versions(struct version_reader *reader, struct tree_request request)
{
    const struct pin *pin = reader->pin;
    TRY(version_key(&reader->version_low, pin->table, pin->commit, reader->tree, request.low));
    TRY(version_key(&reader->version_high, pin->table, pin->commit, reader->tree + (request.high.length == 0),
                    request.high));
    request.tree = TREE_VERSIONS;
    request.as_of = 0;
    request.low = buffer_slice(&reader->version_low);
    request.high = buffer_slice(&reader->version_high);
    TRY(tree_read(&reader->backend->store, &request, &reader->versions));
    for (int i = 0; i < reader->versions.count; i++)
        reader->versions.entries[i].key = slice_from(reader->versions.entries[i].key, VERSION_PREFIX);
    return STATUS_OK;
}

static int read_batches(struct version_reader *reader)
{
    struct tree_request request = { reader->tree,     buffer_slice(&reader->low), buffer_slice(&reader->high),
                                    reader->backward, reader->batch_bytes,        reader->pin->commit };
    reader->commit = reader->pin->commit;
    reader->present_read = 0;
    reader->versions_read = 0;
    reader->versions.count = 0;
    reader->versions.is_last = true;
    TRY(tree_read(&reader->backend->store, &request, &reader->present));
    return may_have_versions(reader->backend, reader->pin) ? read_versions(reader, request) : STATUS_OK;
}

static int refill(struct version_reader *reader)
{
    if (reader->last_key.length > 0) {
        TRY(buffer_set(reader->backward ? &reader->high : &reader->low, reader->last_key));
        if (!reader->backward)
            TRY(buffer_append_byte(&reader->low, 0));
        reader->last_key = slice_of(NULL, 0);
        reader->batch_bytes *= BATCH_GROWTH;
        if (reader->batch_bytes > LARGEST_BATCH_BYTES)
            reader->batch_bytes = LARGEST_BATCH_BYTES;
    }
    TRY(store_check_cancel(&reader->backend->store));
    TRY(backend_latch(reader->backend));
    int status = read_batches(reader);
    backend_unlatch(reader->backend);
    return status;
}

/* Of two entries with one key, the version is the one that the snapshot sees. */
static const struct tree_entry *take_nearer(struct version_reader *reader, bool has_present)
{
    const struct tree_entry *version = &reader->versions.entries[reader->versions_read];
    int order =
        has_present ? slice_compare(reader->present.entries[reader->present_read].key, version->key) : 0;
    if (has_present && (reader->backward ? order > 0 : order < 0))
        return &reader->present.entries[reader->present_read++];
    reader->present_read += has_present && order == 0;
    reader->versions_read++;
    return version;
}

int version_next(struct version_reader *reader, struct version_entry *entry)
{
    for (;;) {
        bool has_present = reader->present_read < reader->present.count;
        bool has_version = reader->versions_read < reader->versions.count;
        if ((!has_present && !reader->present.is_last) || (!has_version && !reader->versions.is_last)) {
            TRY(refill(reader));
            continue;
        }
        if (!has_present && !has_version)
            return STATUS_END;
        const struct tree_entry *next =
            has_version ? take_nearer(reader, has_present) : &reader->present.entries[reader->present_read++];
        reader->last_key = next->key;
        if (next->value.data == NULL)
            continue;
        entry->key = next->key;
        entry->value = next->value;
        if (!stored_split(&entry->value, &entry->commit))
            return backend_damaged(reader->backend);
        if (entry->commit <= reader->commit)
            return STATUS_OK;
    }
}

int version_take_ready(struct version_reader *reader, struct record *records, int capacity)
{
    if (reader->versions_read < reader->versions.count || !reader->versions.is_last)
        return 0;
    const struct tree_entry *entries = &reader->present.entries[reader->present_read];
    int ready = reader->present.count - reader->present_read;
    int most = ready < capacity ? ready : capacity;
    uint64_t last_visible = reader->commit;
    int count = 0;
    for (; count < most; count++) {
        struct record *record = &records[count];
        struct slice value = entries[count].value;
        if (!stored_split(&value, &record->commit) || record->commit > last_visible ||
            !take_varint(&value, &record->writer))
            break;
        record->key = entries[count].key;
        record->row = value;
    }
    if (count > 0)
        reader->last_key = entries[count - 1].key;
    reader->present_read += count;
    return count;
}

void version_free(struct version_reader *reader)
{
    buffer_free(&reader->low);
    buffer_free(&reader->high);
    buffer_free(&reader->version_low);
    buffer_free(&reader->version_high);
    tree_batch_free(&reader->present);
    tree_batch_free(&reader->versions);
}

static int find_version(struct backend *backend, const struct pin *pin, struct slice key, struct slice *value)
{
    if (!may_have_versions(backend, pin))
        return STATUS_END;
    TRY(version_key(&backend->key, pin->table, pin->commit, pin->table, key));
    return tree_get(&backend->store, TREE_VERSIONS, buffer_slice(&backend->key), value);
}

static int get_as_pinned(struct backend *backend, const struct pin *pin, struct slice key,
                         struct buffer *copy, struct record *record)
{
    struct slice value;
    uint64_t commit;
    int status = find_version(backend, pin, key, &value);
    TRY(status == STATUS_END ? tree_get_as_of(&backend->store, pin->table, pin->commit, key, &value)
                             : status);
    TRY(buffer_set(copy, value));
    value = buffer_slice(copy);
    if (!stored_split(&value, &commit) || !record_of(key, value, commit, record))
        return backend_damaged(backend);
    return commit <= pin->commit ? STATUS_OK : STATUS_END;
}

int version_get(struct backend *backend, const struct pin *pin, struct slice key, struct buffer *copy,
                struct record *record)
{
    TRY(store_check_cancel(&backend->store));
    TRY(backend_latch(backend));
    int status = get_as_pinned(backend, pin, key, copy, record);
    backend_unlatch(backend);
    return status;
}
