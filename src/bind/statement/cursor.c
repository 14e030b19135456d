/* FOR UPDATE and FOR READ ONLY, and whether WHERE CURRENT OF can reach the rows of a query. */
#include "bind/statement/cursor.h"

/* The table of which each row of the relation is one row, or NULL. */
static struct source *only_source(const struct rel *rel)
{
    while (rel->kind == REL_FILTER || rel->kind == REL_COMPUTE || rel->kind == REL_SORT ||
           rel->kind == REL_LIMIT)
        rel = rel->input;
    return rel->kind == REL_TABLE ? rel->source : NULL;
}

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

static int lock_for_update(struct binder *binder, const struct ast_statement *ast, struct cursor_rule *rule)
{
    struct source *source = rule->source;
    if (source == NULL || source->is_stream) {
        return diag_error_at(binder->diag, ERR_CURSOR_NOT_UPDATABLE, ast->span, "FOR UPDATE needs %s",
                             source == NULL
                                 ? "a query of one table, without a join, grouping, DISTINCT or a set "
                                   "operation. To lock what this one reads, write IN EXCLUSIVE MODE."
                                 : "a table's rows as they are now, which a stream does not give. "
                                   "Select from (UPDATE STREAM(...) ...) or (DELETE FROM STREAM(...)).");
    }
    source->locking = LOCKING_EXCLUSIVE;
    if (ast->cursor.columns.count == 0)
        return STATUS_OK;
    bool *updatable = ARENA_ARRAY(binder->arena, bool, source->table->layout.column_count);
    TRY_ALLOC(rule->updatable = updatable);
    for (int i = 0; i < ast->cursor.columns.count; i++)
        TRY(flag_column(binder, source, &ast->cursor.columns.items[i], updatable));
    return STATUS_OK;
}

int bind_cursor_rule(struct binder *binder, const struct ast_statement *ast, const struct relation *result)
{
    struct cursor_rule *rule = &binder->statement->cursor;
    if (ast->cursor.use != AST_CURSOR_READ_ONLY)
        rule->source = only_source(result->rel);
    if (ast->query->kind != AST_QUERY_SELECT)
        binder->outermost_columns = result->columns;
    return ast->cursor.use == AST_CURSOR_UPDATE ? lock_for_update(binder, ast, rule) : STATUS_OK;
}
