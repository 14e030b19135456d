/* Finding when a condition that reads the clock will change, by a binary search over time. */
#include "exec/queue/due_time.h"

#include "base/clock.h"
#include "exec/expr/eval.h"

enum outcome {
    OUTCOME_NOT_TRUE,
    OUTCOME_TRUE,
    OUTCOME_BAD_DATA /* such as an overflow, or a month that is too short */
};

static int try_at(struct op *op, const struct expr *test, int64_t time, enum outcome *outcome)
{
    struct run *run = op->run;
    int64_t now = run->now;
    bool holds = false;
    run->now = time;
    struct arena arena = { 0 };
    int status = eval_condition(run, &arena, test, &holds);
    arena_free(&arena);
    run->now = now;
    *outcome = holds ? OUTCOME_TRUE : OUTCOME_NOT_TRUE;
    if (!error_is_of_data(status))
        return status;
    diag_forget_error(run->diag);
    *outcome = OUTCOME_BAD_DATA;
    return STATUS_OK;
}

/* Bad data counts as a change, so the time found can be too early but never too late. */
static int search(struct op *op, const struct expr *test, enum outcome present, int64_t *time)
{
    int64_t same = op->run->now;
    int64_t changed = clock_earlier(*time - 1, same + CENTURY);
    enum outcome outcome = present;
    if (changed > same)
        TRY(try_at(op, test, changed, &outcome));
    if (outcome == present)
        return STATUS_OK;
    while (changed - same > 1) {
        int64_t middle = same + (changed - same) / 2;
        TRY(try_at(op, test, middle, &outcome));
        *(outcome == present ? &same : &changed) = middle;
    }
    *time = changed;
    return STATUS_OK;
}

int due_time_of_change(struct op *op, const struct expr *test, int64_t *time)
{
    enum outcome present;
    TRY(try_at(op, test, op->run->now, &present));
    return search(op, test, present, time);
}

int due_time_of_truth(struct op *op, const struct expr *test, int64_t *time)
{
    enum outcome present;
    TRY(try_at(op, test, op->run->now, &present));
    *time = present == OUTCOME_NOT_TRUE ? FOREVER : op->run->now;
    return search(op, test, present, time);
}

int due_holds_at(struct op *op, const struct expr *test, int64_t time, bool *holds)
{
    enum outcome outcome;
    int status = try_at(op, test, time, &outcome);
    *holds = outcome == OUTCOME_TRUE;
    return status;
}

int due_time_in_past(struct op *op, const struct expr *test, int64_t *time)
{
    bool holds;
    int64_t before = *time - CENTURY;
    TRY(due_holds_at(op, test, before, &holds));
    for (bool has_changed = !holds; has_changed && *time - before > 1;) {
        int64_t middle = before + (*time - before) / 2;
        TRY(due_holds_at(op, test, middle, &holds));
        *(holds ? time : &before) = middle;
    }
    return STATUS_OK;
}
