/* Appending to a table's change log, and keeping count of its rows and bytes. */
#include "txn/changelog/change_log.h"

#include "base/buffer.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/changelog/subscription.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

bool log_read_entry(const struct tree_entry *stored, struct log_entry *entry)
{
    if (stored->key.length != sizeof(struct log_key))
        return false;
    const char *key = stored->key.data;
    entry->position =
        (struct log_position){ get_u64(key + sizeof(uint64_t)), get_u64(key + 2 * sizeof(uint64_t)) };
    entry->bytes = stored->key.length + stored->value.length;
    entry->record = (struct record){ .row = stored->value, .commit = entry->position.commit };
    struct slice *rest = &entry->record.row;
    return take_varint(rest, &entry->before.rows) && take_varint(rest, &entry->before.bytes) &&
           take_counted(rest, &entry->record.key);
}

/* A subscription's reader relies on the subscription's use. */
static bool needs_log(const struct table_use *use)
{
    return !use->subscriber.has_overflowed &&
           (use->kind != USE_SUBSCRIBER || use->subscriber.subscription == 0);
}

static struct log_position hindmost_among(struct shared_state *shared, const struct table_state *table,
                                          enum use_kind last_kind)
{
    struct log_position hindmost = LOG_END;
    for (enum use_kind kind = USE_SUBSCRIBER; kind <= last_kind; kind++) {
        for (const struct table_use *use = use_first(shared, table, kind); use != NULL;
             use = use_next(shared, use)) {
            if (needs_log(use) && log_is_before(use->subscriber.mark.position, hindmost))
                hindmost = use->subscriber.mark.position;
        }
    }
    return hindmost;
}

struct log_position log_hindmost(struct shared_state *shared, const struct table_state *table)
{
    return hindmost_among(shared, table, USE_BACKLOG);
}

bool log_is_followed(struct shared_state *shared, const struct table_state *table)
{
    return log_is_before(hindmost_among(shared, table, USE_SUBSCRIPTION), LOG_END);
}

int log_add_to_batch(struct backend *backend, struct write_batch *batch, uint64_t table, uint64_t order,
                     const struct record *record, bool has_new_syskey, uint64_t *bytes)
{
    struct log_key key;
    struct buffer *value = &backend->value;
    TRY(buffer_set(value, slice_of("\0\0", 2)));
    TRY(buffer_append_counted(value, record->key));
    size_t syskey_at = sizeof key + value->length - SYSKEY_SIZE;
    TRY(buffer_append_slice(value, record->row));
    *bytes = sizeof key + value->length;
    return batch_add(batch, &(struct batch_entry){ TREE_CHANGES, table,
                                                   log_key(&key, table, (struct log_position){ 0, order }),
                                                   buffer_slice(value),
                                                   ENTRY_HAS_COMMIT | (has_new_syskey ? ENTRY_HAS_SYSKEY : 0),
                                                   sizeof table, syskey_at });
}

int log_store_size(struct write_batch *batch, const struct table_state *table)
{
    struct system_key key;
    char size[sizeof table->logged];
    put_u64(size, table->logged.rows);
    put_u64(size + sizeof(uint64_t), table->logged.bytes);
    struct slice name = system_key(&key, RECORD_LOG_SIZE, table->id);
    return table->uses[USE_SUBSCRIPTION] == 0
               ? batch_delete(batch, TREE_SYSTEM, name)
               : batch_put(batch, TREE_SYSTEM, name, slice_of(size, sizeof size));
}

void log_announce(struct backend *backend, struct table_state *table)
{
    for (struct table_use *use = use_first(backend->shared, table, USE_SUBSCRIBER); use != NULL;
         use = use_next(backend->shared, use)) {
        if (needs_log(use) && log_is_past_limit(table, use))
            use->subscriber.has_overflowed = true;
        store_wake(&backend->store, use->slot);
    }
}

/* STATUS_END past the table's entries. */
static int entry_at(struct backend *backend, const struct tree_cursor *cursor, uint64_t table,
                    struct log_entry *entry)
{
    if (!log_read_entry(&cursor->entry, entry))
        return backend_damaged(backend);
    return get_u64(cursor->entry.key.data) == table ? STATUS_OK : STATUS_END;
}

/* For a log of format 1. Reads no more than the last commit's entries. */
static int pass_all(struct backend *backend, struct tree_cursor *cursor, uint64_t table,
                    struct log_mark *mark)
{
    struct log_key key;
    struct log_entry entry = { 0 };
    TRY(tree_cursor_seek_before(cursor, log_key(&key, table, LOG_END)));
    TRY(entry_at(backend, cursor, table, &entry));
    if (mark->position.commit < entry.position.commit)
        *mark = (struct log_mark){ { entry.position.commit, 0 }, entry.before };
    TRY(tree_cursor_seek(cursor, log_key(&key, table, mark->position)));
    for (;;) {
        TRY(entry_at(backend, cursor, table, &entry));
        log_pass(mark, &entry);
        store_note_progress(&backend->store);
        TRY(tree_cursor_step(cursor, false));
    }
}

int log_measure(struct backend *backend, struct table_state *table, struct log_mark mark)
{
    struct system_key key;
    struct slice size;
    int status = tree_get(&backend->store, TREE_SYSTEM, system_key(&key, RECORD_LOG_SIZE, table->id), &size);
    if (status == STATUS_OK && size.length != sizeof table->logged)
        return backend_damaged(backend);
    if (status == STATUS_OK)
        table->logged = (struct log_size){ get_u64(size.data), get_u64(size.data + sizeof(uint64_t)) };
    if (status != STATUS_END)
        return status;
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&backend->store, TREE_CHANGES, &cursor));
    status = end_is_ok(pass_all(backend, &cursor, table->id, &mark));
    tree_cursor_close(&cursor);
    TRY(status);
    table->logged = mark.passed;
    return STATUS_OK;
}

/* A writer that died may have left the totals a commit behind a channel cursor. */
static uint64_t behind(uint64_t logged, uint64_t passed)
{
    return logged > passed ? logged - passed : 0;
}

struct backlog log_backlog(const struct table_state *table, const struct table_use *use)
{
    struct log_size passed = use->subscriber.mark.passed;
    return (struct backlog){ .rows = behind(table->logged.rows, passed.rows) + use->subscriber.rows_in_hand,
                             .bytes =
                                 behind(table->logged.bytes, passed.bytes) + use->subscriber.bytes_in_hand,
                             .limit = use->subscriber.limit,
                             .has_overflowed = use->subscriber.has_overflowed };
}
