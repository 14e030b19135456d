/* INSERT, UPDATE, DELETE and MERGE in the syntax tree, at the top level or embedded in a query. */
#ifndef AST_CHANGE_H
#define AST_CHANGE_H

#include "ast/query.h"

/* column = value, or (columns) = (query). The parser turns (a, b) = (x, y) into two assignments, so `value`
 * is an AST_SUBQUERY whenever there are several columns. */
struct ast_assignment {
    struct ast_names columns;
    struct ast_expr *value;
    struct ast_object_name
        table; /* the qualifier of a single column; it has no `object` if none is written */
};

struct ast_assignments {
    int count;
    struct ast_assignment *items;
};

/* An expression that the catalog keeps as text, which parse_expression reads back. It has no parameters. */
struct ast_stored_expr {
    struct ast_expr *expr;
    const char *sql;
};

struct ast_key_part {
    struct ast_name column; /* of an expression, only the span */
    bool descending;
    struct ast_stored_expr value; /* none for a column; only an index can have one */
};

struct ast_key {
    int count;
    struct ast_key_part *parts;
};

/* WHEN [NOT] MATCHED [AND condition] THEN ... The action has no target, and is NULL for DO NOTHING. */
struct ast_merge_clause {
    bool is_matched;
    struct ast_expr *condition;
    struct ast_change *action;
};

/* ON CONFLICT [(key) [WHERE ...]] DO NOTHING, which has no assignments, or DO UPDATE SET ... [WHERE ...]. */
struct ast_conflict {
    struct span span;
    struct ast_key key;
    struct ast_expr *key_condition;
    struct ast_assignments assignments;
    struct ast_expr *where;
    bool skips_held; /* DO NOTHING FOR SKIP CONFLICT ACCESS */
};

/* ORDERED PER (columns), or AT MOST n PER (columns). */
struct ast_groups {
    struct ast_names columns;
    int most; /* 0 for the first */
};

enum ast_change_kind {
    AST_INSERT,
    AST_UPDATE,
    AST_DELETE,
    AST_MERGE
};

struct ast_change {
    enum ast_change_kind kind;
    struct span span;
    int depth; /* as for an expression */
    struct ast_named_queries with;
    struct ast_table *target;   /* an AST_TABLE_NAMED, perhaps a stream, perhaps with an alias */
    struct ast_items returning; /* RETURN or RETURNING */
    enum ast_access access;
    enum ast_lock_mode lock_mode; /* met by the exclusive lock that each changed row has anyway */

    /* INSERT */
    struct ast_names columns;
    struct ast_query *source; /* NULL for DEFAULT VALUES */
    struct ast_conflict *conflict;
    bool is_upsert;
    bool is_not_atomic; /* a row of its rowset that fails is left out */

    /* UPDATE and DELETE */
    struct ast_assignments assignments;
    struct ast_assignments on_rollback;
    struct ast_expr *where;
    int where_end;              /* the offset at which WHERE ends, or would be written */
    struct ast_name current_of; /* the cursor of WHERE CURRENT OF */
    struct ast_groups *groups;

    struct ast_table *from; /* of UPDATE ... FROM, DELETE ... USING and MERGE ... USING; or NULL */

    /* MERGE, whose ON is `where` */
    int clause_count;
    struct ast_merge_clause *clauses;

    /* For messages about a statement's last embedded change: the statement, and the offset of its first byte.
     * The text is NULL in any other change, and in a query that was parsed by itself. */
    const char *statement_text;
    int statement_offset;
};

#endif
