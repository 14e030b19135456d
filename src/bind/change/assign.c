/* Values that are assigned to columns, and the defaults of columns. */
#include <string.h>

#include "bind/change/change.h"
#include "bind/core/text_edit.h"
#include "bind/core/typing.h"
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"
#include "grammar/parse.h"

static int check_value(struct binder *binder, const struct column *column, struct expr *value)
{
    if (column->identity != NULL && column->identity->always && binder->context->restore_syskeys == 0) {
        return diag_error_at(
            binder->diag, ERR_IDENTITY_ALWAYS, value->span,
            "Column %s is GENERATED ALWAYS AS IDENTITY, so it takes no value. Write DEFAULT, or "
            "leave it out of the list of columns.",
            column->name);
    }
    if (value->kind == EXPR_CONSTANT && value->constant.is_null && value->adapts && column->not_null) {
        return diag_error_at(binder->diag, ERR_NULL_LITERAL, value->span,
                             "Column %s is NOT NULL, so it cannot be given NULL.", column->name);
    }
    if (!value->adapts && !type_compatible(&value->type, &column->type)) {
        return diag_error_at(binder->diag, ERR_ASSIGN_TYPES, value->span,
                             "Column %s is %s, and cannot be given a value of type %s. CAST the value.",
                             column->name, type_name(&column->type).text, type_name(&value->type).text);
    }
    if (type_is_datetime(&column->type) && column->type.kind != TYPE_DATE && expr_contains(value, EXPR_CLOCK))
        return expr_convert(binder, value, &column->type, CONVERT_CLOCK);
    if (!value->adapts && value->kind != EXPR_CONSTANT)
        return STATUS_OK;
    int status = expr_fit(binder, value, &column->type);
    if (status != STATUS_OK && status != STATUS_NO_MEMORY)
        diag_append(binder->diag, "The value is for column %s.", column->name);
    return status;
}

int check_assigned(struct binder *binder, const struct table *table, const struct column *column,
                   struct expr *value)
{
    struct parameter *param = value->kind == EXPR_PARAM ? &binder->statement->params[value->param] : NULL;
    if (param != NULL && param->for_column == NULL) {
        param->for_table = &table->name;
        param->for_column = column->name;
    }
    return diag_about(binder->diag, check_value(binder, column, value), &table->name, column->name, NULL);
}

int bind_assigned(struct binder *binder, const struct table *table, int position, const struct ast_expr *ast,
                  struct expr **value)
{
    const struct column *column = table_column(table, position);
    if (ast->kind != AST_DEFAULT) {
        TRY(bind_expr(binder, ast, value));
        return check_assigned(binder, table, column, *value);
    }
    if (column_has_default(column))
        return bind_default(binder, table, position, ast->span, value);
    if (column->no_default || column->not_null) {
        int status = diag_error_at(binder->diag, ERR_COLUMN_HAS_NO_DEFAULT, ast->span,
                                   "Column %s has no default. Give it a value.", column->name);
        return diag_about(binder->diag, status, &table->name, column->name, NULL);
    }
    TRY_ALLOC(*value = expr_constant(binder, ast->span, column->type, value_null()));
    return STATUS_OK;
}

static int bind_declared_default(struct binder *binder, const struct column *column, struct span span,
                                 struct expr **value)
{
    struct ast_expr *ast = NULL;
    struct environment before;
    TRY(parse_expression(binder->arena, binder->diag, slice_of_string(column->default_sql), &ast));
    TRY(binder_enter_stored(binder, span, &before));
    TRY(binder_leave_stored(binder, &before, bind_expr(binder, ast, value)));
    return check_value(binder, column, *value);
}

int bind_default(struct binder *binder, const struct table *table, int column, struct span span,
                 struct expr **value)
{
    if (table->columns[column].identity == NULL)
        return bind_declared_default(binder, &table->columns[column], span, value);
    TRY_ALLOC(*value = expr_new(binder, EXPR_IDENTITY, span, 0));
    (*value)->type = table->columns[column].type;
    (*value)->identity.table = table;
    (*value)->identity.column = column;
    return STATUS_OK;
}

static bool stands_alone(const struct ast_expr *ast)
{
    if (ast->kind == AST_COLUMN)
        return strcmp(ast->column.name, ast->column.table.object == NULL ? "USER" : "NEXTVAL") == 0;
    if (ast->kind == AST_PARAMETER || ast_has_query(ast))
        return false;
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

/* The name of a sequence is made whole, as in a view. */
static int qualify_default(struct binder *binder, const struct ast_expr *ast, struct column *column,
                           struct bound_view *bound)
{
    struct view_text text = { { .arena = binder->arena, .text = column->default_sql }, bound };
    struct block block;
    struct expr *value = NULL;
    binder->view_text = &text;
    block_enter_empty(binder, &block, "a default");
    int status = bind_expr(binder, ast, &value);
    block_leave(binder, &block);
    binder->view_text = NULL;
    TRY(status);
    TRY(text_edits_apply(&text.text_edits, &bound->sql));
    column->default_sql = bound->sql;
    return STATUS_OK;
}

int check_default(struct binder *binder, const struct column *column, struct bound_view *bound,
                  bool *is_volatile)
{
    struct ast_expr *ast = NULL;
    struct column qualified = *column;
    *bound = (struct bound_view){ 0 };
    TRY(parse_expression(binder->arena, binder->diag, slice_of_string(column->default_sql), &ast));
    if (stands_alone(ast)) {
        struct expr *value = NULL;
        int status = qualify_default(binder, ast, &qualified, bound);
        if (status == STATUS_OK)
            status = bind_declared_default(binder, &qualified, NO_SPAN, &value);
        if (status != STATUS_OK)
            return status == STATUS_NO_MEMORY ? status : reject_default(binder, column, status);
        if (value->kind == EXPR_CONVERT && value->args[0]->kind == EXPR_CALL)
            value = value->args[0];
        *is_volatile = expr_is_volatile(value);
        if (value->arg_count == 0 || *is_volatile || expr_contains(value, EXPR_CLOCK))
            return STATUS_OK;
    }
    return diag_error(binder->diag, ERR_BAD_DEFAULT,
                      "The default of column %s must be a constant, or come from a clock, a sequence or a "
                      "function such as GEN_RANDOM_UUID, and it is %s.",
                      column->name, column->default_sql);
}
