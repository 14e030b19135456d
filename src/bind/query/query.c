/* Binding a query of any kind, and changing the columns that it gives. */
#include "bind/query/query.h"

#include "base/limits.h"
#include "bind/core/typing.h"

int check_column_count(struct binder *binder, struct span span, const char *what, int count)
{
    if (count <= LIMIT_COLUMNS)
        return STATUS_OK;
    return diag_error_at(binder->diag, ERR_LIMIT, span, "%s can have at most %d entries.", what,
                         LIMIT_COLUMNS);
}

static int bind_ordered_rows(struct binder *binder, const struct ast_query *ast, struct relation *relation)
{
    int first_slot = binder->statement->slot_count;
    switch (ast->kind) {
    case AST_QUERY_SELECT:
        return bind_select(binder, ast, relation);
    case AST_QUERY_VALUES:
        TRY(bind_values(binder, ast, relation));
        break;
    case AST_QUERY_SET:
        TRY(bind_set_operation(binder, ast, relation));
        break;
    case AST_QUERY_NESTED:
        TRY(bind_adapting_query(binder, ast->nested, relation));
        break;
    }
    return bind_result_order(binder, &ast->order_by, first_slot, relation);
}

int bind_adapting_query(struct binder *binder, const struct ast_query *ast, struct relation *relation)
{
    *relation = (struct relation){ 0 };
    if (binder->query_nesting > LIMIT_QUERY_NESTING) {
        return diag_error_at(binder->diag, ERR_LIMIT, ast->span,
                             "Queries nest more than %d deep here. Keep an inner result in a table.",
                             LIMIT_QUERY_NESTING);
    }
    struct environment before = binder->environment;
    binder->query_nesting++;
    binder_set_access(binder, ast->access, ast->lock_mode);
    TRY(with_open(binder, &ast->with));
    TRY(bind_ordered_rows(binder, ast, relation));
    TRY(bind_limit(binder, ast, relation));
    TRY(bind_locking(binder, ast, relation));
    TRY(with_close(binder, &ast->with));
    binder->query_nesting--;
    binder->environment = before;
    return STATUS_OK;
}

int bind_query(struct binder *binder, const struct ast_query *ast, struct relation *relation)
{
    TRY(bind_adapting_query(binder, ast, relation));
    return relation_settle(binder, relation);
}

int relation_settle(struct binder *binder, struct relation *relation)
{
    for (int i = 0; i < relation->columns.count; i++) {
        struct named_column *column = &relation->columns.items[i];
        if (column->adapting == NULL)
            continue;
        TRY(expr_settle(binder, column->adapting));
        binder->statement->slots[column->slot].type = column->adapting->type;
        column->adapting = NULL;
    }
    return STATUS_OK;
}

int relation_values(struct binder *binder, const struct relation *relation, struct expr_list *values)
{
    *values = (struct expr_list){ 0 };
    for (int i = 0; i < relation->columns.count; i++) {
        const struct named_column *column = &relation->columns.items[i];
        struct expr *value = column->adapting;
        if (value == NULL)
            value = expr_slot(binder, relation->rel->span, column->slot);
        TRY(expr_list_add(binder, values, value));
    }
    return STATUS_OK;
}

int relation_replace_values(struct binder *binder, struct relation *relation, struct expr_list values)
{
    struct computed_list computed = { 0 };
    for (int i = 0; i < values.count; i++) {
        struct named_column *column = &relation->columns.items[i];
        if (column->adapting == NULL && values.items[i]->kind != EXPR_SLOT)
            TRY(computed_add(binder, &computed, values.items[i], column->name, &column->slot));
    }
    TRY(relation_settle(binder, relation));
    return rel_compute(binder, &relation->rel, computed);
}
