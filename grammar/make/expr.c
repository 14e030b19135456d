/* Constructors of expressions, other than literals, parameters and calls. */
#include "grammar/make/expr.h"

#include "grammar/keywords.h"
#include "grammar/make/call.h"
#include "grammar/make/literal.h"
#include "grammar/make/name.h"

int make_exprs(struct parser *parser, struct ast_exprs *list, struct ast_expr *expr)
{
    PARSER_APPEND(parser, list->items, list->count, expr);
    return STATUS_OK;
}

static int make_more_exprs(struct parser *parser, struct ast_exprs *list, struct ast_exprs more)
{
    for (int i = 0; i < more.count; i++)
        TRY(make_exprs(parser, list, more.items[i]));
    return STATUS_OK;
}

int make_leaf(struct parser *parser, enum ast_expr_kind kind, struct span from, struct ast_expr **expr)
{
    struct ast_expr *leaf = ARENA_NEW(parser->arena, struct ast_expr);
    TRY_ALLOC(leaf);
    leaf->kind = kind;
    leaf->span = parser_span(parser, from);
    leaf->depth = 1;
    *expr = leaf;
    return STATUS_OK;
}

static int add_args(struct parser *parser, struct ast_expr *expr, struct ast_exprs more)
{
    struct ast_exprs args = { expr->arg_count, expr->args };
    TRY(make_more_exprs(parser, &args, more));
    expr->arg_count = args.count;
    expr->args = args.items;
    return parser_deepen_by_all(parser, &expr->depth, more);
}

int make_node(struct parser *parser, enum ast_expr_kind kind, struct span from, struct ast_exprs args,
              struct ast_expr **expr)
{
    TRY(make_leaf(parser, kind, from, expr));
    return add_args(parser, *expr, args);
}

int make_column_reference(struct parser *parser, struct ast_names path, struct ast_expr **expr)
{
    TRY(make_leaf(parser, AST_COLUMN, path.items[0].span, expr));
    struct ast_column *column = &(*expr)->column;
    column->name = path.items[path.count - 1].text;
    path.count--;
    return make_qualified_name(parser, path, NAME_OF_OBJECT, &column->table);
}

int make_parenthesized(struct parser *parser, struct span from, struct ast_exprs list, struct ast_expr **expr)
{
    if (list.count > 1) {
        TRY(parser_check_room(parser, list.count - 1, LIMIT_COLUMNS, "values in one row"));
        return make_node(parser, AST_ROW, from, list, expr);
    }
    *expr = list.items[0];
    (*expr)->span = parser_span(parser, from);
    return STATUS_OK;
}

int make_chain(struct parser *parser, enum ast_expr_kind kind, struct ast_expr **left, struct ast_expr *right)
{
    struct ast_expr *chain = *left;
    if (chain->kind != kind)
        return make_node(parser, kind, chain->span, OPERANDS(chain, right), left);
    chain->span = parser_span(parser, chain->span);
    return add_args(parser, chain, OPERANDS(right));
}

int make_not(struct parser *parser, struct span from, struct ast_expr *operand, struct ast_expr **expr)
{
    return make_node(parser, AST_NOT, from, OPERANDS(operand), expr);
}

int make_negated_if(struct parser *parser, bool negated, struct ast_expr **expr)
{
    return negated ? make_not(parser, (*expr)->span, *expr, expr) : STATUS_OK;
}

int make_predicate(struct parser *parser, enum ast_expr_kind kind, bool negated, struct ast_exprs args,
                   struct ast_expr **expr)
{
    TRY(make_node(parser, kind, args.items[0]->span, args, expr));
    return make_negated_if(parser, negated, expr);
}

/* A row IS NOT NULL when no member is NULL, which is not the opposite of all of them being so. */
int make_null_test(struct parser *parser, bool negated, struct ast_expr *operand, struct ast_expr **expr)
{
    if (!negated || operand->kind != AST_ROW)
        return make_predicate(parser, AST_IS_NULL, negated, OPERANDS(operand), expr);
    TRY(make_leaf(parser, AST_AND, operand->span, expr));
    for (int i = 0; i < operand->arg_count; i++) {
        struct ast_expr *test;
        TRY(make_null_test(parser, true, operand->args[i], &test));
        TRY(add_args(parser, *expr, OPERANDS(test)));
    }
    return STATUS_OK;
}

int make_comparison(struct parser *parser, struct ast_expr *left, enum ast_comparison comparison,
                    struct ast_expr *right, struct ast_expr **expr)
{
    TRY(make_node(parser, AST_COMPARE, left->span, OPERANDS(left, right), expr));
    (*expr)->comparison = comparison;
    return STATUS_OK;
}

int make_subquery(struct parser *parser, enum ast_expr_kind kind, struct span from, struct ast_query *query,
                  struct ast_expr **expr)
{
    TRY(make_leaf(parser, kind, from, expr));
    (*expr)->query = query;
    return parser_deepen(parser, &(*expr)->depth, query->depth);
}

int make_quantified(struct parser *parser, enum ast_expr_kind kind, struct ast_expr *left,
                    enum ast_comparison comparison, struct ast_query *query, struct ast_expr **expr)
{
    TRY(make_subquery(parser, kind, left->span, query, expr));
    (*expr)->comparison = comparison;
    return add_args(parser, *expr, OPERANDS(left));
}

int make_in_query(struct parser *parser, bool negated, struct ast_expr *left, struct ast_query *query,
                  struct ast_expr **expr)
{
    TRY(make_quantified(parser, AST_ANY, left, AST_EQUAL, query, expr));
    return make_negated_if(parser, negated, expr);
}

int make_in_list(struct parser *parser, bool negated, struct ast_expr *left, struct ast_exprs list,
                 struct ast_expr **expr)
{
    TRY(make_node(parser, AST_IN_LIST, left->span, OPERANDS(left), expr));
    TRY(add_args(parser, *expr, list));
    return make_negated_if(parser, negated, expr);
}

int make_cast(struct parser *parser, struct span from, struct ast_expr *operand,
              const struct declared_type *declared, struct ast_expr **expr)
{
    if (declared->is_bare_interval && operand->kind == AST_LITERAL && type_is_text(&operand->literal.type) &&
        strpbrk(operand->literal.value.bytes.data, "yYmMcCeE") != NULL) {
        *expr = operand; /* it may be months, which the type lacks */
        return make_worded_interval(parser, from, false, expr);
    }
    TRY(make_node(parser, AST_CAST, from, OPERANDS(operand), expr));
    (*expr)->cast = declared->type;
    return STATUS_OK;
}

int make_elapsed(struct parser *parser, struct span from, struct ast_exprs list,
                 struct declared_type *qualifier, struct ast_expr **expr)
{
    struct ast_expr *difference;
    TRY(make_checked_type(parser, qualifier));
    TRY(make_parenthesized(parser, from, list, &difference));
    TRY(make_cast(parser, from, difference, qualifier, expr));
    (*expr)->kind = AST_ELAPSED;
    return STATUS_OK;
}

int make_when(struct parser *parser, struct ast_exprs *whens, struct ast_expr *test, struct ast_expr *result)
{
    return make_more_exprs(parser, whens, OPERANDS(test, result));
}

int make_case(struct parser *parser, struct span from, struct ast_expr *operand, struct ast_exprs whens,
              struct ast_expr *otherwise, struct ast_expr **expr)
{
    if (otherwise == NULL)
        TRY(make_null(parser, parser->last, &otherwise));
    if (operand == NULL)
        TRY(make_leaf(parser, AST_CASE, from, expr));
    else
        TRY(make_node(parser, AST_SIMPLE_CASE, from, OPERANDS(operand), expr));
    TRY(add_args(parser, *expr, whens));
    return add_args(parser, *expr, OPERANDS(otherwise));
}

/* This is PostgreSQL's spelling, so TIME has its six places, and REGCLASS goes between a name and an id. */
int make_postfix_cast(struct parser *parser, struct ast_expr *operand, struct declared_type *declared,
                      struct ast_expr **expr)
{
    struct slice word = parser_text(parser, parser->last);
    if (declared->type.kind == TYPE_TIME && word.data[0] != ')')
        declared->type.scale = TYPE_MAX_FRACTION;
    if (keyword_compare(word, "REGCLASS") == 0)
        return make_function(parser, operand->span,
                             operand->kind == AST_LITERAL ? "TO_REGCLASS" : "PG_RELATION_NAME",
                             OPERANDS(operand), expr);
    return make_cast(parser, operand->span, operand, declared, expr);
}

int make_array_test(struct parser *parser, enum ast_expr_kind kind, struct ast_expr *left,
                    enum ast_comparison comparison, struct ast_expr *array, struct ast_expr **expr)
{
    if (comparison != (kind == AST_ANY ? AST_EQUAL : AST_NOT_EQUAL))
        return parser_refuse(parser, array->span, "A comparison with an array, other than = ANY and <> ALL,");
    TRY(make_function(parser, left->span, "PG_ARRAY_HAS", OPERANDS(array, left), expr));
    return make_negated_if(parser, kind == AST_ALL, expr);
}
