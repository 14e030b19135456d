/* Constructors of windows, and of the clauses that follow a call. */
#include "grammar/make/window.h"

#include <string.h>

#include "grammar/parser.h"

static int add_clause(struct parser *parser, struct ast_expr *call, int depth)
{
    if (call->kind != AST_CALL)
        return diag_error_at(parser->diag, ERR_SYNTAX, call->span,
                             "Only an aggregate or a window function takes WITHIN GROUP, FILTER or OVER.");
    if (call->call.clauses == NULL)
        TRY_ALLOC(call->call.clauses = ARENA_NEW(parser->arena, struct ast_call_clauses));
    call->span = parser_span(parser, call->span);
    return parser_deepen(parser, &call->depth, depth);
}

int make_call_order(struct parser *parser, struct ast_expr *call, const struct ast_query *order,
                    bool is_within_group)
{
    TRY(add_clause(parser, call, order->depth));
    if (call->call.clauses->order_by.count > 0)
        return parser_repeated(parser, parser->last, "ORDER BY");
    call->call.clauses->order_by = order->order_by;
    call->call.clauses->is_within_group = is_within_group;
    return STATUS_OK;
}

int make_call_filter(struct parser *parser, struct ast_expr *call, struct ast_expr *condition)
{
    TRY(add_clause(parser, call, condition->depth));
    call->call.clauses->filter = condition;
    return STATUS_OK;
}

int make_call_window(struct parser *parser, struct ast_expr *call, struct ast_window *window)
{
    TRY(add_clause(parser, call, window->depth));
    call->call.clauses->over = window;
    return STATUS_OK;
}

int make_window(struct parser *parser, struct span from, struct ast_name base, struct ast_exprs partition_by,
                const struct ast_query *order, struct ast_window **window)
{
    TRY(parser_check_room(parser, partition_by.count - 1, LIMIT_COLUMNS, "expressions in one PARTITION BY"));
    TRY_ALLOC(*window = ARENA_NEW(parser->arena, struct ast_window));
    **window =
        (struct ast_window){ .span = parser_span(parser, from), .base = base, .partition_by = partition_by };
    if (order != NULL) {
        (*window)->order_by = order->order_by;
        (*window)->depth = order->depth;
    }
    return parser_deepen_by_all(parser, &(*window)->depth, partition_by);
}

int make_frame(struct parser *parser, struct ast_window *window, struct ast_frame frame)
{
    window->span = parser_span(parser, window->span);
    window->frame = frame;
    if (frame.start.kind > frame.end.kind || frame.start.kind == AST_UNBOUNDED_FOLLOWING ||
        frame.end.kind == AST_UNBOUNDED_PRECEDING)
        return diag_error_at(
            parser->diag, ERR_BAD_WINDOW, window->span,
            "The frame ends before it starts. Write BETWEEN the earlier bound AND the later.");
    TRY(parser_deepen_by(parser, &window->depth, frame.start.offset));
    return parser_deepen_by(parser, &window->depth, frame.end.offset);
}

int make_named_window(struct parser *parser, struct ast_query *query, struct ast_name name,
                      struct ast_window *window)
{
    struct ast_windows *windows = &query->select.windows;
    TRY(parser_check_room(parser, windows->count, LIMIT_COLUMNS, "windows in one WINDOW"));
    for (int i = 0; i < windows->count; i++) {
        if (strcmp(windows->items[i]->name.text, name.text) == 0)
            return diag_error_at(parser->diag, ERR_BAD_WINDOW, name.span, "The window %s is defined twice.",
                                 name.text);
    }
    window->name = name;
    PARSER_APPEND(parser, windows->items, windows->count, window);
    query->span = parser_span(parser, query->span);
    return parser_deepen(parser, &query->depth, window->depth);
}
