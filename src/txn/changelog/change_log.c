/* Appending to a table's change log, and keeping count of its rows and bytes. */
#include "txn/changelog/change_log.h"

#include <sys/param.h>

#include "base/buffer.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/changelog/subscription.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "value/datetime.h"

enum {
    ACTION_AT = 2,
    TIME_AT = 3,
    HEAD_BYTES = TIME_AT + sizeof(int64_t)
};

const char *log_action_name(enum log_action action)
{
    static const char *const names[] = {
        [LOG_INSERT] = "INSERT", [LOG_UPDATE] = "UPDATE", [LOG_DELETE] = "DELETE", [LOG_SNAPSHOT] = "SNAPSHOT"
    };
    return names[action];
}

static bool take_head(struct slice *value, struct log_entry *entry)
{
    if (value->length < HEAD_BYTES || value->data[0] != 0 || value->data[1] != 1)
        return take_varint(value, &entry->before.rows) && take_varint(value, &entry->before.bytes);
    entry->action = (enum log_action)(unsigned char)value->data[ACTION_AT];
    entry->time = (int64_t)get_u64(value->data + TIME_AT);
    *value = slice_from(*value, HEAD_BYTES);
    return entry->action <= LOG_DELETE && entry->time >= DATETIME_FIRST && entry->time <= DATETIME_LAST;
}

static bool take_difference(struct slice *value, struct log_entry *entry)
{
    return take_varint(value, &entry->shared_start) && take_varint(value, &entry->shared_end) &&
           take_counted(value, &entry->old_row) && entry->shared_start <= value->length &&
           entry->shared_end <= value->length - entry->shared_start;
}

bool log_read_entry(const struct tree_entry *stored, struct log_entry *entry)
{
    if (stored->key.length != sizeof(struct log_key))
        return false;
    const char *key = stored->key.data;
    uint64_t commit = get_u64(key + sizeof(uint64_t));
    *entry = (struct log_entry){ .position = { commit, get_u64(key + 2 * sizeof(uint64_t)) },
                                 .record = { .row = stored->value, .commit = commit },
                                 .bytes = stored->key.length + stored->value.length };
    struct slice *rest = &entry->record.row;
    if (!take_head(rest, entry) || !take_counted(rest, &entry->record.key))
        return false;
    if (entry->action == LOG_DELETE)
        entry->old_row = *rest;
    return entry->action != LOG_UPDATE || (get_u64(key) & log_id(0, LOG_CHANGES)) == 0 ||
           take_difference(rest, entry);
}

int log_complete_old_row(struct log_entry *entry, struct buffer *room)
{
    struct slice row = entry->record.row;
    if (entry->shared_start + entry->shared_end == 0)
        return STATUS_OK;
    TRY(buffer_set(room, slice_of(row.data, entry->shared_start)));
    TRY(buffer_append_slice(room, entry->old_row));
    TRY(buffer_append_slice(room, slice_from(row, row.length - entry->shared_end)));
    entry->old_row = buffer_slice(room);
    entry->shared_start = entry->shared_end = 0;
    return STATUS_OK;
}

static int encode_difference(struct buffer *out, struct slice old, struct slice row)
{
    size_t most = MIN(old.length, row.length);
    size_t start = 0;
    size_t end = 0;
    while (start < most && old.data[start] == row.data[start])
        start++;
    for (size_t step = sizeof(uint64_t);
         start + end + step <= most &&
         get_u64(old.data + old.length - end - step) == get_u64(row.data + row.length - end - step);)
        end += step;
    TRY(buffer_append_varint(out, start));
    TRY(buffer_append_varint(out, end));
    return buffer_append_counted(out, slice_of(old.data + start, old.length - start - end));
}

static int encode_through_key(struct buffer *out, const struct log_entry *entry)
{
    char head[HEAD_BYTES] = { 0, 1, (char)entry->action };
    put_u64(head + TIME_AT, (uint64_t)entry->time);
    TRY(buffer_append(out, head, sizeof head));
    return buffer_append_counted(out, entry->record.key);
}

static int encode_rows(struct buffer *out, const struct log_entry *entry)
{
    if (entry->action == LOG_UPDATE && entry->old_row.length > 0)
        TRY(encode_difference(out, entry->old_row, entry->record.row));
    return buffer_append_slice(out, entry->record.row);
}

int log_encode(struct buffer *out, const struct log_entry *entry)
{
    TRY(encode_through_key(out, entry));
    return encode_rows(out, entry);
}

int log_add_to_batch(struct backend *backend, struct write_batch *batch, uint64_t table, enum log_kind kind,
                     struct log_entry *entry, bool has_new_syskey)
{
    struct log_key key;
    struct buffer *value = &backend->value;
    value->length = 0;
    TRY(encode_through_key(value, entry));
    size_t syskey_at = sizeof key + value->length - SYSKEY_SIZE;
    TRY(encode_rows(value, entry));
    entry->bytes = sizeof key + value->length;
    unsigned flags = (entry->position.commit == 0 ? ENTRY_HAS_COMMIT | ENTRY_HAS_TIME : 0) |
                     (has_new_syskey ? ENTRY_HAS_SYSKEY : 0);
    return batch_add(batch, &(struct batch_entry){
                                TREE_CHANGES, table, log_key(&key, log_id(table, kind), entry->position),
                                buffer_slice(value), flags, sizeof table, syskey_at, TIME_AT });
}

/* A subscription's reader relies on the subscription's use. */
static bool needs_log(const struct table_use *use, enum log_kind kind)
{
    return use->subscriber.log == kind && !use->subscriber.has_overflowed &&
           (use->kind != USE_SUBSCRIBER || use->subscriber.subscription == 0);
}

struct log_position log_hindmost(struct shared_state *shared, const struct table_state *table,
                                 enum log_kind kind)
{
    struct log_position hindmost = LOG_END;
    for (enum use_kind reader = USE_SUBSCRIBER; reader <= USE_BACKLOG; reader++) {
        for (const struct table_use *use = use_first(shared, table, reader); use != NULL;
             use = use_next(shared, use)) {
            const struct log_mark *start =
                reader == USE_SUBSCRIBER ? &use->subscriber.mark : &use->subscriber.kept;
            if (needs_log(use, kind) && log_is_before(start->position, hindmost))
                hindmost = start->position;
        }
    }
    return hindmost;
}

bool log_has_subscription(struct shared_state *shared, const struct table_state *table, enum log_kind kind)
{
    const struct table_use *use = use_first(shared, table, USE_SUBSCRIPTION);
    while (use != NULL && use->subscriber.log != kind)
        use = use_next(shared, use);
    return use != NULL;
}

int log_store_size(struct shared_state *shared, struct write_batch *batch, const struct table_state *table,
                   enum log_kind kind)
{
    struct system_key key;
    char size[sizeof(struct log_size)];
    put_u64(size, table->logged[kind].rows);
    put_u64(size + sizeof(uint64_t), table->logged[kind].bytes);
    struct slice name = system_key(&key, RECORD_LOG_SIZE, log_id(table->id, kind));
    return log_has_subscription(shared, table, kind)
               ? batch_put(batch, TREE_SYSTEM, name, slice_of(size, sizeof size))
               : batch_delete(batch, TREE_SYSTEM, name);
}

void log_announce(struct backend *backend, struct table_state *table, enum log_kind kind)
{
    for (struct table_use *use = use_first(backend->shared, table, USE_SUBSCRIBER); use != NULL;
         use = use_next(backend->shared, use)) {
        if (needs_log(use, kind) && log_is_past_limit(table, use))
            use->subscriber.has_overflowed = true;
        if (use->subscriber.log == kind)
            store_wake(&backend->store, use->slot);
    }
    if (!log_is_before(log_hindmost(backend->shared, table, kind), LOG_END))
        table->is_followed[kind] = false;
}

/* STATUS_END past the log's entries. */
static int entry_at(struct backend *backend, const struct tree_cursor *cursor, uint64_t log,
                    struct log_entry *entry)
{
    if (!log_read_entry(&cursor->entry, entry))
        return backend_damaged(backend);
    return get_u64(cursor->entry.key.data) == log ? STATUS_OK : STATUS_END;
}

/* For a log of format 1. Reads no more than the last commit's entries. */
static int pass_all(struct backend *backend, struct tree_cursor *cursor, uint64_t log, struct log_mark *mark)
{
    struct log_key key;
    struct log_entry entry = { 0 };
    TRY(tree_cursor_seek_before(cursor, log_key(&key, log, LOG_END)));
    TRY(entry_at(backend, cursor, log, &entry));
    if (mark->position.commit < entry.position.commit)
        *mark = (struct log_mark){ { entry.position.commit, 0 }, entry.before, 0 };
    TRY(tree_cursor_seek(cursor, log_key(&key, log, mark->position)));
    for (;;) {
        TRY(entry_at(backend, cursor, log, &entry));
        log_pass(mark, &entry);
        store_note_progress(&backend->store);
        TRY(tree_cursor_step(cursor, false));
    }
}

int log_measure(struct backend *backend, const struct table_use *subscription)
{
    struct table_state *table = use_table(backend->shared, subscription);
    struct log_size *logged = &table->logged[subscription->subscriber.log];
    uint64_t log = log_id(table->id, subscription->subscriber.log);
    struct system_key key;
    struct slice size;
    int status = tree_get(&backend->store, TREE_SYSTEM, system_key(&key, RECORD_LOG_SIZE, log), &size);
    if (status == STATUS_OK && size.length != sizeof *logged)
        return backend_damaged(backend);
    if (status == STATUS_OK)
        *logged = (struct log_size){ get_u64(size.data), get_u64(size.data + sizeof(uint64_t)) };
    if (status != STATUS_END)
        return status;
    struct tree_cursor cursor;
    struct log_mark mark = subscription->subscriber.mark;
    TRY(tree_cursor_open(&backend->store, TREE_CHANGES, &cursor));
    status = end_is_ok(pass_all(backend, &cursor, log, &mark));
    tree_cursor_close(&cursor);
    TRY(status);
    *logged = mark.passed;
    return STATUS_OK;
}

int log_next_time(struct backend *backend, const struct table_use *use, int64_t *time)
{
    uint64_t log = log_id(use_table(backend->shared, use)->id, use->subscriber.log);
    struct log_key key;
    struct log_entry entry = { 0 };
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&backend->store, TREE_CHANGES, &cursor));
    int status = tree_cursor_seek(&cursor, log_key(&key, log, use->subscriber.mark.position));
    if (status == STATUS_OK)
        status = entry_at(backend, &cursor, log, &entry);
    tree_cursor_close(&cursor);
    *time = entry.time;
    return status;
}

/* A writer that died may have left the totals a commit behind a channel cursor. */
static uint64_t behind(uint64_t logged, uint64_t passed)
{
    return logged > passed ? logged - passed : 0;
}

struct backlog log_backlog(const struct table_state *table, const struct table_use *use)
{
    struct log_size logged = table->logged[use->subscriber.log];
    struct log_size passed = use->subscriber.mark.passed;
    return (struct backlog){ .rows = behind(logged.rows, passed.rows) + use->subscriber.rows_in_hand,
                             .bytes = behind(logged.bytes, passed.bytes) + use->subscriber.bytes_in_hand,
                             .limit = use->subscriber.limit,
                             .has_overflowed = use->subscriber.has_overflowed };
}
