/* Constructors of windows, and of the clauses that follow a call. */
#ifndef GRAMMAR_MAKE_WINDOW_H
#define GRAMMAR_MAKE_WINDOW_H

#include "ast/window.h"
#include "grammar/parser.h"

/* `order` is the tail that make_order builds. */
int make_call_order(struct parser *parser, struct ast_expr *call, const struct ast_query *order,
                    bool is_within_group);
int make_call_filter(struct parser *parser, struct ast_expr *call, struct ast_expr *condition);
int make_call_window(struct parser *parser, struct ast_expr *call, struct ast_window *window);

/* `order` may be NULL. */
int make_window(struct parser *parser, struct span from, struct ast_name base, struct ast_exprs partition_by,
                const struct ast_query *order, struct ast_window **window);
int make_frame(struct parser *parser, struct ast_window *window, struct ast_frame frame);

/* Adds one to the WINDOW clause of a SELECT. */
int make_named_window(struct parser *parser, struct ast_query *query, struct ast_name name,
                      struct ast_window *window);

#endif
