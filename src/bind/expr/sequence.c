/* Finding the sequence that an expression names. */
#include "bind/expr/sequence.h"

#include <string.h>

#include "ast/privilege.h"
#include "bind/core/needs.h"
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"
#include "bind/expr/frame.h"
#include "catalog/definition.h"

int bind_sequence(struct binder *binder, const struct ast_expr *ast, struct expr **expr)
{
    const struct ast_object_name *written = &ast->sequence.name;
    struct object_name name = binder_complete_name(binder, written);
    const struct definition *sequence = NULL;
    TRY(diag_locate(binder->diag,
                    catalog_require(binder->context->catalog, binder->diag, ERR_NO_OBJECT, SPACE_SEQUENCE,
                                    &name, &sequence),
                    written->span));
    TRY(need_add(binder, ast->sequence.action == SEQUENCE_SET ? NULL : sequence, PRIVILEGE_USAGE,
                 binder->statement->source_count));
    TRY(view_text_note_name(binder, written, &name));
    TRY(view_text_note_object(binder, sequence, NULL));
    TRY_ALLOC(*expr = expr_new(binder, EXPR_SEQUENCE, ast->span, ast->arg_count));
    (*expr)->type = type_of(TYPE_LARGEINT);
    (*expr)->sequence.definition = sequence;
    (*expr)->sequence.action = ast->sequence.action;
    binder->volatile_calls++;
    binder->statement->advances_sequence |= ast->sequence.action != SEQUENCE_CURRENT;
    if (ast->arg_count > 0)
        TRY(bind_row_offset(binder, ast->args[0], &(*expr)->args[0]));
    return ast->arg_count < 2 ? STATUS_OK : bind_condition(binder, ast->args[1], &(*expr)->args[1]);
}

bool names_sequence_value(const struct binder *binder, const struct ast_expr *column)
{
    return binder->context->catalog != NULL &&
           (strcmp(column->column.name, "NEXTVAL") == 0 || strcmp(column->column.name, "CURRVAL") == 0);
}

int bind_sequence_column(struct binder *binder, const struct ast_expr *column, struct expr **expr)
{
    bool is_next = strcmp(column->column.name, "NEXTVAL") == 0;
    struct ast_expr use = { .kind = AST_SEQUENCE,
                            .span = column->span,
                            .sequence = { column->column.table,
                                          is_next ? SEQUENCE_NEXT : SEQUENCE_CURRENT } };
    diag_forget_error(binder->diag);
    return bind_sequence(binder, &use, expr);
}
