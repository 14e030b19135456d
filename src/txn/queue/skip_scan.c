/* Stepping a skip scan. What changes behind it, the consumer learns from the change ring. */
#include "txn/queue/skip_scan.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "txn/queue/consumer.h"
#include "txn/queue/group_limit.h"
#include "txn/queue/groups.h"
#include "txn/queue/queue_scan.h"
#include "txn/table/layout.h"

void skip_scan_init(struct skip_scan *skip, const struct consumer_options *options, struct queue_scan *scan,
                    struct group_limit *limit)
{
    *skip = (struct skip_scan){ .options = options, .scan = scan, .limit = limit };
    queue_scan_init(&skip->by_due_time, scan->stage, &options->due_order);
}

void skip_scan_free(struct skip_scan *skip)
{
    buffer_free(&skip->next_group);
    queue_scan_free(&skip->by_due_time);
}

/* STATUS_END at the first row that is not due. */
static int notice_if_due(struct skip_scan *skip)
{
    const struct consumer_options *options = skip->options;
    struct record record;
    bool has_row;
    TRY(queue_scan_peek(&skip->by_due_time, &record, &has_row));
    if (has_row) {
        int64_t due;
        TRY(options->comes_due(options->context, &record, &due));
        if (due > *options->now) {
            skip->next_due = due;
            return STATUS_END;
        }
        TRY(queue_scan_notice(skip->scan, record.key));
    }
    return queue_scan_pass(&skip->by_due_time);
}

static int notice_next(struct skip_scan *skip)
{
    if (skip->options->grouping.limit > 0)
        return group_limit_follow_next(skip->limit, &skip->next_group);
    if (skip->options->grouping.parts > 0)
        return groups_notice_next(skip->limit->groups, &skip->next_group, skip->scan);
    TRY(queue_scan_resume(&skip->by_due_time));
    return notice_if_due(skip);
}

/* To follow every group is to read every row that the scan's ranges would leave out. */
static bool is_of_use(const struct consumer_options *options)
{
    const struct scan_order *order = &options->order;
    if (options->grouping.limit == 0)
        return options->grouping.parts > 0 || options->comes_due != NULL;
    return options->grouping.is_in_order && order->range_count == 1 &&
           order->ranges[0].low.length + order->ranges[0].high.length == 0;
}

int skip_scan_step(struct skip_scan *skip)
{
    struct queue_scan *scan = skip->scan;
    if (!is_of_use(skip->options))
        return STATUS_OK;
    if (scan->skip_state == SKIP_NOT_BEGUN ||
        (scan->skip_state == SKIP_ABANDONED && skip->options->grouping.limit > 0)) {
        skip->next_group.length = 0;
        queue_scan_rewind(&skip->by_due_time);
        scan->skip_state = SKIP_RUNNING;
    }
    if (scan->skip_state != SKIP_RUNNING && skip_scan_next_time(skip) > *skip->options->now)
        return STATUS_OK;
    skip->next_due = FOREVER;
    int status = notice_next(skip);
    if (status != STATUS_END)
        skip->next_due = 0;
    else if (scan->skip_state == SKIP_RUNNING)
        scan->skip_state = SKIP_FINISHED;
    return end_is_ok(status);
}
