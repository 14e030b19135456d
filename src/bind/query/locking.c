/* FOR UPDATE and FOR SHARE. They lock the rows that a query's own rows are made of, and not those of its
 * subqueries. OF names tables, as in PostgreSQL; or, in a cursor's query of one table, its columns, as in
 * SQL/MX. */
#include <sys/param.h>

#include "bind/query/query.h"

static const struct rel *below_row_by_row(const struct rel *rel)
{
    while (rel->kind == REL_FILTER || rel->kind == REL_COMPUTE || rel->kind == REL_SORT ||
           rel->kind == REL_LIMIT)
        rel = rel->input;
    return rel;
}

struct source *rel_only_source(const struct rel *rel)
{
    rel = below_row_by_row(rel);
    return rel->kind == REL_TABLE ? rel->source : NULL;
}

bool source_goes_by(const struct source *source, struct ast_names names)
{
    return names_include(names, source->alias != NULL ? source->alias : source->table->name.object);
}

/* Counts the tables that it locks. */
static int lock_rows(struct binder *binder, const struct ast_cursor *ast, const struct rel *rel, int *count)
{
    rel = below_row_by_row(rel);
    if (rel->kind == REL_JOIN) {
        TRY(lock_rows(binder, ast, rel->input, count));
        return lock_rows(binder, ast, rel->join.right, count);
    }
    if (rel->kind == REL_FUNCTION || rel->kind == REL_VALUES ||
        (ast->names.count > 0 && (rel->kind != REL_TABLE || !source_goes_by(rel->source, ast->names))))
        return STATUS_OK;
    if (rel->kind != REL_TABLE || rel->source->is_stream)
        return diag_error_at(binder->diag, ERR_CURSOR_NOT_UPDATABLE, ast->span, "FOR UPDATE needs %s",
                             rel->kind != REL_TABLE
                                 ? "rows of tables, without grouping, DISTINCT, a window or a set operation. "
                                   "To lock what this query reads, write IN EXCLUSIVE MODE."
                                 : "a table's rows as they are now, which a stream does not give. Select "
                                   "from (UPDATE STREAM(...) ...) or (DELETE FROM STREAM(...)).");
    rel->source->locking = ast->use == AST_CURSOR_SHARE ? LOCKING_SHARE : LOCKING_EXCLUSIVE;
    if (ast->wait == AST_SKIP_LOCKED)
        rel->source->access = ACCESS_SKIP_CONFLICT;
    ++*count;
    return STATUS_OK;
}

int bind_locking(struct binder *binder, const struct ast_query *ast, const struct relation *relation)
{
    if (ast->cursor == NULL || ast->cursor->use == AST_CURSOR_READ_ONLY)
        return STATUS_OK;
    struct ast_cursor cursor = *ast->cursor;
    int count = 0;
    if (ast == binder->outermost && rel_only_source(relation->rel) != NULL)
        cursor.names.count = 0;
    binder->statement->never_waits |= cursor.wait == AST_NOWAIT;
    TRY(lock_rows(binder, &cursor, relation->rel, &count));
    if (count >= MAX(cursor.names.count, 1))
        return STATUS_OK;
    return diag_error_at(binder->diag, ERR_CURSOR_NOT_UPDATABLE, cursor.span,
                         "FOR UPDATE needs a table, and OF the names of tables in FROM.");
}
