/* A prepared statement: its syntax tree, which lasts, and its program, which is made again after DDL. */
#ifndef API_STATEMENT_H
#define API_STATEMENT_H

#include "api/connection.h"
#include "ast/statement.h"
#include "exec/queue/queue.h"

/* A query or a change, compiled against one catalog. */
struct program {
    struct arena arena;
    struct catalog *catalog;
    const struct bound_statement *bound;
    const struct parameter *params;
    bool matches_once;
    struct run *run;
    struct snapshot *snapshot;
    struct queue_run queue;
    mx_type *column_types;
    mx_type *param_types;
    bool returns_syskey;
};

struct binding {
    bool is_bound;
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

struct mx_stmt {
    mx_conn *conn;
    mx_stmt *next;
    mx_stmt **previous_link;
    unsigned flags;
    struct arena arena;
    const struct ast_statement *ast;
    const char *default_catalog; /* these three are as they were when it was prepared */
    const char *default_schema;
    int64_t stream_timeout;
    struct program *program; /* NULL for DDL and for the statements that control the connection */

    struct binding *bindings;
    struct value *params; /* of the present execution */
    struct arena param_arena;

    enum cursor_state state;
    mx_stmt *next_cursor;
    int64_t fetch_timeout;
    struct arena row_arena; /* until the next fetch */
};

/* Frees it without ending any transaction. */
void statement_destroy(mx_stmt *stmt);

/* program.c */
int program_compile(mx_stmt *stmt);
void program_free(struct program *program);

/* Recompiles if need be, takes the table locks and the snapshot, and opens the run. */
int program_start(mx_stmt *stmt);
void program_stop(struct program *program);

/* parameters.c: fills stmt->params from the bindings. */
int parameters_gather(mx_stmt *stmt);
int parameters_convert_again(mx_stmt *stmt);

/* control.c */
bool control_handles(const struct ast_statement *ast);
int control_execute(mx_conn *conn, const struct ast_statement *ast, const struct value *params);

/* columns.c */
int describe_type(struct arena *arena, const struct type *type, bool nullable, mx_type *described);

#endif
