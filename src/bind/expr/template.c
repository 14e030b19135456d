/* An argument that stands twice in a template is bound twice, so that counts as a repetition. */
#include "bind/expr/template.h"

#include "bind/expr/expr.h"
#include "catalog/system/pg_catalog.h"
#include "grammar/parse.h"

static void substitute(struct ast_expr **ast, struct span span, struct ast_expr *const *args)
{
    if ((*ast)->kind == AST_PARAMETER && args != NULL) {
        *ast = args[(*ast)->parameter];
        return;
    }
    (*ast)->span = span;
    for (int i = 0; i < (*ast)->arg_count; i++)
        substitute(&(*ast)->args[i], span, args);
}

int template_fill(struct binder *binder, struct span span, const char *sql, struct ast_expr *const *args,
                  struct ast_expr **ast)
{
    TRY(parse_expression(binder->arena, binder->diag, slice_of_string(sql), ast));
    substitute(ast, span, args);
    return STATUS_OK;
}

int bind_template(struct binder *binder, struct span span, const char *sql, struct ast_expr *const *args,
                  struct expr **expr)
{
    struct ast_expr *ast;
    struct environment before;
    TRY(binder_begin_repeat(binder, span, &before));
    TRY(template_fill(binder, span, sql, args, &ast));
    TRY(bind_expr(binder, ast, expr));
    binder_end_repeat(binder, &before);
    return STATUS_OK;
}

struct template_call {
    const struct ast_expr *ast;
    struct environment outside;
};

int bind_template_argument(struct binder *binder, const struct ast_expr *parameter, struct expr **expr)
{
    struct environment inside = binder->environment;
    const struct template_call *call = inside.template_call;
    binder->environment.template_call = call->outside.template_call;
    binder->environment.in_stored_text = call->outside.in_stored_text;
    binder->environment.place = call->outside.place;
    binder->environment.with = call->outside.with;
    int status = bind_expr(binder, call->ast->args[parameter->parameter], expr);
    binder->environment = inside;
    return status;
}

static int bind_array(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    struct ast_expr *whole;
    TRY(template_fill(
        binder, ast->span,
        "(SELECT '{' || COALESCE(STRING_AGG(COALESCE('\"' || REPLACE(REPLACE(CAST(e AS TEXT), '\\', '\\\\'), "
        "'\"', '\\\"') || '\"', 'NULL'), ','), '') || '}' FROM (VALUES (1)) AS a (e))",
        NULL, &whole));
    whole->query->select.from->query = ast->args[0]->query;
    if (binder->view_text != NULL)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                             "ARRAY is not supported in a view or a trigger.");
    return bind_expr(binder, whole, expr);
}

int bind_postgres_call(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    if (strcmp(ast->call.name, "ARRAY") == 0 && ast->arg_count == 1 && ast->args[0]->kind == AST_SUBQUERY)
        return bind_array(binder, ast, expr);
    const struct pg_function *function = pg_catalog_function(ast->call.name);
    if (function == NULL || binder->context->catalog == NULL)
        return STATUS_END;
    struct template_call call = { .ast = ast };
    struct ast_expr *body;
    TRY(call_check_count(binder, ast, function->min_args, function->max_args));
    TRY(parse_expression(binder->arena, binder->diag, slice_of_string(function->sql), &body));
    TRY(binder_begin_repeat(binder, ast->span, &call.outside));
    binder->environment.place = binder_place(binder, ast->span);
    binder->environment.in_stored_text = true;
    binder->environment.with = NULL;
    binder->environment.template_call = &call;
    return binder_leave_stored(binder, &call.outside, bind_expr(binder, body, expr));
}
