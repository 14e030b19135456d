/* Building the conditions of WHERE and HAVING, where SQL/MX lets a row go without parentheses. One token
 * of look-ahead cannot tell (a, b = 1, 2) from a row of three values, so the grammar reads it as that.
 * Where a condition is needed, the pieces are joined again as if the comma bound tighter than a
 * comparison. */
#include "grammar/make/condition.h"

#include "base/limits.h"
#include "grammar/make/expr.h"

/* The loosest binds first. */
enum binding {
    BINDS_AS_OR,
    BINDS_AS_AND,
    BINDS_AS_NOT,
    BINDS_AS_COMPARISON,
    BINDS_AS_VALUE
};

static enum binding binding_of(const struct ast_expr *expr)
{
    switch (expr->kind) {
    case AST_OR:
        return BINDS_AS_OR;
    case AST_AND:
        return BINDS_AS_AND;
    case AST_NOT:
        return BINDS_AS_NOT;
    case AST_COMPARE:
    case AST_BETWEEN:
        return BINDS_AS_COMPARISON;
    default:
        return BINDS_AS_VALUE;
    }
}

int make_longer_row(struct parser *parser, struct ast_expr **row, struct ast_expr *member)
{
    if ((*row)->kind != AST_ROW)
        return make_node(parser, AST_ROW, (*row)->span, OPERANDS(*row, member), row);
    TRY(parser_check_room(parser, (*row)->arg_count, LIMIT_COLUMNS, "values in one row"));
    PARSER_APPEND(parser, (*row)->args, (*row)->arg_count, member);
    return parser_deepen_by(parser, &(*row)->depth, member);
}

/* Makes *left the whole of "left, right": its last operand and the first of `right` become one row. */
static int join_pieces(struct parser *parser, struct ast_expr **left, struct ast_expr *right)
{
    enum binding before = binding_of(*left);
    enum binding after = binding_of(right);
    struct span span = { (*left)->span.offset,
                         right->span.offset + right->span.length - (*left)->span.offset };
    if (before == BINDS_AS_COMPARISON && after == BINDS_AS_COMPARISON) {
        return diag_error_at(parser->diag, ERR_SYNTAX, span,
                             "A comma stands between two conditions. Join them with AND or OR.");
    }
    if (before == BINDS_AS_VALUE && after == BINDS_AS_VALUE) {
        TRY(make_longer_row(parser, left, right));
    } else if (before <= after) {
        struct ast_expr **last = &(*left)->args[(*left)->arg_count - 1];
        TRY(join_pieces(parser, last, right));
        TRY(parser_deepen_by(parser, &(*left)->depth, *last));
    } else {
        TRY(join_pieces(parser, left, right->args[0]));
        right->args[0] = *left;
        *left = right;
        TRY(parser_deepen_by(parser, &right->depth, right->args[0]));
    }
    (*left)->span = span;
    return STATUS_OK;
}

int make_condition(struct parser *parser, struct ast_exprs pieces, struct ast_expr **condition)
{
    struct ast_expr *whole = pieces.items[0];
    for (int i = 1; i < pieces.count; i++)
        TRY(join_pieces(parser, &whole, pieces.items[i]));
    if (pieces.count == 1 && whole->kind == AST_ROW)
        return make_condition(parser, (struct ast_exprs){ whole->arg_count, whole->args }, condition);

    for (int i = 0; binding_of(whole) <= BINDS_AS_NOT && i < whole->arg_count; i++) {
        TRY(make_condition(parser, OPERANDS(whole->args[i]), &whole->args[i]));
        TRY(parser_deepen_by(parser, &whole->depth, whole->args[i]));
    }
    *condition = whole;
    return STATUS_OK;
}
