/* Finding and locking the head of a group, for ORDERED PER. A group's entries lie together in the grouping
 * key. Where that has further columns they are not in the order of the table key, and the head is found by
 * reading them all. */
#include "txn/queue/groups.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "txn/lock/held_rows.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/queue/queue_scan.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/latest.h"

enum {
    ATTEMPTS_PER_STOP = 64,
    MOST_COUNTED = 4096 /* members, where held rows are not listed; a group with more is taken to be full */
};

void groups_free(struct groups *groups)
{
    buffer_free(&groups->prefix);
    buffer_free(&groups->end);
    buffer_free(&groups->other);
    buffer_free(&groups->head);
    buffer_free(&groups->noticed);
    buffer_free(&groups->copy);
    latest_free(&groups->cursor);
    free(groups->values);
}

static const struct layout_key *grouping_key(const struct groups *groups)
{
    return &groups->layout->keys[groups->grouping.key];
}

/* Equal for consumers that group alike, and never 0. */
static uint64_t grouping_tag(const struct groups *groups)
{
    return (grouping_key(groups)->tree * (LIMIT_KEY_PARTS + 1) + (uint64_t)groups->grouping.parts) * 2 +
           (groups->grouping.limit > 0);
}

static int find_prefix(struct groups *groups, const struct record *record, struct buffer *prefix)
{
    const struct layout *layout = groups->layout;
    if (groups->values == NULL)
        TRY_ALLOC(groups->values = calloc((size_t)layout->column_count + 1, sizeof *groups->values));
    TRY(layout_read_key(layout, groups->streams->backend->diag, record, groups->grouping.key,
                        groups->values));
    prefix->length = 0;
    for (int i = 0; i < groups->grouping.parts; i++) {
        const struct key_part *part = &grouping_key(groups)->parts[i];
        TRY(layout_append_part(prefix, layout, part, &groups->values[part->column]));
    }
    return STATUS_OK;
}

int groups_enter_row(struct groups *groups, struct record *record)
{
    TRY(record_keep(&groups->copy, record));
    return find_prefix(groups, record, &groups->prefix);
}

int groups_make_entry(struct groups *groups, const struct record *record, struct buffer *entry)
{
    TRY(find_prefix(groups, record, entry));
    entry->length = 0;
    if (groups->grouping.key != 0)
        TRY(layout_append_key(entry, groups->layout, groups->grouping.key, groups->values));
    return buffer_append_slice(entry, record->key);
}

int groups_enter_entry(struct groups *groups, struct slice key)
{
    size_t size = layout_prefix_size(groups->layout, groups->grouping.key, groups->grouping.parts, key);
    return size == 0 ? backend_damaged(groups->streams->backend)
                     : buffer_set(&groups->prefix, slice_of(key.data, size));
}

/* The cursor stops at one in some thousands of tombstones, and the next to pass that way jumps over them. So
 * the latch is let go, and the search made again. Each attempt goes a little further, in case nothing is
 * remembered. */
static int visit_from(struct groups *groups, struct slice start, member_fn *visit, void *context)
{
    struct latest_cursor *cursor = &groups->cursor;
    TRY(latest_seek(cursor, start));
    if (cursor->is_deleted) {
        TRY(buffer_set(&groups->end, buffer_slice(&groups->prefix)));
        key_past_prefix(&groups->end);
        TRY(latest_skip_deleted(cursor, (struct key_range){ .high = buffer_slice(&groups->end) }, false));
    }
    for (int stops = 0; slice_starts_with(cursor->key, buffer_slice(&groups->prefix));) {
        if (cursor->is_deleted && cursor->own_step == 0 && stops++ >= groups->attempts / ATTEMPTS_PER_STOP)
            return STATUS_AGAIN;
        struct slice table_key = cursor->key;
        if (!cursor->is_deleted && groups->grouping.key != 0 &&
            !table_key_of(cursor->key, cursor->value, &table_key))
            return backend_damaged(groups->streams->backend);
        if (!cursor->is_deleted)
            TRY(visit(groups, table_key, context));
        TRY(latest_next(cursor));
    }
    return STATUS_OK;
}

int groups_visit(struct groups *groups, struct slice start, member_fn *visit, void *context)
{
    TRY(latest_open(groups->streams->stage, grouping_key(groups)->tree, &groups->cursor));
    int status = end_is_ok(visit_from(groups, start, visit, context));
    latest_close(&groups->cursor);
    groups->attempts = status == STATUS_AGAIN ? groups->attempts + 1 : 0;
    return status;
}

/* `context` is a key: once a row is found before that, it does not matter which is the head. */
static int consider_as_head(struct groups *groups, struct slice table_key, void *context)
{
    const struct slice *enough = context;
    groups->has_met_own_row |= groups->cursor.commit == 0;
    if (groups->head.length == 0 || slice_compare(table_key, buffer_slice(&groups->head)) < 0)
        TRY(buffer_set(&groups->head, table_key));
    return groups->grouping.is_in_order || slice_compare(table_key, *enough) < 0 ? STATUS_END : STATUS_OK;
}

/* The head is left empty if the group is. */
static int find_head(struct groups *groups, struct slice enough)
{
    groups->head.length = 0;
    return groups_visit(groups, buffer_slice(&groups->prefix), consider_as_head, &enough);
}

/* Counts the held rows of the group in hand. Under ORDERED PER the transaction's own do not count. */
struct holder_count {
    const struct table_state *table;
    int count;
    int enough;
    int members;
};

static int count_member(struct groups *groups, struct slice table_key, void *context)
{
    struct holder_count *holders = context;
    struct record member = { .key = table_key, .commit = groups->cursor.commit };
    int status = row_lock_test(groups->streams->locker, holders->table, &member, ROW_UPDATE);
    TRY(status == STATUS_WAIT ? STATUS_OK : status);
    holders->count += status == STATUS_WAIT;
    if (groups->grouping.limit > 0 && ++holders->members > MOST_COUNTED)
        holders->count = holders->enough;
    return holders->count >= holders->enough ? STATUS_END : STATUS_OK;
}

static int count_listed(struct groups *groups, int slot, struct holder_count *holders)
{
    struct streams *streams = groups->streams;
    for (const struct held_row *row = NULL;
         (row = held_rows_next(streams->backend->shared, slot, row)) != NULL;) {
        struct record record;
        int status = row->table == holders->table->id
                         ? latest_get_committed(streams->stage, row->table, held_row_key(row), &record)
                         : STATUS_END;
        if (status == STATUS_OK) {
            TRY(find_prefix(groups, &record, &groups->other));
            holders->count += slice_equal(buffer_slice(&groups->other), buffer_slice(&groups->prefix));
        }
        TRY(end_is_ok(status));
    }
    return STATUS_OK;
}

/* Those who took all their rows under this grouping are counted by their locks on groups. If another has more
 * rows than its list holds, the group's rows are tested for the locks of others, and the transaction's own
 * are known by their places. */
static int count_holders(struct groups *groups, struct holder_count *holders)
{
    struct backend *backend = groups->streams->backend;
    struct slot_set listed = { 0 };
    bool is_unlisted = false;
    for (const struct table_use *use = use_first(backend->shared, holders->table, USE_LOCK); use != NULL;
         use = use_next(backend->shared, use)) {
        bool is_own = use->slot == backend->store.slot;
        if (use->lock.grouping == 0 || use->lock.grouping == grouping_tag(groups) ||
            (is_own && groups->grouping.limit == 0))
            continue;
        if (backend->shared->backends[use->slot].holds_unlisted_rows)
            is_unlisted |= !is_own;
        else
            slot_set_add(&listed, use->slot);
    }
    if (is_unlisted) {
        for (int slot = 0; slot < store_slot_limit(&backend->store); slot++) {
            if (slot != backend->store.slot)
                slot_set_add(&listed, slot);
        }
        TRY(groups_visit(groups, buffer_slice(&groups->prefix), count_member, holders));
    }
    for (int slot = slot_set_next(&listed, 0); slot >= 0; slot = slot_set_next(&listed, slot + 1)) {
        if (!is_unlisted || slot == backend->store.slot)
            TRY(count_listed(groups, slot, holders));
    }
    return groups->grouping.limit == 0
               ? STATUS_OK
               : row_lock_count_places(groups->streams->locker, grouping_tag(groups),
                                       buffer_slice(&groups->prefix), &listed, &holders->count);
}

int groups_is_full(struct groups *groups, const struct table_state *table, bool *is_full)
{
    struct holder_count holders = { .table = table,
                                    .enough = groups->grouping.limit > 0 ? groups->grouping.limit : 1 };
    int status = count_holders(groups, &holders);
    *is_full = holders.count >= holders.enough;
    return status;
}

int groups_admit(struct groups *groups, const struct table_state *table, struct record *record,
                 bool *is_admitted)
{
    *is_admitted = false;
    TRY(groups_enter_row(groups, record));
    int status =
        row_lock_test_group(groups->streams->locker, grouping_tag(groups), buffer_slice(&groups->prefix));
    if (status != STATUS_OK)
        return status == STATUS_WAIT ? STATUS_OK : status;
    TRY(find_head(groups, record->key));
    bool is_full = true;
    if (slice_equal(buffer_slice(&groups->head), record->key))
        TRY(groups_is_full(groups, table, &is_full));
    *is_admitted = !is_full;
    return STATUS_OK;
}

/* Nobody is told when a row that was never committed is let go. So such a row does not lock its group; and if
 * it takes a place, all consumers are to look again when the transaction ends. */
int groups_lock(struct groups *groups, struct held_table *held, const struct record *record,
                enum row_mode mode)
{
    struct locker *locker = groups->streams->locker;
    locker->grouping = grouping_tag(groups);
    int status = row_lock_try(locker, held, record, mode, SCOPE_STEP);
    locker->grouping = 0;
    TRY(status);
    if (groups->grouping.limit == 0)
        return record->commit == 0
                   ? STATUS_OK
                   : row_lock_take_group(locker, grouping_tag(groups), buffer_slice(&groups->prefix));
    if (record->commit == 0) {
        held->row_locks++;
        held->locked_too_many = true;
    }
    return row_lock_take_place(locker, grouping_tag(groups), buffer_slice(&groups->prefix));
}

static int notice_head(struct groups *groups, struct queue_scan *scan)
{
    if (slice_equal(buffer_slice(&groups->prefix), buffer_slice(&groups->noticed)))
        return STATUS_OK;
    TRY(buffer_set(&groups->noticed, buffer_slice(&groups->prefix)));
    TRY(find_head(groups, slice_of(NULL, 0)));
    return groups->head.length == 0 ? STATUS_OK : queue_scan_notice(scan, buffer_slice(&groups->head));
}

int groups_notice_row(struct groups *groups, struct slice table_key, struct queue_scan *scan)
{
    struct latest_row row;
    int status = latest_get(groups->streams->stage, groups->layout->id, table_key, &row);
    if (status != STATUS_OK)
        return end_is_ok(status);
    TRY(find_prefix(groups, &row.record, &groups->prefix));
    return notice_head(groups, scan);
}

int groups_notice_entry(struct groups *groups, struct slice key, struct queue_scan *scan)
{
    TRY(groups_enter_entry(groups, key));
    return notice_head(groups, scan);
}

int groups_enter_next(struct groups *groups, struct slice place)
{
    TRY(latest_open(groups->streams->stage, grouping_key(groups)->tree, &groups->cursor));
    int status = latest_seek(&groups->cursor, place);
    if (status == STATUS_OK)
        status = groups_enter_entry(groups, groups->cursor.key);
    latest_close(&groups->cursor);
    return status;
}

int groups_pass(struct groups *groups, struct buffer *place)
{
    TRY(buffer_set(place, buffer_slice(&groups->prefix)));
    key_past_prefix(place);
    return place->length == 0 ? STATUS_END : STATUS_OK;
}

int groups_notice_next(struct groups *groups, struct buffer *place, struct queue_scan *scan)
{
    TRY(groups_enter_next(groups, buffer_slice(place)));
    groups->noticed.length = 0;
    TRY(notice_head(groups, scan));
    return groups_pass(groups, place);
}
