/* Queries in the syntax tree, and what their FROM clauses name. */
#ifndef AST_QUERY_H
#define AST_QUERY_H

#include "ast/expr.h"

struct ast_change;
struct ast_window;

enum ast_access {
    AST_ACCESS_DEFAULT,
    AST_ACCESS_READ_UNCOMMITTED, /* also BROWSE */
    AST_ACCESS_READ_COMMITTED,   /* also STABLE */
    AST_ACCESS_SERIALIZABLE,     /* also REPEATABLE READ */
    AST_ACCESS_SKIP_CONFLICT,
};

enum ast_lock_mode {
    AST_LOCK_NONE,
    AST_LOCK_SHARE,
    AST_LOCK_EXCLUSIVE
};

/* One entry of a select list, or of RETURN or RETURNING. */
struct ast_item {
    struct span span;
    struct ast_expr *expr;       /* NULL for * and table.* */
    struct ast_object_name star; /* the table of table.* */
    struct ast_name alias;
    bool is_whole_table; /* the * of TABLE t, whose span is that of the keyword */
};

struct ast_items {
    int count;
    struct ast_item *items;
};

enum ast_table_kind {
    AST_TABLE_NAMED,    /* name, stream: a table, a view or a query named by WITH */
    AST_TABLE_BACKLOG,  /* subscription */
    AST_TABLE_DERIVED,  /* (query) */
    AST_TABLE_EMBEDDED, /* (change): an UPDATE or a DELETE */
    AST_TABLE_JOIN,     /* join */
    AST_TABLE_FUNCTION, /* call */
};

enum ast_join_kind {
    AST_JOIN_CROSS, /* also a comma */
    AST_JOIN_INNER,
    AST_JOIN_LEFT,
    AST_JOIN_RIGHT,
    AST_JOIN_FULL,
};

/* A join other than CROSS has exactly one of `natural`, `on` and `using`. */
struct ast_join {
    enum ast_join_kind kind;
    struct ast_table *left;
    struct ast_table *right;
    bool natural;
    struct ast_expr *on;
    struct ast_names using;
};

struct ast_table {
    enum ast_table_kind kind;
    struct span span;
    int depth;             /* as for an expression */
    int table_count;       /* 1, or for a join those of both sides; at most LIMIT_JOINED_TABLES */
    struct ast_name alias; /* a join has none */
    bool is_lateral;       /* it can name the tables before it */
    struct ast_names columns;
    union {
        struct {
            struct ast_object_name name;
            bool is_stream;
            bool is_feed;       /* CHANGES OF */
            bool with_retained; /* HISTORY, rather than BACKLOG */
            bool after_last_row;
            struct ast_object_name subscription;
        };
        struct ast_query *query;
        struct ast_change *change;
        struct ast_join join;
        struct {
            struct ast_expr *call;
            bool with_ordinality;
        };
    };
};

/* One size of a SAMPLE, and under BALANCE the rows that it is for. */
struct ast_stratum {
    struct ast_expr *condition; /* or NULL */
    struct ast_expr *size;
    bool is_percent;
};

enum ast_sample_method {
    AST_SAMPLE_RANDOM,
    AST_SAMPLE_FIRST,
    AST_SAMPLE_PERIODIC
};

struct ast_sample {
    struct span span;
    enum ast_sample_method method;
    int count;
    struct ast_stratum *strata;
    struct ast_expr *period;
    const struct ast_orders *sort_by; /* or NULL */
};

/* The clauses of SQL/MX between WHERE and GROUP BY. */
struct ast_mining {
    struct ast_sample *sample; /* or NULL */
    int transpose_count;
    struct ast_table *
        *transposes; /* each as a lateral VALUES with no name, in which KEY BY is the last column */
    const struct ast_orders *sequence_by; /* or NULL */
};

struct ast_windows {
    int count;
    struct ast_window **items;
};

/* TABLE t is SELECT * FROM t. */
struct ast_select {
    struct ast_expr *first; /* the n of [FIRST n] or [ANY n] */
    bool distinct;
    struct ast_exprs distinct_on;
    struct ast_items items;
    struct ast_table *from;
    struct ast_expr *where;
    struct ast_mining *mining; /* or NULL */
    struct ast_exprs
        group_by; /* ROLLUP, CUBE and GROUPING SETS are calls there, and () is an empty AST_ROW */
    struct ast_expr *having;
    struct ast_windows windows;
};

/* The rows may differ in length. */
struct ast_values {
    int count;
    struct ast_exprs *rows;
};

enum ast_set_kind {
    AST_UNION,
    AST_INTERSECT,
    AST_EXCEPT
};

/* Two or more arms, combined from left to right. */
struct ast_set {
    enum ast_set_kind kind;
    bool all;
    int count;
    struct ast_query **arms;
};

enum ast_nulls {
    AST_NULLS_DEFAULT,
    AST_NULLS_FIRST,
    AST_NULLS_LAST
};

struct ast_order {
    struct ast_expr *expr;
    bool descending;
    enum ast_nulls nulls;
};

struct ast_orders {
    int count;
    struct ast_order *items;
};

/* name [(columns)] AS (query), after WITH. */
struct ast_named_query {
    struct ast_name name;
    bool is_recursive; /* its WITH says RECURSIVE */
    struct ast_names columns;
    struct ast_query *query;
};

struct ast_named_queries {
    int count;
    struct ast_named_query *items;
};

enum ast_cursor_use {
    AST_CURSOR_UNSAID,
    AST_CURSOR_READ_ONLY,
    AST_CURSOR_UPDATE,
    AST_CURSOR_SHARE
};

enum ast_lock_wait {
    AST_WAIT,
    AST_SKIP_LOCKED,
    AST_NOWAIT
};

/* FOR READ ONLY, or FOR {UPDATE | SHARE} [OF names] [SKIP LOCKED | NOWAIT]. */
struct ast_cursor {
    struct span span;
    enum ast_cursor_use use;
    struct ast_names names; /* of columns, or of tables */
    enum ast_lock_wait wait;
};

enum ast_query_kind {
    AST_QUERY_SELECT, /* select */
    AST_QUERY_VALUES, /* values */
    AST_QUERY_SET,    /* set */
    AST_QUERY_NESTED, /* nested: (a query with its own WITH, ORDER BY or LIMIT) that is given more of them */
};

struct ast_query {
    enum ast_query_kind kind;
    struct span span;
    int depth; /* as for an expression */
    struct ast_named_queries with;
    union {
        struct ast_select select;
        struct ast_values values;
        struct ast_set set;
        struct ast_query *nested;
    };
    struct ast_orders order_by;
    struct ast_expr *limit; /* also FETCH FIRST n ROWS ONLY */
    struct ast_expr *offset;
    bool says_limit; /* for the parser: a LIMIT has been read, if only LIMIT ALL */

    /* For the tables that the query reads. After the ORDER BY of a set operation they are the set's, and hold
     * for each arm that has none of its own. */
    enum ast_access access;
    enum ast_lock_mode lock_mode;
    const struct ast_cursor *cursor; /* or NULL */
};

#endif
