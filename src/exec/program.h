/* A program: a query or a change, compiled against one catalog, with all that it needs to run. Prepared
 * statements have one; DDL and foreign keys make their own. */
#ifndef EXEC_PROGRAM_H
#define EXEC_PROGRAM_H

#include "exec/param_sets.h"
#include "exec/queue/queue.h"

struct ast_statement;

struct program_context {
    struct run_context run;
    struct catalog **catalog; /* the connection's, which compiling brings up to date */
    const char *default_catalog;
    const char *default_schema;
    int64_t restore_syskeys;
    unsigned disabled_optimizations;
    bool takes_param_sets;
    const struct type *param_types; /* as in struct bind_context */
};

struct program {
    struct arena arena;
    struct catalog *catalog;
    const struct bound_statement *bound;
    const struct parameter *params;
    struct run *run; /* rows come from run_next, in the slots that bound->columns name */
    struct snapshot *snapshot;
    struct queue_run queue;
    struct param_sets sets; /* if they are begun after program_open, program_next goes through them */
};

/* The tree must outlive the program. */
int program_compile(const struct program_context *context, const struct ast_statement *ast,
                    struct program **program);
int program_compile_text(const struct program_context *context, const char *sql, struct program **program);
void program_free(struct program *program);

/* Takes the table locks and then the snapshot, which sees the transaction's earlier steps. STATUS_AGAIN if
 * the catalog has changed since it was compiled. */
int program_lock(struct program *program, bool is_serializable);

/* After program_lock, once or many times: starts the run. `params` must last until it is stopped. */
int program_open(struct program *program, const struct value *params);

/* After program_open, for a query that a cursor reads: what it locks is that cursor's (txn/lock.h). */
void program_become_cursor(struct program *program, int number);

/* One try for a row; as run_next. */
int program_next(struct program *program);

/* The next row or STATUS_END, waiting for locks if need be. */
int program_await_row(struct program *program);

/* Runs to the end, and discards the rows. */
int program_drain(struct program *program);

void program_stop(struct program *program);

#endif
