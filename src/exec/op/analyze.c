/* The operators of EXPLAIN ANALYZE. A meter lies above each of the statement's own, and counts its rows and
 * its time. The one at the top reads all the rows, and then gives the plan's lines. */
#include "base/bytes.h"
#include "base/clock.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/run/operator.h"
#include "exec/spill/spool.h"
#include "plan/explain/explain.h"
#include "plan/plan.h"
#include "value/value.h"

struct meter {
    struct op op;
    struct plan_actual actual;
};

static int meter_open(struct op *op)
{
    struct plan_actual *actual = &((struct meter *)op)->actual;
    int64_t start = clock_steady();
    int status = op_open(op->input);
    actual->time += clock_steady() - start;
    actual->openings++;
    return status;
}

static int meter_next(struct op *op)
{
    struct plan_actual *actual = &((struct meter *)op)->actual;
    int64_t start = clock_steady();
    int status = op_next(op->input);
    actual->time += clock_steady() - start;
    actual->rows += status == STATUS_OK;
    return status;
}

static void meter_cut_off(struct op *op, const struct sort_key *key)
{
    if (op->input->class->cut_off != NULL)
        op->input->class->cut_off(op->input, key);
}

static void meter_close(struct op *op)
{
    ((struct meter *)op)->actual = (struct plan_actual){ 0 };
}

const struct op_class meter_class = {
    .size = sizeof(struct meter),
    .open = meter_open,
    .next = meter_next,
    .cut_off = meter_cut_off,
    .close = meter_close,
};

struct analyze_op {
    struct op op;
    struct spool lines;
};

static int analyze_open(struct op *op)
{
    ((struct analyze_op *)op)->lines = (struct spool){ .diag = op->run->diag, .budget = op->run->budget };
    return op_open(op->input);
}

static const struct plan_actual *find_actual(void *context, const struct plan *plan)
{
    const struct op *op = ((struct op *)context)->run->operators;
    while (op->plan != plan || op->class != &meter_class)
        op = op->next_in_run;
    return &((const struct meter *)op)->actual;
}

static int keep_line(void *context, struct slice line)
{
    return spool_append(&((struct analyze_op *)context)->lines, line);
}

static int analyze_next(struct op *op)
{
    struct analyze_op *self = (struct analyze_op *)op;
    if (self->lines.count == 0) {
        int status = STATUS_OK;
        while (status == STATUS_OK)
            status = op_next(op->input);
        TRY(end_is_ok(status));
        TRY(plan_list(op->run->plan, (struct plan_listing){ find_actual, keep_line, op }));
    }
    struct slice line;
    TRY(spool_next(&self->lines, &line));
    op->run->slots[op->run->plan->bound->columns[0].slot] = value_bytes(line.data, line.length);
    return STATUS_OK;
}

static void analyze_close(struct op *op)
{
    spool_free(&((struct analyze_op *)op)->lines);
}

const struct op_class analyze_class = {
    .size = sizeof(struct analyze_op),
    .open = analyze_open,
    .next = analyze_next,
    .close = analyze_close,
};
