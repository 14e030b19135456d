/* AT MOST n PER: passing over the rows of full groups, and coming back to them.
 *
 * The consumer remembers each group that it found full, and the first row that it passed for that. There
 * are few, since each has rows held. When one has room again, its rows behind the scan are followed
 * through the grouping key: the scan revisits one, and that leads to the next. Following every group from
 * its first row is the skip scan (skip_scan.h), by which a full group's rows are never read at all.
 *
 * Where a group's entries are not in the order of the scan, the scan goes back instead. All but free needs
 * the latch. */
#ifndef TXN_QUEUE_GROUP_LIMIT_H
#define TXN_QUEUE_GROUP_LIMIT_H

#include "base/buffer.h"

struct groups;
struct queue_scan;
struct record;
struct table_state;

/* Set `groups` and `scan`, and zero the rest. */
struct group_limit {
    struct groups *groups;
    struct queue_scan *scan;
    struct buffer full;  /* of struct full_group */
    struct buffer place; /* scratch */
};

void group_limit_free(struct group_limit *limit);

/* Before the scan goes on, if any row may have been let go. */
int group_limit_catch_up(struct group_limit *limit, const struct table_state *table);

/* Before each look at the scan's next entry. STATUS_END if it has followed a group on, and is to be called
 * again. */
int group_limit_follow(struct group_limit *limit, const struct table_state *table);

/* As groups_admit, for the row that the scan is on. */
int group_limit_admit(struct group_limit *limit, const struct table_state *table, struct record *record,
                      bool *is_admitted);

/* As groups_notice_next, but the scan follows the whole group. */
int group_limit_follow_next(struct group_limit *limit, struct buffer *place);

#endif
