/* The operator for BACKLOG(s) and HISTORY(s): what a subscription has yet to read, or keeps, which it leaves
 * as it is. */
#include "exec/queue/log_row.h"
#include "exec/run/operator.h"
#include "txn/queue/subscriber.h"
#include "txn/txn.h"

struct backlog_op {
    struct op op;
    struct subscriber *subscriber;
};

static void backlog_close(struct op *op)
{
    struct backlog_op *self = (struct backlog_op *)op;
    subscriber_close(self->subscriber);
    self->subscriber = NULL;
}

static int backlog_open(struct op *op)
{
    struct backlog_op *self = (struct backlog_op *)op;
    backlog_close(op);
    return subscriber_open_backlog(txn_streams(op->run->txn), op->plan->path.source->subscription,
                                   op->run->snapshot, op->plan->path.source->with_retained,
                                   &self->subscriber);
}

static int backlog_next(struct op *op)
{
    struct backlog_op *self = (struct backlog_op *)op;
    struct log_entry entry;
    TRY(run_tick(op->run));

    TRY(subscriber_next(self->subscriber, &entry));
    return log_row_load(op, &op->scratch, &entry);
}

const struct op_class backlog_class = {
    .size = sizeof(struct backlog_op),
    .open = backlog_open,
    .next = backlog_next,
    .close = backlog_close,
};
