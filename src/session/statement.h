/* A prepared statement: its syntax tree, which lasts, and its program, which is made again after DDL. */
#ifndef SESSION_STATEMENT_H
#define SESSION_STATEMENT_H

#include "ast/statement.h"
#include "exec/program/program.h"
#include "exec/spill/spool.h"
#include "session/session.h"

struct rowset;

struct binding {
    bool is_bound;
    bool is_stale;          /* the parameter may have changed its type since `value` was made */
    struct type given_type; /* kept to be converted again if the parameter's type changes */
    struct value given;
    struct value value;
    struct arena arena;
};

enum cursor_state {
    CURSOR_CLOSED,
    CURSOR_OPEN,
    CURSOR_ON_ROW,
    CURSOR_FINISHED /* it has reported the end, and holds nothing */
};

/* In a connection that polls: the cursor found no row, which holds until the next wake-up or this time. */
struct idle_mark {
    uint32_t wake_count;
    int64_t until; /* 0 if the cursor may have a row */
};

struct mx_stmt {
    mx_conn *conn;
    mx_stmt *next;
    mx_stmt **previous_link;
    unsigned flags;
    struct arena arena;
    const struct ast_statement *ast;
    uint64_t number;             /* among those prepared; 0 within mx_exec */
    struct slice text;           /* its start, for INFORMATION_SCHEMA */
    const char *default_catalog; /* these four are as they were when it was prepared */
    const char *default_schema;
    int64_t stream_timeout;
    int64_t restore_syskeys;
    uint16_t zone;                     /* that the program was compiled for */
    const struct type *declared_types; /* of the parameters, as in struct bind_context; not owned */
    struct type *expected_types;       /* by mx_expect_params, or NULL */
    bool takes_param_sets;             /* it is compiled to run a query for a rowset */
    struct program *program;           /* NULL for DDL and for the statements that control the connection */
    mx_type *column_types;             /* these lie in the program's arena */
    mx_type *param_types;
    bool returns_syskey;

    struct binding *bindings;
    struct value *params; /* of the present execution */
    struct arena param_arena;
    const struct rowset *param_rows; /* of a cursor that rowset_open has opened */

    enum cursor_state state;
    const char *cursor_name; /* or NULL */
    struct spool returned;   /* the rows of RETURNING */
    mx_stmt *next_cursor;
    int64_t fetch_timeout;
    bool has_met_end; /* in filling a rowset; the next fetch reports it */
    struct idle_mark idle;
    int64_t poll_deadline; /* under MX_POLLED, of the fetch that last gave MX_WOULD_WAIT; or 0 */
    int64_t commit_rows;   /* these three are from mx_set_acknowledgement */
    mx_confirm_fn *confirm;
    void *confirm_context;
    struct arena row_arena; /* until the next fetch */
};

static inline int statement_column_count(const mx_stmt *stmt)
{
    return stmt->program == NULL ? 0 : stmt->program->bound->column_count;
}

/* A column of the row that the cursor is on. Its bytes are valid until the cursor moves. */
static inline struct value column_value(const mx_stmt *stmt, int column, const struct type **type)
{
    int slot = stmt->program->bound->columns[column].slot;
    *type = &stmt->program->bound->slots[slot].type;
    return stmt->program->run->slots[slot];
}

/* mx_prepare, as part of a call. `types` is NULL, or has `type_count` declared types that outlive the
 * statement. */
int statement_prepare(mx_conn *conn, const char *sql, const struct type *types, int type_count,
                      mx_stmt **prepared);

/* mx_execute and mx_exec, likewise. */
int statement_execute(mx_stmt *stmt);
int statement_execute_text(mx_conn *conn, const char *sql);

/* Shows it in INFORMATION_SCHEMA as the connection's current statement. */
void statement_show(const mx_stmt *stmt);

/* Frees it without ending any transaction. */
void statement_destroy(mx_stmt *stmt);

/* Inside a step: runs a change or a definition to its end, and adds to the connection's row count. */
int statement_run(mx_stmt *stmt);

/* After statement_run, once or many times since `step`: commits if need be, or undoes. Gives the outcome. */
int statement_conclude(mx_stmt *stmt, uint64_t step, int status);

/* compile.c */
struct program_context statement_context(const mx_stmt *stmt);
int statement_compile(mx_stmt *stmt);
int statement_expect_kinds(mx_stmt *stmt, const enum mx_type_kind *kinds);

/* Recompiles if need be, takes the table locks and the snapshot, and opens the run. */
int statement_start(mx_stmt *stmt);

/* returning.c: runs a started change to its end, keeping the rows of its RETURNING; and reads the next of
 * them. */
int returning_collect(mx_stmt *stmt);
int returning_next(mx_stmt *stmt);

/* positioned.c: names a cursor; and for WHERE CURRENT OF, tells the program which row its cursor is on. */
int positioned_name_cursor(mx_stmt *stmt, const char *text);
int positioned_find_row(mx_stmt *stmt);

/* parameters.c. The value is copied, and converted from `type` to the parameter's. */
int parameter_bind(mx_stmt *stmt, int param, const struct type *type, struct value value);
struct type parameter_type(const mx_stmt *stmt, int param);
int parameters_gather(mx_stmt *stmt); /* fills stmt->params from the bindings */
int parameters_convert_again(mx_stmt *stmt);

/* Outside queries and changes, a parameter is the reason for a rollback, the time of a RESTART, or a number.
 */
enum type_kind parameters_kind_without_program(const struct ast_statement *ast);

/* poll.c. The second is for after a cursor has opened, moved or closed. */
int poll_open(mx_conn *conn, int *descriptor);
void poll_update(mx_conn *conn);
void poll_stop_waiting(mx_stmt *stmt);

/* control.c */
bool control_handles(const struct ast_statement *ast);
int control_execute(mx_stmt *stmt);
int control_execute_tree(mx_conn *conn, const struct ast_statement *ast); /* one with no parameters */

#endif
