/* The wait loop. It reads the count of wake-ups before it looks for a row, and sleeps only while that is
 * unchanged, so a commit between the look and the sleep is not missed. */
#include "session/wait.h"

#include "base/clock.h"
#include "txn/txn.h"

int wait_for_row(struct program *program, uint32_t *wake_count)
{
    const struct run *run = program->run;
    int64_t deadline = run->limits.deadline;
    int status;
    do {
        uint32_t count = txn_wake_count(run->txn);
        if (wake_count != NULL)
            *wake_count = count;
        status = program_next(program);
        if (status != STATUS_WAIT || !run_may_sleep(run) ||
            (run->limits.sleeps_only_for_locks && !txn_is_blocked(run->txn)) ||
            (deadline != FOREVER && clock_steady() >= deadline))
            break;
        status = txn_sleep(run->txn, count, deadline);
        if (status == -ERR_CANCELLED && run->limits.sleeps_only_for_locks) {
            diag_forget_error(run->diag);
            txn_stop_waiting(run->txn);
            return STATUS_WAIT;
        }
    } while (status == STATUS_OK);
    if (status < 0)
        txn_stop_waiting(run->txn);
    return status;
}

int wait_for_end(struct program *program)
{
    int status = STATUS_OK;
    while (status == STATUS_OK)
        status = wait_for_row(program, NULL);
    return end_is_ok(status);
}
