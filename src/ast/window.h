/* What may follow the arguments of an aggregate or a window function, and the windows of a WINDOW clause. */
#ifndef AST_WINDOW_H
#define AST_WINDOW_H

#include "ast/query.h"

enum ast_frame_unit {
    AST_FRAME_UNSAID,
    AST_FRAME_ROWS,
    AST_FRAME_RANGE,
    AST_FRAME_GROUPS
};

/* In the order in which they lie. */
enum ast_bound_kind {
    AST_UNBOUNDED_PRECEDING,
    AST_PRECEDING,
    AST_CURRENT_ROW,
    AST_FOLLOWING,
    AST_UNBOUNDED_FOLLOWING
};

struct ast_bound {
    enum ast_bound_kind kind;
    struct ast_expr *offset; /* of AST_PRECEDING and AST_FOLLOWING */
};

enum ast_exclusion {
    AST_EXCLUDE_NONE,
    AST_EXCLUDE_CURRENT_ROW,
    AST_EXCLUDE_GROUP,
    AST_EXCLUDE_TIES
};

struct ast_frame {
    enum ast_frame_unit unit;
    struct ast_bound start;
    struct ast_bound end;
    enum ast_exclusion exclusion;
};

struct ast_window {
    struct span span;
    int depth;            /* as for an expression */
    struct ast_name name; /* in a WINDOW clause */
    struct ast_name base; /* the named window that it adds to */
    struct ast_exprs partition_by;
    struct ast_orders order_by;
    struct ast_frame frame;
};

struct ast_call_clauses {
    struct ast_orders order_by;
    bool is_within_group; /* that is written after WITHIN GROUP, and not among the arguments */
    struct ast_expr *filter;
    struct ast_window *over;
};

#endif
