/* An argument that stands twice in a template is bound twice, so that counts as a repetition. */
#include "bind/expr/template.h"

#include "ast/expr.h"
#include "base/bytes.h"
#include "base/status.h"
#include "bind/core/binder.h"
#include "bind/expr/expr.h"
#include "bind/tree.h"
#include "grammar/parse.h"

static void substitute(struct ast_expr **ast, struct span span, struct ast_expr *const *args)
{
    if ((*ast)->kind == AST_PARAMETER) {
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
