/* The inside of a consumer, for consumer.c, take.c and catch_up.c. */
#ifndef TXN_QUEUE_CONSUMER_STATE_H
#define TXN_QUEUE_CONSUMER_STATE_H

#include "base/buffer.h"
#include "txn/queue/consumer.h"
#include "txn/queue/due_timers.h"
#include "txn/queue/group_limit.h"
#include "txn/queue/groups.h"
#include "txn/queue/queue_scan.h"
#include "txn/queue/skip_scan.h"
#include "txn/table/layout.h"

struct streams;
struct table_state;
struct table_use;

struct consumer {
    struct streams *streams;
    struct consumer *next;
    struct consumer_options options;
    struct queue_scan scan;
    struct due_timers timers;
    struct groups groups;
    struct group_limit limit;
    struct skip_scan skip;
    uint64_t opened_at; /* the last commit before it */
    uint64_t writer;
    uint64_t last_take_step;
    uint64_t earlier_take_step;
    struct buffer untaken_key; /* in a single pass: of the row that it last put back or found held */
    uint64_t untaken_at;       /* the table's last commit when it was found held, or 0 */
    uint64_t went_back_for;    /* rows committed after this, when it first went back; or 0 */
    uint64_t pass_began_at;    /* the table's last commit then; UINT64_MAX once it has made a second pass */
    bool has_passed_rows;
    bool has_failed; /* so it may have missed something */

    struct table_use *use; /* only a stream has one */

    uint64_t ring_position;
    struct buffer own_writes; /* counted keys that its transaction has written since it last looked */
    uint64_t seen_all_at;     /* the ring position at which it last found nothing */
    bool is_listed;
    int64_t due;             /* when it is to wake for a row, in UTC; or FOREVER */
    struct buffer taken_key; /* with groups: of the row that its last look took, and its group's prefix */
    struct buffer taken_group;
    bool has_changed_taken_row;
    bool may_have_room; /* in a group that was full */

    struct buffer copy;
    struct record record;
    uint64_t sync_commit;
    bool has_verdict; /* on `record` */
    struct verdict verdict;
    uint64_t blocked_on; /* a hash of the row's key */
    int64_t blocked_until;

    struct table_use *watches[];
};

static inline bool has_limit(const struct consumer *consumer)
{
    return consumer->options.grouping.limit > 0;
}

static inline bool takes_heads(const struct consumer *consumer)
{
    return consumer->options.grouping.parts > 0 && !has_limit(consumer);
}

/* catch_up.c: under the latch, before the scan goes on. */
int consumer_catch_up(struct consumer *consumer, const struct table_state *table);

#endif
