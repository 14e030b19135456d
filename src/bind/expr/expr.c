/* Binding an expression: the dispatch on its kind, the simplest kinds, and operands that are needed twice
 * but must be evaluated once. */
#include "bind/expr/expr.h"

#include <string.h>

#include "bind/core/recursion.h"
#include "bind/core/typing.h"
#include "bind/expr/sequence.h"
#include "bind/expr/template.h"

static int bind_literal(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    const struct type *type = &ast->literal.type;
    TRY_ALLOC(*expr = expr_constant(binder, ast->span, *type, ast->literal.value));
    (*expr)->adapts = type->kind == TYPE_UNKNOWN || type_is_text(type);
    return STATUS_OK;
}

static int bind_parameter(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    if (binder->environment.template_call != NULL)
        return bind_template_argument(binder, ast, expr);
    TRY_ALLOC(*expr = expr_new(binder, EXPR_PARAM, ast->span, 0));
    (*expr)->param = ast->parameter;
    const struct type *declared = binder->context->param_types;
    (*expr)->adapts = declared == NULL || declared[ast->parameter].kind == TYPE_UNKNOWN;
    if (!(*expr)->adapts)
        (*expr)->type = binder->statement->params[ast->parameter].type = declared[ast->parameter];
    return STATUS_OK;
}

/* An alias stands for its expression, in which no alias can be used. */
static int bind_alias(struct binder *binder, const struct ast_item *item, struct expr **expr)
{
    struct block *block = binder->environment.block;
    const struct ast_items *aliases = block->aliases;
    struct environment before;
    TRY(binder_begin_repeat(binder, item->span, &before));
    block->aliases = NULL;
    int status = bind_expr(binder, item->expr, expr);
    block->aliases = aliases;
    binder_end_repeat(binder, &before);
    return status;
}

/* A word that stands for something of its own, unless a column has its name. */
static bool is_word(const struct binder *binder, const struct ast_expr *ast, const char *word)
{
    return ast->column.table.object == NULL && strcmp(ast->column.name, word) == 0 &&
           !scope_has_column(binder, word);
}

static int bind_reason(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    if (binder->rolled_back == NULL)
        return diag_error_at(binder->diag, ERR_NO_COLUMN, ast->span,
                             "ROLLBACK_REASON has a value only in SET ON ROLLBACK.");
    binder->reason_mentions++;
    TRY_ALLOC(*expr = expr_slot(binder, ast->span, binder->rolled_back->reason_slot));
    return STATUS_OK;
}

static int bind_column(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    const struct ast_item *item = NULL;
    TRY(scope_find_alias(binder, ast, &item));
    if (item != NULL)
        return bind_alias(binder, item, expr);
    if (is_word(binder, ast, "ROLLBACK_REASON"))
        return bind_reason(binder, ast, expr);
    if (is_word(binder, ast, "USER")) {
        struct ast_expr call = { .kind = AST_CALL, .span = ast->span, .call.name = "CURRENT_USER" };
        return bind_call(binder, &call, expr);
    }
    int status = scope_resolve(binder, ast, expr);
    return status == -ERR_NO_QUALIFIER && names_sequence_value(binder, ast)
               ? bind_sequence_column(binder, ast, expr)
               : status;
}

static int bind_cast(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY(bind_expr(binder, ast->args[0], expr));
    (*expr)->span = binder_place(binder, ast->span);
    return expr_convert(binder, *expr, &ast->cast, CONVERT_CAST);
}

/* Unlike CAST it takes no number, since in SELECT (a - b) day the word is surely meant as an alias. */
static int bind_elapsed(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY(bind_expr(binder, ast->args[0], expr));
    const struct type *type = &(*expr)->type;
    if (type->kind != TYPE_INTERVAL) {
        return diag_error_at(
            binder->diag, ERR_NEEDS_DATETIME, ast->span,
            "The fields of an interval can follow a difference of datetimes, not %s. Before an "
            "alias, write AS.",
            type_name(type).text);
    }
    if (ast->cast.first_field < FIELD_DAY && type->first_field >= FIELD_DAY) {
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                             "A difference of datetimes in years or months is not supported. Use DATEDIFF.");
    }
    (*expr)->span = binder_place(binder, ast->span);
    return expr_convert(binder, *expr, &ast->cast, CONVERT_CAST);
}

static int bind_junction(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY_ALLOC(*expr = expr_new(binder, ast->kind == AST_AND ? EXPR_AND : EXPR_OR, ast->span, ast->arg_count));
    (*expr)->type = type_of(TYPE_BOOLEAN);
    for (int i = 0; i < ast->arg_count; i++)
        TRY(bind_condition(binder, ast->args[i], &(*expr)->args[i]));
    return STATUS_OK;
}

static int bind_not(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY(bind_condition(binder, ast->args[0], expr));
    TRY_ALLOC(*expr = expr_test(binder, EXPR_NOT, *expr));
    return STATUS_OK;
}

static int refuse_default(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    *expr = NULL;
    return diag_error_at(binder->diag, ERR_SYNTAX, ast->span,
                         "DEFAULT can stand only as a whole value in the VALUES of INSERT or in SET.");
}

static int refuse_row(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    *expr = NULL;
    return diag_error_at(binder->diag, ERR_COMPARE_DEGREE, ast->span,
                         "One value is needed here, and this is a row of %d.", ast->arg_count);
}

static bind_expr_fn *const BINDERS[] = {
    [AST_LITERAL] = bind_literal,
    [AST_COLUMN] = bind_column,
    [AST_PARAMETER] = bind_parameter,
    [AST_DEFAULT] = refuse_default,
    [AST_CALL] = bind_call,
    [AST_CAST] = bind_cast,
    [AST_ELAPSED] = bind_elapsed,
    [AST_ROW] = refuse_row,
    [AST_COMPARE] = bind_comparison,
    [AST_AND] = bind_junction,
    [AST_OR] = bind_junction,
    [AST_NOT] = bind_not,
    [AST_IS_NULL] = bind_is_null,
    [AST_IS_TRUE] = bind_truth_test,
    [AST_IS_FALSE] = bind_truth_test,
    [AST_IS_UNKNOWN] = bind_truth_test,
    [AST_IS_DISTINCT] = bind_is_distinct,
    [AST_BETWEEN] = bind_between,
    [AST_OVERLAPS] = bind_overlaps,
    [AST_IN_LIST] = bind_in_list,
    [AST_CASE] = bind_case,
    [AST_SIMPLE_CASE] = bind_simple_case,
    [AST_SUBQUERY] = bind_scalar_subquery,
    [AST_EXISTS] = bind_exists,
    [AST_ANY] = bind_quantified,
    [AST_ALL] = bind_quantified,
    [AST_SEQUENCE] = bind_sequence,
};

int bind_expr(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    int nesting = binder->nesting;
    TRY(binder_descend(binder, ast->span, 1));
    TRY(BINDERS[ast->kind](binder, ast, expr));
    binder->nesting = nesting;
    (*expr)->span = binder_place(binder, ast->span);
    return STATUS_OK;
}

int bind_condition(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    TRY(bind_expr(binder, ast, expr));
    struct type boolean = type_of(TYPE_BOOLEAN);
    if ((*expr)->adapts)
        return expr_convert(binder, *expr, &boolean, CONVERT_ASSIGN);
    if ((*expr)->type.kind != TYPE_BOOLEAN) {
        return diag_error_at(binder->diag, ERR_NEEDS_BOOLEAN, ast->span,
                             "A condition is needed here, and this is %s. Compare it with something.",
                             type_name(&(*expr)->type).text);
    }
    return STATUS_OK;
}

int bind_clause(struct binder *binder, const char *clause, const struct ast_expr *ast,
                struct expr **condition)
{
    *condition = NULL;
    binder->environment.block->clause = clause;
    return ast == NULL ? STATUS_OK : bind_condition(binder, ast, condition);
}

int bind_derivation(struct binder *binder, const struct derivation *derivation, bind_expr_fn *bind,
                    struct span span, struct expr **expr)
{
    struct environment before;
    struct block block;
    TRY(binder_enter_stored(binder, span, &before));
    block_enter(binder, &block, derivation->from, derivation->first_slot);
    block.clause = "an expression over one row";
    binder->environment.zone = bind == bind_condition ? 0 : before.zone; /* a CHECK is the same for all */
    int status = bind(binder, derivation->ast, expr);
    TRY(binder_leave_stored(binder, &before, status));
    return expr_settle(binder, *expr);
}

int bind_column_value(struct binder *binder, const struct named_column *column, struct span span,
                      struct expr **expr)
{
    column_note_named(column);
    if (column->derivation != NULL)
        return bind_derivation(binder, column->derivation, bind_expr, span, expr);
    TRY_ALLOC(*expr = expr_slot(binder, span, column->slot));
    return STATUS_OK;
}

int bind_with_args(struct binder *binder, const struct ast_expr *ast, enum expr_kind kind, struct expr **expr)
{
    TRY_ALLOC(*expr = expr_new(binder, kind, ast->span, ast->arg_count));
    for (int i = 0; i < ast->arg_count; i++)
        TRY(bind_expr(binder, ast->args[i], &(*expr)->args[i]));
    return STATUS_OK;
}

int shared_add(struct binder *binder, struct computed_list *shared, struct expr **operand)
{
    struct expr *value = *operand;
    if (value->kind == EXPR_CONSTANT || value->kind == EXPR_SLOT || value->kind == EXPR_PARAM ||
        value->kind == EXPR_CLOCK)
        return STATUS_OK;
    /* A CASE of nothing but NULLs is a bare NULL, which each use can type for itself. */
    if (value->type.kind == TYPE_UNKNOWN && !expr_contains(value, EXPR_PARAM) && !expr_has_subquery(value)) {
        TRY_ALLOC(*operand = expr_null(binder, value->span));
        return STATUS_OK;
    }
    int slot = 0;
    TRY(expr_settle(binder, value));
    TRY(computed_add(binder, shared, value, NULL, &slot));
    TRY_ALLOC(*operand = expr_slot(binder, value->span, slot));
    return STATUS_OK;
}

struct expr *expr_again(struct binder *binder, const struct expr *leaf)
{
    return arena_copy(binder->arena, leaf, sizeof *leaf);
}

int shared_close(struct binder *binder, struct computed_list shared, struct expr **expr)
{
    TRY_ALLOC(*expr);
    for (int i = shared.count - 1; i >= 0; i--) {
        struct expr *let = expr_pair(binder, EXPR_LET, shared.items[i].value, *expr);
        TRY_ALLOC(let);
        let->slot = shared.items[i].slot;
        let->type = (*expr)->type;
        let->adapts = (*expr)->adapts;
        *expr = let;
    }
    return STATUS_OK;
}
