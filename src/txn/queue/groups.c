/* Finding and locking the head of a group, for ORDERED PER. A group's entries lie together in the grouping
 * key. Where that has further columns they are not in the order of the table key, and the head is found by
 * reading them all. */
#include "txn/queue/groups.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/queue/queue_scan.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"
#include "txn/writeset/latest.h"

enum {
    ATTEMPTS_PER_STOP = 64
};

/* Looks at one row of the group in hand. STATUS_END says that no more are needed. */
typedef int member_fn(struct groups *groups, struct slice table_key, void *context);

void groups_free(struct groups *groups)
{
    buffer_free(&groups->prefix);
    buffer_free(&groups->end);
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
    return grouping_key(groups)->tree * (LIMIT_KEY_PARTS + 1) + (uint64_t)groups->grouping.parts;
}

static int take_group_of_row(struct groups *groups, const struct record *record)
{
    const struct layout *layout = groups->layout;
    if (groups->values == NULL)
        TRY_ALLOC(groups->values = calloc((size_t)layout->column_count + 1, sizeof *groups->values));
    TRY(layout_read_all(layout, groups->streams->backend->diag, record, groups->values));
    groups->prefix.length = 0;
    for (int i = 0; i < groups->grouping.parts; i++) {
        const struct key_part *part = &grouping_key(groups)->parts[i];
        TRY(layout_append_part(&groups->prefix, layout, part, &groups->values[part->column]));
    }
    return STATUS_OK;
}

static int take_group_of_entry(struct groups *groups, struct slice key)
{
    size_t size = layout_prefix_size(groups->layout, groups->grouping.key, groups->grouping.parts, key);
    return size == 0 ? backend_damaged(groups->streams->backend)
                     : buffer_set(&groups->prefix, slice_of(key.data, size));
}

/* The cursor stops at one in some thousands of tombstones, and the next to pass that way jumps over them. So
 * the latch is let go, and the search made again. Each attempt goes a little further, in case nothing is
 * remembered. */
static int visit_from_first(struct groups *groups, member_fn *visit, void *context)
{
    struct latest_cursor *cursor = &groups->cursor;
    TRY(latest_seek(cursor, buffer_slice(&groups->prefix)));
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

static int visit_members(struct groups *groups, member_fn *visit, void *context)
{
    TRY(latest_open(groups->streams->stage, grouping_key(groups)->tree, &groups->cursor));
    int status = end_is_ok(visit_from_first(groups, visit, context));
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
    return groups->grouping.is_in_key_order || slice_compare(table_key, *enough) < 0 ? STATUS_END : STATUS_OK;
}

/* The head is left empty if the group is. */
static int find_head(struct groups *groups, struct slice enough)
{
    groups->head.length = 0;
    return visit_members(groups, consider_as_head, &enough);
}

struct holder_search {
    const struct table_state *table;
    bool is_held;
};

static int test_member(struct groups *groups, struct slice table_key, void *context)
{
    struct holder_search *search = context;
    struct record member = { .key = table_key, .commit = groups->cursor.commit };
    int status = row_lock_test(groups->streams->locker, search->table, &member, ROW_SHARE);
    search->is_held = status == STATUS_WAIT;
    return search->is_held ? STATUS_END : status;
}

static bool others_group_alike(const struct groups *groups, const struct table_state *table)
{
    struct streams *streams = groups->streams;
    for (const struct table_use *use = use_first(streams->backend->shared, table, USE_LOCK); use != NULL;
         use = use_next(streams->backend->shared, use)) {
        if (use->slot != streams->backend->store.slot && use->lock.grouping != 0 &&
            use->lock.grouping != grouping_tag(groups))
            return false;
    }
    return true;
}

int groups_admit(struct groups *groups, const struct table_state *table, struct record *record,
                 bool *is_admitted)
{
    *is_admitted = false;
    TRY(record_keep(&groups->copy, record));
    TRY(take_group_of_row(groups, record));
    int status =
        row_lock_test_group(groups->streams->locker, grouping_tag(groups), buffer_slice(&groups->prefix));
    if (status != STATUS_OK)
        return status == STATUS_WAIT ? STATUS_OK : status;
    TRY(find_head(groups, record->key));
    if (!slice_equal(buffer_slice(&groups->head), record->key))
        return STATUS_OK;
    struct holder_search search = { table, false };
    if (!others_group_alike(groups, table))
        TRY(visit_members(groups, test_member, &search));
    *is_admitted = !search.is_held;
    return STATUS_OK;
}

/* Nobody is told when a row that was never committed is let go, so such a row must not lock its group. */
int groups_lock(struct groups *groups, struct held_table *held, const struct record *record,
                enum row_mode mode)
{
    groups->streams->locker->grouping = grouping_tag(groups);
    int status = row_lock_try(groups->streams->locker, held, record, mode, SCOPE_STEP);
    groups->streams->locker->grouping = 0;
    TRY(status);
    return record->commit == 0 ? STATUS_OK
                               : row_lock_take_group(groups->streams->locker, grouping_tag(groups),
                                                     buffer_slice(&groups->prefix));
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
    TRY(take_group_of_row(groups, &row.record));
    return notice_head(groups, scan);
}

int groups_notice_entry(struct groups *groups, struct slice key, struct queue_scan *scan)
{
    TRY(take_group_of_entry(groups, key));
    return notice_head(groups, scan);
}

int groups_notice_next(struct groups *groups, struct buffer *place, struct queue_scan *scan)
{
    TRY(latest_open(groups->streams->stage, grouping_key(groups)->tree, &groups->cursor));
    int status = latest_seek(&groups->cursor, buffer_slice(place));
    if (status == STATUS_OK)
        status = take_group_of_entry(groups, groups->cursor.key);
    latest_close(&groups->cursor);
    TRY(status);
    groups->noticed.length = 0;
    TRY(notice_head(groups, scan));
    TRY(buffer_set(place, buffer_slice(&groups->prefix)));
    key_past_prefix(place);
    return place->length == 0 ? STATUS_END : STATUS_OK;
}
