/* A run: the state of one prepared statement's executions. It is built once and opened for each. */
#ifndef EXEC_RUN_H
#define EXEC_RUN_H

#include "exec/hash_table.h"
#include "plan/plan.h"

struct op;
struct snapshot;
struct queue_run;
struct subquery_run;

/* What a connection lends to its runs. */
struct run_context {
    struct txn *txn;
    struct diag *diag;
    struct budget *budget;
};

struct run {
    const struct statement_plan *plan;
    struct txn *txn;
    struct diag *diag;
    struct budget *budget;
    struct arena lifetime;  /* until run_free */
    struct arena execution; /* until run_close */
    struct value *slots;
    struct record *records; /* for each source, the row that its scan is on */
    struct op *root;
    struct op *operators; /* all of them */

    /* Set by the caller before run_open. */
    const struct value *params;
    struct snapshot *snapshot; /* of all that scans read; a stream moves it on before each of its rows */
    int64_t now;               /* EXPR_CLOCK; a stream moves it on likewise */
    struct queue_run *queue;   /* for the operators that stream, lock and change rows */

    bool saw_provisional; /* this execution has read a provisional SYSKEY */

    bool is_open;
    unsigned ticks;                  /* counts the turns of long loops */
    unsigned rows_scanned;           /* with `ticks`, a measure of the work done */
    struct hash_table lists;         /* of in_list.c */
    struct subquery_run *subqueries; /* by subquery->index */
    struct buffer key;               /* room for one key, never kept across an evaluation */
};

int run_create(const struct run_context *context, const struct statement_plan *plan, struct run **run);
int run_open(struct run *run);   /* closes it first if it is open */
int run_next(struct run *run);   /* as op_next */
void run_close(struct run *run); /* at any time: also after a failed run_open, or none */
void run_free(struct run *run);  /* closes it too; it may be NULL */

/* For each turn of a long loop that reads no table: notices cancellation now and then. */
int run_tick(struct run *run);

static inline const struct type *run_slot_type(const struct run *run, int slot)
{
    return &run->plan->bound->slots[slot].type;
}

static inline void run_set_null(struct run *run, struct slot_list slots)
{
    for (int i = 0; i < slots.count; i++)
        run->slots[slots.items[i]] = value_null();
}

/* Decodes the columns that the path needs into their slots, and makes `record` its source's current row. */
int run_load_row(struct run *run, const struct access_path *path, const struct record *record);

#endif
