/* A program: a query, INSERT, UPDATE or DELETE that has been bound and planned against one version of the
 * catalog, with its run and its snapshot. A prepared statement has one; DDL, foreign keys and integrity
 * checks make their own. */
#ifndef EXEC_PROGRAM_PROGRAM_H
#define EXEC_PROGRAM_PROGRAM_H

#include "exec/program/param_sets.h"

struct ast_statement;
struct catalog;
struct definition;
struct snapshot;

struct program_context {
    struct run_context run;
    const char *default_catalog;
    const char *default_schema;
    uint16_t zone;
    int64_t restore_syskeys;
    unsigned disabled_optimizations;
    bool takes_param_sets;
    const struct type *param_types; /* as in struct bind_context */

    const struct definition *trigger; /* likewise, and so are the rest */
    bool is_in_routine;
    uint64_t user;
};

struct program {
    struct arena arena;
    struct catalog *catalog;
    const struct bound_statement *bound;
    const struct parameter *params;
    struct run *run;             /* rows come in the slots that bound->columns name */
    uint64_t authorized_version; /* of the catalog that last allowed what it does */
    struct snapshot *snapshot;
    struct snapshot *start; /* see struct plain_arms */
    int plain_arm_count;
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

/* After program_open, for a query that a cursor reads: what it locks is that cursor's (txn/lock/lock.h). */
void program_become_cursor(struct program *program, int number);

/* program_lock and program_open, for a statement without parameters that is run while the catalog cannot
 * change. */
int program_start(struct program *program);

/* One try for a row; as op_next. Only a stream or an embedded statement gives STATUS_WAIT, and only
 * session/wait.c sleeps then. */
int program_next(struct program *program);

void program_stop(struct program *program);

#endif
