/* The root of the syntax tree, and the statements that control a connection. */
#ifndef AST_STATEMENT_H
#define AST_STATEMENT_H

#include "ast/change.h"
#include "ast/definition.h"

enum ast_statement_kind {
    AST_STATEMENT_QUERY,             /* query */
    AST_STATEMENT_CHANGE,            /* change */
    AST_STATEMENT_DEFINITION,        /* definition */
    AST_STATEMENT_EXPLAIN,           /* explain */
    AST_STATEMENT_BEGIN,             /* transaction: the modes of START TRANSACTION */
    AST_STATEMENT_COMMIT,            /* nothing */
    AST_STATEMENT_ROLLBACK,          /* reason */
    AST_STATEMENT_SAVEPOINT,         /* savepoint */
    AST_STATEMENT_RELEASE,           /* savepoint */
    AST_STATEMENT_ROLLBACK_TO,       /* savepoint */
    AST_STATEMENT_ROLLBACK_FOR,      /* connection */
    AST_STATEMENT_SET_TRANSACTION,   /* transaction */
    AST_STATEMENT_SET_CATALOG,       /* name: a catalog's */
    AST_STATEMENT_SET_SCHEMA,        /* name: a schema's */
    AST_STATEMENT_SET_NAMETYPE,      /* nametype */
    AST_STATEMENT_SET_TIMEOUT,       /* timeout */
    AST_STATEMENT_CONTROL_DEFAULT,   /* control */
    AST_STATEMENT_CONTROL_SHAPE,     /* nothing */
    AST_STATEMENT_CONTROL_TABLE,     /* control */
    AST_STATEMENT_LOCK_TABLE,        /* lock */
    AST_STATEMENT_UNLOCK_TABLE,      /* name */
    AST_STATEMENT_UPDATE_STATISTICS, /* statistics */
    AST_STATEMENT_VACUUM,            /* name; name.object is NULL for all */
    AST_STATEMENT_SET_ARCHIVE,       /* directory, or NULL for NONE */

    AST_STATEMENT_BLOCK,  /* block: BEGIN ... END */
    AST_STATEMENT_IF,     /* choice */
    AST_STATEMENT_ASSIGN, /* assignments: SET in a trigger */
    AST_STATEMENT_SIGNAL, /* signal */
};

struct ast_explain {
    const char *options; /* the text of OPTIONS '...' */
    bool analyzes;
    struct ast_statement *statement; /* a query or a change; its parameters are listed by the root */
};

enum ast_switch {
    AST_UNSAID,
    AST_ON,
    AST_OFF
};

struct ast_transaction {
    enum ast_access isolation; /* never AST_ACCESS_SKIP_CONFLICT */
    enum ast_switch read_only; /* AST_OFF is READ WRITE */
    enum ast_switch autocommit;
    enum ast_switch autobegin;
    struct ast_option_number diagnostics_size;
};

/* SET TABLE {table | *} [STREAM] TIMEOUT {value | RESET}. The parser refuses STREAM with a table's name. */
struct ast_timeout {
    struct ast_object_name table; /* table.object is NULL for * */
    bool is_stream;
    struct ast_expr *value; /* a LARGEINT literal or a parameter; NULL for RESET */
};

/* CONTROL QUERY DEFAULT {attribute | *} {value | RESET}, and CONTROL TABLE {table | *} with the same. */
struct ast_control {
    struct ast_object_name table; /* table.object is NULL for * */
    struct ast_name attribute;    /* attribute.text is NULL for *, which goes only with RESET */
    const char *value;            /* NULL for RESET */
    bool is_set;                  /* it is written as PostgreSQL has it: SET name = value */
};

struct ast_lock {
    struct ast_object_name table;
    enum ast_lock_mode mode;
};

/* CLEAR and the clauses that say how to sample leave no trace. */
struct ast_statistics {
    struct ast_object_name table;
    struct ast_names columns; /* all that are named */
};

struct ast_block {
    int count;
    struct ast_statement **items;
};

/* ELSEIF is an IF inside ELSE. */
struct ast_choice {
    struct ast_expr *condition;
    struct ast_statement *then;
    struct ast_statement *otherwise; /* or NULL */
};

struct ast_signal {
    const char *sqlstate;
    struct ast_expr *message; /* or NULL */
};

struct ast_statement {
    enum ast_statement_kind kind;
    struct span span; /* without the semicolon */
    int parameter_count;
    const char **parameter_names; /* in order of first appearance; NULL for a bare ? */
    int rowset_size;              /* the least n of any ?[n], or 0 */
    union {
        struct ast_query *query;
        struct ast_change *change;
        struct ast_definition *definition;
        struct ast_explain explain;
        struct ast_transaction transaction;
        struct ast_name savepoint;
        struct ast_expr *connection; /* a LARGEINT literal or a parameter */
        struct ast_expr *reason;     /* a text literal, a parameter or NULL */
        struct ast_object_name name;
        struct ast_name nametype;
        struct ast_timeout timeout;
        struct ast_control control;
        struct ast_lock lock;
        struct ast_statistics statistics;
        const char *directory;

        struct ast_block block;
        struct ast_choice choice;
        struct ast_assignments assignments;
        struct ast_signal signal;
    };
};

/* Whether it is one of the statements that triggers and compound statements are made of, and no plain change.
 */
static inline bool ast_is_routine(const struct ast_statement *statement)
{
    return statement->kind >= AST_STATEMENT_BLOCK;
}

static inline bool ast_sets_session(const struct ast_statement *statement)
{
    return statement->kind >= AST_STATEMENT_SET_TRANSACTION && statement->kind <= AST_STATEMENT_CONTROL_TABLE;
}

#endif
