/* Beginning, taking and putting back the current row of a stream. */
#include "exec/run/stream_row.h"

#include "base/clock.h"
#include "exec/run/run.h"
#include "txn/lock/lock.h"
#include "txn/txn.h"

void stream_row_begin(struct run *run)
{
    struct stream_row *row = &run->stream_row;
    row->number++;
    row->begun_in = txn_step(run->txn);
    row->taken_in = 0;
    row->was_undone = false;
    lock_bound_waits(run->locker, run_may_sleep(run) ? run->limits.deadline : AT_ONCE);
}

void stream_row_found(struct run *run, bool is_taken)
{
    run->stream_row.read_in_fetch++;
    if (is_taken) {
        run->stream_row.taken_in = run->stream_row.begun_in;
        run->tally.unacknowledged++;
    }
}

int stream_row_put_back(struct run *run, struct stall *stall)
{
    *stall = lock_last_stall(run->locker);
    if (run->stream_row.taken_in != 0)
        run->tally.unacknowledged--;
    return txn_put_back(run->txn, run->stream_row.begun_in);
}
