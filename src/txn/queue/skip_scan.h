/* A skip scan finds, by another index, every row that a queue scan could take: the first rows of groups, or
 * the rows that are due. It takes a step for each row that the queue scan passes over, so a fetch costs about
 * twice the cheaper of the two ways, with no guess at which that is. If it finishes first, the queue scan
 * skips the rest of the table. */
#ifndef TXN_QUEUE_SKIP_SCAN_H
#define TXN_QUEUE_SKIP_SCAN_H

#include "base/buffer.h"
#include "base/clock.h"
#include "txn/queue/queue_scan.h"

struct consumer_options;
struct group_limit;

struct skip_scan {
    const struct consumer_options *options;
    struct queue_scan *scan;
    struct group_limit *limit;
    struct buffer next_group;
    struct queue_scan by_due_time;
    int64_t next_due; /* of the row that it stopped at, in UTC */
};

void skip_scan_init(struct skip_scan *skip, const struct consumer_options *options, struct queue_scan *scan,
                    struct group_limit *limit);
void skip_scan_free(struct skip_scan *skip);

/* When a skip scan that has finished will have more to find, or FOREVER. */
static inline int64_t skip_scan_next_time(const struct skip_scan *skip)
{
    return skip->scan->skip_state == SKIP_FINISHED ? skip->next_due : FOREVER;
}

/* Under the latch: after the scan has passed over a row, and for as long as that time has come. */
int skip_scan_step(struct skip_scan *skip);

#endif
