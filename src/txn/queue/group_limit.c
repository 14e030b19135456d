/* The list of full groups, and following a group from one row to the next. */
#include "txn/queue/group_limit.h"

#include <string.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/status.h"
#include "txn/queue/groups.h"
#include "txn/queue/queue_scan.h"

struct full_group {
    uint64_t hash;
    struct buffer prefix;
    struct buffer resume; /* the first row passed: its entry in the grouping key if that is in order, else in
                             the scan's */
};

static struct full_group *full_groups(const struct group_limit *limit, size_t *count)
{
    *count = limit->full.length / sizeof(struct full_group);
    return (struct full_group *)limit->full.data;
}

static void forget(struct group_limit *limit, struct full_group *group)
{
    buffer_free(&group->prefix);
    buffer_free(&group->resume);
    limit->full.length -= sizeof *group;
    memmove(group, limit->full.data + limit->full.length, sizeof *group);
}

static void forget_all(struct group_limit *limit)
{
    while (limit->full.length > 0)
        forget(limit, (struct full_group *)limit->full.data);
}

void group_limit_free(struct group_limit *limit)
{
    forget_all(limit);
    buffer_free(&limit->full);
    buffer_free(&limit->place);
}

/* *found is NULL unless the group in hand is full. */
static int find_full(struct group_limit *limit, const struct table_state *table, struct full_group **found)
{
    struct slice prefix = buffer_slice(&limit->groups->prefix);
    struct full_group added = { .hash = hash_bytes(0, prefix) };
    size_t count;
    struct full_group *groups = full_groups(limit, &count);
    for (size_t i = 0; i < count; i++) {
        *found = &groups[i];
        if (groups[i].hash == added.hash && slice_equal(buffer_slice(&groups[i].prefix), prefix))
            return STATUS_OK;
    }
    bool is_full;
    *found = NULL;
    TRY(groups_is_full(limit->groups, table, &is_full));
    if (!is_full)
        return STATUS_OK;
    TRY(buffer_append(&limit->full, &added, sizeof added));
    *found = (struct full_group *)limit->full.data + count;
    return buffer_set(&(*found)->prefix, prefix);
}

static int note_passed(const struct group_limit *limit, struct full_group *group, struct slice place)
{
    struct slice resume = buffer_slice(&group->resume);
    bool is_first = resume.length == 0 || (limit->groups->grouping.is_in_order
                                               ? slice_compare(place, resume)
                                               : queue_scan_compare(limit->scan, place, resume)) < 0;
    return is_first ? buffer_set(&group->resume, place) : STATUS_OK;
}

int group_limit_admit(struct group_limit *limit, const struct table_state *table, struct record *record,
                      bool *is_admitted)
{
    struct full_group *full;
    TRY(groups_enter_row(limit->groups, record));
    TRY(find_full(limit, table, &full));
    *is_admitted = full == NULL;
    if (full == NULL)
        return STATUS_OK;
    if (!limit->groups->grouping.is_in_order)
        return note_passed(limit, full, queue_scan_key(limit->scan));
    TRY(groups_make_entry(limit->groups, record, &limit->place));
    return note_passed(limit, full, buffer_slice(&limit->place));
}

/* ---- Following a group ---- */

static int revisit(struct groups *groups, struct slice table_key, void *context)
{
    struct group_limit *limit = context;
    TRY(buffer_set(&groups->head, groups->cursor.key));
    struct slice entry = buffer_slice(&groups->head);
    TRY(queue_scan_follow(limit->scan, slice_from(entry, entry.length - table_key.length), entry));
    return STATUS_END;
}

static int follow_from(struct group_limit *limit, struct slice start)
{
    return groups_visit(limit->groups, start, revisit, limit);
}

int group_limit_follow(struct group_limit *limit, const struct table_state *table)
{
    struct slice entry = queue_scan_followed(limit->scan);
    struct full_group *full;
    if (entry.length == 0)
        return STATUS_OK;
    TRY(groups_enter_entry(limit->groups, entry));
    TRY(find_full(limit, table, &full));
    if (full != NULL) {
        TRY(note_passed(limit, full, entry));
        queue_scan_drop_followed(limit->scan);
        return STATUS_END;
    }
    TRY(buffer_set(&limit->place, entry));
    TRY(buffer_append_byte(&limit->place, 0));
    TRY(follow_from(limit, buffer_slice(&limit->place)));
    queue_scan_end_followed(limit->scan, slice_of(limit->place.data, limit->place.length - 1));
    return STATUS_END;
}

int group_limit_follow_next(struct group_limit *limit, struct buffer *place)
{
    TRY(groups_enter_next(limit->groups, buffer_slice(place)));
    TRY(follow_from(limit, buffer_slice(&limit->groups->prefix)));
    return groups_pass(limit->groups, place);
}

int group_limit_catch_up(struct group_limit *limit, const struct table_state *table)
{
    if (!limit->scan->has_place)
        forget_all(limit);
    size_t count;
    struct full_group *groups = full_groups(limit, &count);
    for (size_t i = count; i-- > 0;) {
        bool is_full;
        TRY(buffer_set(&limit->groups->prefix, buffer_slice(&groups[i].prefix)));
        TRY(groups_is_full(limit->groups, table, &is_full));
        if (is_full)
            continue;
        struct slice resume = buffer_slice(&groups[i].resume);
        TRY(limit->groups->grouping.is_in_order ? follow_from(limit, resume)
                                                : queue_scan_return_to(limit->scan, resume));
        forget(limit, &groups[i]);
    }
    return STATUS_OK;
}
