/* Operators: the running form of a plan, one kind to a file, all with the same verbs.
 *
 * An operator never sleeps for a stream. `next` gives STATUS_OK with a row in the run's slots, STATUS_END,
 * STATUS_WAIT or an error. After STATUS_WAIT it is asked again and goes on where it was; only the cursor
 * waits. A row's bytes stay valid until the next call on the operator that gave it. */
#ifndef EXEC_OPERATOR_H
#define EXEC_OPERATOR_H

#include "exec/run.h"

struct op;

struct op_class {
    size_t size; /* of the operator's state, whose first member is a struct op; it starts zeroed */

    /* Optional. Runs once, after `input` is built: builds other children and takes what lasts until destroy.
     */
    int (*create)(struct op *op);

    /* Starts, or starts again: for each execution, and for each outer row of a join or subquery. */
    int (*open)(struct op *op);
    int (*next)(struct op *op);

    /* Optional. The execution is over: give back memory, files and claims. The operator may be opened again.
     */
    void (*close)(struct op *op);

    /* Optional. Frees what `create` took; it may have failed part of the way. */
    void (*destroy)(struct op *op);
};

/* The run lists all its operators and closes and destroys each itself, so none passes those verbs on. */
struct op {
    const struct op_class *class;
    const struct plan *plan;
    struct run *run;
    struct op *input;     /* built from plan->input */
    struct arena scratch; /* for one row's expressions: the operator resets it, the run frees it */
    struct op *next_in_run;
};

int op_build(struct run *run, const struct plan *plan, struct op **op);

static inline int op_open(struct op *op)
{
    return op->class->open(op);
}

static inline int op_next(struct op *op)
{
    return op->class->next(op);
}

extern const struct op_class scan_class;
extern const struct op_class channel_class;
extern const struct op_class dequeue_class;
extern const struct op_class lock_class;
extern const struct op_class change_class;

#endif
