/* Values that are assigned to columns, and the defaults of columns. */
#include <string.h>

#include "base/suggest.h"
#include "bind/change.h"
#include "bind/expr.h"
#include "bind/typing.h"
#include "grammar/parse.h"

static int no_target_column(struct binder *binder, const struct table *table, const struct ast_name *name)
{
    if (table->layout.has_syskey && strcmp(name->text, "SYSKEY") == 0) {
        return diag_error_at(
            binder->diag, ERR_SYSTEM_COLUMN, name->span,
            "SYSKEY is assigned when a row is committed, and cannot be written. Leave it out.");
    }
    struct suggestion suggestion = { .wanted = name->text };
    for (int i = 0; i < table->layout.column_count; i++)
        suggest_consider(&suggestion, table->columns[i].name);
    int status = diag_error_at(binder->diag, ERR_NO_COLUMN, name->span, "%s has no column %s.",
                               table->layout.name, name->text);
    suggest_append(&suggestion, binder->diag);
    return status;
}

int find_target_column(struct binder *binder, const struct table *table, const struct ast_name *name,
                       bool *taken, int *column)
{
    for (int i = 0; i < table->layout.column_count; i++) {
        if (strcmp(table->columns[i].name, name->text) != 0)
            continue;
        if (taken[i]) {
            return diag_error_at(binder->diag, ERR_TARGET_REPEATED, name->span,
                                 "Column %s is given a value twice. Keep one of them.", name->text);
        }
        taken[i] = true;
        *column = i;
        return STATUS_OK;
    }
    return no_target_column(binder, table, name);
}

int check_assigned(struct binder *binder, const struct column *column, struct expr *value)
{
    if (value->kind == EXPR_CONSTANT && value->constant.is_null && value->adapts && column->not_null) {
        return diag_error_at(binder->diag, ERR_NULL_LITERAL, value->span,
                             "Column %s is NOT NULL, so it cannot be given NULL.", column->name);
    }
    if (!value->adapts && !type_compatible(&value->type, &column->type)) {
        return diag_error_at(binder->diag, ERR_ASSIGN_TYPES, value->span,
                             "Column %s is %s, and cannot be given a value of type %s. CAST the value.",
                             column->name, type_name(&column->type).text, type_name(&value->type).text);
    }
    if (!value->adapts && value->kind != EXPR_CONSTANT)
        return STATUS_OK;
    int status = expr_fit(binder, value, &column->type);
    if (status != STATUS_OK && status != STATUS_NO_MEMORY)
        diag_append(binder->diag, "The value is for column %s.", column->name);
    return status;
}

int bind_assigned(struct binder *binder, const struct column *column, const struct ast_expr *ast,
                  struct expr **value)
{
    if (ast->kind != AST_DEFAULT) {
        TRY(bind_expr(binder, ast, value));
        return check_assigned(binder, column, *value);
    }
    if (column->default_sql != NULL)
        return bind_default(binder, column, ast->span, value);
    if (column->no_default || column->not_null) {
        return diag_error_at(binder->diag, ERR_COLUMN_HAS_NO_DEFAULT, ast->span,
                             "Column %s has no default. Give it a value.", column->name);
    }
    TRY_ALLOC(*value = expr_constant(binder, ast->span, column->type, value_null()));
    return STATUS_OK;
}

static int parse_default(struct binder *binder, const struct column *column, struct ast_expr **ast)
{
    struct slice text = slice_of(column->default_sql, strlen(column->default_sql));
    return parse_expression(binder->arena, binder->diag, text, ast);
}

/* The places in a default are those of its own text, which mean nothing in the statement's. */
static void place_at(struct ast_expr *ast, struct span span)
{
    ast->span = span;
    for (int i = 0; i < ast->arg_count; i++)
        place_at(ast->args[i], span);
}

int bind_default(struct binder *binder, const struct column *column, struct span span, struct expr **value)
{
    struct ast_expr *ast = NULL;
    TRY(parse_default(binder, column, &ast));
    place_at(ast, span);
    struct surroundings before = binder->around;
    binder->around.block = NULL;
    TRY(bind_expr(binder, ast, value));
    binder->around = before;
    return check_assigned(binder, column, *value);
}

static bool stands_alone(const struct ast_expr *ast)
{
    switch (ast->kind) {
    case AST_COLUMN:
        return ast->column.table.object == NULL && strcmp(ast->column.name, "USER") == 0;
    case AST_PARAMETER:
    case AST_SUBQUERY:
    case AST_EXISTS:
    case AST_ANY:
    case AST_ALL:
        return false;
    default:
        break;
    }
    for (int i = 0; i < ast->arg_count; i++) {
        if (!stands_alone(ast->args[i]))
            return false;
    }
    return true;
}

/* Gives the error that has just been raised another number, and says which default it concerns. */
static int reject_default(struct binder *binder, const struct column *column, int status)
{
    const char *reason = arena_strdup(binder->arena, binder->diag->conditions[0].message);
    TRY_ALLOC(reason);
    diag_forget_error(binder->diag);
    return diag_error(binder->diag, status == -ERR_ASSIGN_TYPES ? ERR_DEFAULT_TYPE : ERR_BAD_DEFAULT,
                      "The default of column %s is not valid. %s", column->name, reason);
}

int check_default(struct binder *binder, const struct column *column)
{
    struct ast_expr *ast = NULL;
    TRY(parse_default(binder, column, &ast));
    if (stands_alone(ast)) {
        struct expr *value = NULL;
        int status = bind_default(binder, column, NO_SPAN, &value);
        if (status != STATUS_OK)
            return status == STATUS_NO_MEMORY ? status : reject_default(binder, column, status);
        if (value->arg_count == 0 || expr_contains(value, EXPR_CLOCK))
            return STATUS_OK;
    }
    return diag_error(binder->diag, ERR_BAD_DEFAULT,
                      "The default of column %s must be a constant, or come from a clock such as "
                      "CURRENT_TIMESTAMP, and it is %s.",
                      column->name, column->default_sql);
}
