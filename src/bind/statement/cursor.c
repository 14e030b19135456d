/* FOR UPDATE and FOR READ ONLY, and whether WHERE CURRENT OF can reach the rows of a query. */
#include "bind/statement/cursor.h"

#include "bind/query/query.h"

static int flag_column(struct binder *binder, const struct source *source, const struct ast_name *name,
                       bool *updatable)
{
    const struct column_list *columns = &binder->outermost_columns;
    int index = 0;
    if (column_list_find(columns, name->text, &index) == 0) {
        int status = diag_error_at(
            binder->diag, ERR_NO_COLUMN, name->span,
            "FOR UPDATE OF lists columns of the query's table, which has no column %s.", name->text);
        return diag_about(binder->diag, status, &source->table->name, name->text, NULL);
    }
    int column = columns->items[index].slot - source->first_slot;
    if (column < 0 || column >= source->table->layout.column_count) {
        return diag_error_at(binder->diag, ERR_CURSOR_NOT_UPDATABLE, name->span,
                             "%s is SYSKEY or a computed column, and cannot be updated. Leave it out.",
                             name->text);
    }
    updatable[column] = true;
    return STATUS_OK;
}

int bind_cursor_rule(struct binder *binder, const struct ast_statement *ast, const struct relation *result)
{
    const struct ast_cursor *cursor = ast->query->cursor;
    struct cursor_rule *rule = &binder->statement->cursor;
    if (cursor == NULL || cursor->use != AST_CURSOR_READ_ONLY)
        rule->source = rel_only_source(result->rel);
    if (ast->query->kind != AST_QUERY_SELECT)
        binder->outermost_columns = result->columns;
    if (cursor == NULL || cursor->names.count == 0 || rule->source == NULL ||
        (source_goes_by(rule->source, cursor->names) &&
         column_list_find(&binder->outermost_columns, cursor->names.items[0].text, NULL) == 0))
        return STATUS_OK;
    bool *updatable = ARENA_ARRAY(binder->arena, bool, rule->source->table->layout.column_count);
    TRY_ALLOC(rule->updatable = updatable);
    for (int i = 0; i < cursor->names.count; i++)
        TRY(flag_column(binder, rule->source, &cursor->names.items[i], updatable));
    return STATUS_OK;
}
