/* ALTER COLUMN ... {SET | DROP} {NOT NULL | DEFAULT}. No row is rewritten. */
#include "ast/definition.h"
#include "base/diag.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "exec/ddl/alter.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/internal_sql.h"
#include "exec/ddl/statements.h"

static int draft_column(const struct ddl *ddl, const struct ast_alter_table *clause,
                        const struct definition *table, struct definition *draft, int *position)
{
    TRY(alter_find_column(ddl, table, &clause->column, position));
    return definition_copy(ddl->arena, table, draft);
}

int alter_set_not_null(const struct ddl *ddl, const struct ast_alter_table *clause,
                       const struct definition *table)
{
    struct definition draft;
    int position = 0;
    TRY(draft_column(ddl, clause, table, &draft, &position));
    if (table->columns[position].not_null)
        return STATUS_OK;
    TRY(alter_lock_table(ddl, &draft));
    TRY(ddl_require_no_nulls(ddl, table, &table->columns[position], NULL));
    draft.columns[position].not_null = true;
    return alter_store(ddl, &draft);
}

int alter_make_nullable(const struct ddl *ddl, struct definition *draft, int position)
{
    struct column *column = &draft->columns[position];
    int primary = draft_primary_key(draft);
    bool is_in_primary = primary >= 0 && key_find_part(&draft->keys[primary], position) >= 0;
    if (is_in_primary || column->identity != NULL)
        return diag_error(ddl->diag, ERR_BAD_DEFINITION, "The NOT NULL of column %s cannot be dropped: %s.",
                          name_quote_part(column->name).text,
                          is_in_primary ? "it is in the PRIMARY KEY"
                                        : "an identity column is always NOT NULL");
    column->not_null = false;
    column->not_null_droppable = false;
    column->not_null_name = NULL;
    return STATUS_OK;
}

int alter_drop_not_null(const struct ddl *ddl, const struct ast_alter_table *clause,
                        const struct definition *table)
{
    struct definition draft;
    int position = 0;
    TRY(draft_column(ddl, clause, table, &draft, &position));
    if (!table->columns[position].not_null)
        return STATUS_OK;
    TRY(diag_locate(ddl->diag, alter_make_nullable(ddl, &draft, position), clause->column.span));
    TRY(alter_lock_table(ddl, &draft));
    return alter_store(ddl, &draft);
}

int alter_set_default(const struct ddl *ddl, const struct ast_alter_table *clause,
                      const struct definition *table)
{
    struct definition draft;
    int position = 0;
    TRY(draft_column(ddl, clause, table, &draft, &position));
    struct column *column = &draft.columns[position];
    if (column->identity != NULL)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, clause->column.span,
                             "Column %s is an identity column, and has no other default.",
                             name_quote_part(column->name).text);
    column->default_sql = clause->default_value.sql;
    column->no_default &= column->default_sql == NULL;
    if (column->default_sql != NULL)
        TRY(draft_check_default(ddl, column, clause->default_value.expr->span));
    TRY(alter_lock_table(ddl, &draft));
    return ddl_store(ddl, &draft);
}
