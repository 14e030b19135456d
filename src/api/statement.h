/* A prepared statement: its syntax tree, which lasts, and its program, which is made again after DDL. */
#ifndef API_STATEMENT_H
#define API_STATEMENT_H

#include "api/connection.h"
#include "ast/statement.h"
#include "exec/program.h"
#include "exec/spool.h"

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
    const char *default_catalog; /* these four are as they were when it was prepared */
    const char *default_schema;
    int64_t stream_timeout;
    int64_t restore_syskeys;
    struct program *program; /* NULL for DDL and for the statements that control the connection */
    mx_type *column_types;   /* these lie in the program's arena */
    mx_type *param_types;
    bool returns_syskey;

    struct binding *bindings;
    struct value *params; /* of the present execution */
    struct arena param_arena;

    enum cursor_state state;
    const char *cursor_name; /* or NULL */
    struct spool returned;   /* the rows of RETURNING */
    mx_stmt *next_cursor;
    int64_t fetch_timeout;
    struct arena row_arena; /* until the next fetch */
};

/* Frees it without ending any transaction. */
void statement_destroy(mx_stmt *stmt);

/* compile.c */
int statement_compile(mx_stmt *stmt);

/* Recompiles if need be, takes the table locks and the snapshot, and opens the run. */
int statement_start(mx_stmt *stmt);

/* returning.c: runs a started change to its end, keeping the rows of its RETURNING; and reads the next of
 * them. */
int returning_collect(mx_stmt *stmt);
int returning_next(mx_stmt *stmt);

/* positioned.c: for WHERE CURRENT OF, tells the program which row its cursor is on. */
int positioned_find_row(mx_stmt *stmt);

/* parameters.c: fills stmt->params from the bindings. */
int parameters_gather(mx_stmt *stmt);
int parameters_convert_again(mx_stmt *stmt);

/* control.c */
bool control_handles(const struct ast_statement *ast);
int control_execute(mx_conn *conn, const struct ast_statement *ast, const struct value *params);

#endif
