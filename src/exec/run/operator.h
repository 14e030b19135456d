/* The interface of an operator: the running form of one node of a plan. Each kind has its own file, and
 * gives its rows one at a time when it is asked (the iterator, or Volcano, model).
 *
 * `next` gives STATUS_OK with a row in the run's slots, STATUS_END, STATUS_WAIT or an error. An operator
 * never sleeps for a stream: after STATUS_WAIT the session sleeps and asks again, and the operator goes on
 * where it was. After STATUS_LATE, a lock not had in time, it has lost its place, and must be redone or
 * opened again. A row's bytes stay valid until the next call on the operator that gave it. */
#ifndef EXEC_RUN_OPERATOR_H
#define EXEC_RUN_OPERATOR_H

#include "exec/run/run.h"

struct op;

enum redo {
    REDO_NOW,   /* the row is kept, and is the stream's next even while streams pause */
    REDO_LATER, /* it is put back, and the locks that it got are let go */
};

struct op_class {
    size_t size; /* of the operator's state, whose first member is a struct op; it starts zeroed */

    /* Optional. Once, after `input` is built: builds other children and takes what lasts until destroy. */
    int (*create)(struct op *op);

    /* Starts, or starts again: for each execution, and for each outer row of a join or subquery. */
    int (*open)(struct op *op);
    int (*next)(struct op *op);

    /* Optional. Until the next `open`, its reader will drop every row that is not before the current one by
     * this key, so it may leave them out. */
    void (*cut_off)(struct op *op, const struct sort_key *key);

    /* Optional, for one that lies above a stream (plan->is_driven). Nothing of the stream's last row has been
     * returned: forget it, so that it can come again. */
    int (*redo)(struct op *op, enum redo when);

    /* Optional. The execution is over: give back memory, files and consumers. The operator may be opened
     * again. It is also called for one that this execution never opened. */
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

/* Calls `redo` on each operator from this one down to the stream. */
int op_redo(struct op *op, enum redo when);

/* The `open` of an operator that has no state to start. */
int op_open_input(struct op *op);

/* Builds an operator for each of op->plan->arms. */
int op_build_arms(struct op *op, struct op ***arms);

/* As op_next on one of those arms, but the row is copied to the slots of the set operation's result. */
int op_next_of_arm(struct op *op, struct op *const *arms, int arm);

/* The kinds of operator, which op/, change/ and queue/ define. */
extern const struct op_class scan_class;
extern const struct op_class any_of_class;
extern const struct op_class channel_class;
extern const struct op_class dequeue_class;
extern const struct op_class lock_rows_class;
extern const struct op_class lock_first_class;
extern const struct op_class change_class;
extern const struct op_class merge_class;
extern const struct op_class backlog_class;
extern const struct op_class system_class;
extern const struct op_class values_class;
extern const struct op_class filter_class;
extern const struct op_class compute_class;
extern const struct op_class loop_join_class;
extern const struct op_class hash_join_class;
extern const struct op_class group_class;
extern const struct op_class sort_class;
extern const struct op_class limit_class;
extern const struct op_class union_all_class;
extern const struct op_class rank_class;
extern const struct op_class window_class;
extern const struct op_class function_class;
extern const struct op_class recursion_class;
extern const struct op_class work_table_class;
extern const struct op_class analyze_class;
extern const struct op_class meter_class;
extern const struct op_class intersect_except_class;

int64_t limit_rows_left(const struct op *limit);

#endif
