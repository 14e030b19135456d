/* A run: the execution state of one plan, like PostgreSQL's EState. It has a slot for each value that the
 * plan reads or computes, and an operator for each node. program/executor.h creates, opens and closes it. */
#ifndef EXEC_RUN_RUN_H
#define EXEC_RUN_RUN_H

#include "exec/run/cursor_state.h"
#include "exec/run/stream_row.h"
#include "plan/plan.h"

struct budget;
struct catalog;
struct client;
struct foreign_key_work;
struct hash_table;
struct locker;
struct op;
struct snapshot;
struct subquery_run;
struct txn;

/* What a session gives to all that it runs. */
struct run_context {
    struct txn *txn;
    struct diag *diag;
    struct budget *budget;
    struct catalog **catalog; /* the session's, for catalog_refresh */
    const struct client *client;
};

/* The row that queue/dequeue.c took last. */
struct dequeued_row {
    const struct source *source; /* whose slots hold it, or NULL */
    bool is_unused;              /* it has given no result so far; whoever makes one clears this */
};

/* For a UNION ALL of streams and of plain queries, which all read the state at which the streams began. */
struct plain_arms {
    struct snapshot *snapshot; /* NULL for any other statement */
    int unfinished;            /* counted by op/union_all.c */
};

struct run {
    const struct statement_plan *plan;
    struct txn *txn;
    struct locker *locker; /* the transaction's */
    struct diag *diag;
    struct budget *budget;
    const struct client *client;
    struct arena lifetime;  /* until executor_free */
    struct arena execution; /* until executor_close */
    struct value *slots;
    struct record *records; /* for each source, the row that its scan is on */
    struct op *root;
    struct op *operators; /* all of them */

    /* What it reads. The program sets these, and queue/stream.c brings them up to date for each stream row.
     */
    const struct value *params;
    struct snapshot *snapshot;
    const uint64_t *snapshot_tables;
    int snapshot_table_count;
    int64_t now;                     /* for EXPR_CLOCK */
    struct catalog **latest_catalog; /* the session's */
    struct catalog *catalog;         /* a reference to the last that the plan was found to fit */
    uint64_t catalog_version;        /* of that one */

    struct fetch_limits limits;
    struct row_tally tally;
    struct cursor_locks cursor_locks;
    struct row_position position;
    struct stream_row stream_row;
    struct dequeued_row dequeued;
    struct plain_arms plain_arms;

    /* Of change/foreign_keys.c. A nested statement is one that a foreign key runs, and it adds to the work of
     * the user's statement. */
    struct foreign_key_work *foreign_keys; /* NULL until there is any */
    bool is_nested;

    /* Of change/triggers.c. A nested statement adds to this work too. */
    struct trigger_work *triggers; /* NULL until there is any */
    int trigger_depth;             /* how many triggers this statement is run by */

    bool saw_provisional; /* this execution has read a provisional SYSKEY */
    bool is_open;
    unsigned ticks;                  /* counts the turns of long loops */
    unsigned rows_scanned;           /* with `ticks`, a measure of the work done */
    struct hash_table *lists;        /* of expr/in_list.c */
    struct subquery_run *subqueries; /* of expr/subquery.c, by subquery->index */
    struct buffer key;               /* room for one key, never kept across an evaluation */
};

/* For each turn of a long loop that reads no table: notices cancellation now and then. */
int run_tick(struct run *run);

/* Decodes the columns that the path needs into their slots, and makes `record` its source's current row. */
int run_load_row(struct run *run, const struct access_path *path, const struct record *record);

/* Adds the key of the row in a source's slots to the error's message. */
void run_name_row(struct run *run, const struct source *source);

static inline const struct type *run_slot_type(const struct run *run, int slot)
{
    return &run->plan->bound->slots[slot].type;
}

static inline void run_set_null(struct run *run, struct slot_list slots)
{
    for (int i = 0; i < slots.count; i++)
        run->slots[slots.items[i]] = value_null();
}

/* Whether the cursor, if given STATUS_WAIT, will commit the rows that it has and ask again at once. */
static inline bool run_commits_before_waiting(const struct run *run)
{
    return run->limits.take_limit > 0 && run->tally.unacknowledged > 0;
}

static inline bool run_may_sleep(const struct run *run)
{
    return run->limits.may_sleep && !run_commits_before_waiting(run);
}

static inline bool run_is_at_take_limit(const struct run *run)
{
    return run->limits.take_limit > 0 && run->tally.unacknowledged >= run->limits.take_limit;
}

#endif
