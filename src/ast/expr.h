/* Expressions in the syntax tree. Conditions are expressions too, and parentheses leave no trace.
 *
 * The negative forms (NOT LIKE, NOT IN, NOT BETWEEN, IS NOT ...) are an AST_NOT above the positive one. */
#ifndef AST_EXPR_H
#define AST_EXPR_H

#include "ast/name.h"
#include "value/value.h"

struct ast_call_clauses;
struct ast_query;

enum ast_expr_kind {
    AST_LITERAL,     /* literal; a bare NULL is of TYPE_UNKNOWN; a sign before a number is part of it */
    AST_COLUMN,      /* column; OLD.c and NEW.c have those words as their table */
    AST_PARAMETER,   /* parameter: an index into the statement's parameters */
    AST_DEFAULT,     /* the word DEFAULT, which the binder allows only as a value to be assigned */
    AST_CALL,        /* call(args): a function, an aggregate or an operator */
    AST_CAST,        /* args[0] to `cast` */
    AST_ELAPSED,     /* (end - start) DAY(4): as AST_CAST, but only of an interval */
    AST_ROW,         /* (args): two or more */
    AST_COMPARE,     /* args[0] comparison args[1]; both may be rows */
    AST_AND,         /* two or more args */
    AST_OR,          /* two or more args */
    AST_NOT,         /* args[0] */
    AST_IS_NULL,     /* args[0] IS NULL. Of a row, IS NOT NULL is an AND with a test of each member */
    AST_IS_TRUE,     /* args[0] IS TRUE */
    AST_IS_FALSE,    /* args[0] IS FALSE */
    AST_IS_UNKNOWN,  /* args[0] IS UNKNOWN */
    AST_IS_DISTINCT, /* args[0] IS DISTINCT FROM args[1] */
    AST_BETWEEN,     /* args[0] BETWEEN args[1] AND args[2] */
    AST_OVERLAPS,    /* args[0] OVERLAPS args[1] */
    AST_IN_LIST,     /* args[0] IN (args[1], ...) */
    AST_CASE,        /* condition, result, ..., otherwise; a missing ELSE is a NULL literal */
    AST_SIMPLE_CASE, /* operand, then value, result, ..., otherwise */
    AST_SEQUENCE,    /* sequence; SETVAL has args */
    AST_SUBQUERY,    /* (query), as a value or as a row */
    AST_EXISTS,      /* EXISTS (query) */
    AST_ANY,         /* args[0] comparison ANY (query); IN (query) is = ANY */
    AST_ALL,         /* args[0] comparison ALL (query) */
};

enum ast_comparison {
    AST_EQUAL,
    AST_NOT_EQUAL,
    AST_LESS,
    AST_LESS_EQUAL,
    AST_GREATER,
    AST_GREATER_EQUAL,
};

/* An operator is named by its symbol: "+" and "-" (of one or two arguments), "*", "/", "**", "||", and "LIKE"
 * (text, pattern[, escape]). Special syntax becomes a plain call:
 *
 *   SUBSTRING(s FROM a FOR n)   SUBSTRING(s, a, n)         EXTRACT(YEAR FROM x)   YEAR(x)
 *   POSITION(part IN s)         POSITION(part, s)          DATEFORMAT(x, USA)     DATEFORMAT(x, 'USA')
 *   TRIM(LEADING c FROM s)      LTRIM(s, c)                DATEADD(DAY, n, x)     DATEADD('DAY', n, x)
 *   TRANSLATE(s USING name)     TRANSLATE(s, 'NAME')       a % b                       MOD(a, b)
 *   t AT TIME ZONE z            TIMEZONE(z, t)           ROWS SINCE (c)              "ROWS SINCE"(c)
 *
 * CURRENT_DATE, CURRENT_TIME, CURRENT_TIMESTAMP (also for CURRENT), LOCALTIME, LOCALTIMESTAMP, CURRENT_USER
 * and SESSION_USER are calls, with the precision as an argument if one is given. A bare USER is an
 * AST_COLUMN, and means CURRENT_USER only where no column has that name. */
struct ast_call {
    const char *name;
    bool distinct;                    /* f(DISTINCT x) */
    bool star;                        /* f(*), which has no args */
    struct ast_call_clauses *clauses; /* or NULL */
};

struct ast_literal {
    struct type type;
    struct value value;
};

struct ast_column {
    struct ast_object_name table; /* table.object is NULL if the name is not qualified */
    const char *name;
};

enum sequence_action {
    SEQUENCE_NEXT,
    SEQUENCE_CURRENT,
    SEQUENCE_SET
};

struct ast_sequence_use {
    struct ast_object_name name;
    enum sequence_action action;
};

struct ast_expr {
    enum ast_expr_kind kind;
    struct span span;
    int depth; /* of the tree from here down, through subqueries; at most LIMIT_NESTING */
    int arg_count;
    struct ast_expr **args;
    union {
        struct ast_literal literal;
        struct ast_column column;
        int parameter;
        struct ast_call call;
        struct type cast;

        struct ast_sequence_use sequence;
        struct {
            enum ast_comparison comparison;
            struct ast_query *query;
        };
    };
};

static inline bool ast_has_query(const struct ast_expr *expr)
{
    return expr->kind == AST_SUBQUERY || expr->kind == AST_EXISTS || expr->kind == AST_ANY ||
           expr->kind == AST_ALL;
}

struct ast_exprs {
    int count;
    struct ast_expr **items;
};

#endif
