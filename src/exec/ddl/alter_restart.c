/* ALTER TABLE ... RESTART. The table's count of identity values never goes back, so the definition notes the
 * count at which the new value applies, and a rollback undoes that like any other DDL. */
#include <inttypes.h>

#include "catalog/name.h"
#include "exec/ddl/alter.h"
#include "exec/ddl/draft.h"
#include "txn/write.h"

static int check_restart(const struct ddl *ddl, const struct ast_alter_table *ast,
                         const struct column *column)
{
    const struct identity *identity = column->identity;
    if (identity == NULL)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, ast->column.span,
                             "Column %s is not an identity column, so it cannot RESTART.",
                             name_quote_part(column->name).text);
    if (!ast->restart.given ||
        (ast->restart.value >= identity->minimum && ast->restart.value <= identity->maximum))
        return STATUS_OK;
    return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, ast->column.span,
                         "Column %s would restart with %" PRId64 ", which is not between MINVALUE %" PRId64
                         " and MAXVALUE %" PRId64 ".",
                         name_quote_part(column->name).text, ast->restart.value, identity->minimum,
                         identity->maximum);
}

/* A column that is to have no next value is one whose far bound has just been given out. */
static struct identity_restart restart_of(const struct ast_alter_table *ast, const struct identity *identity,
                                          int64_t used)
{
    if (ast->exhausts)
        return (struct identity_restart){ true, identity_limit(identity), used - 1 };
    return (struct identity_restart){ true, ast->restart.given ? ast->restart.value : identity->start, used };
}

int alter_restart(const struct ddl *ddl, const struct ast_alter_table *ast, const struct definition *found)
{
    int column = 0;
    TRY(draft_find_column(ddl, found, &ast->column, &column));
    TRY(check_restart(ddl, ast, &found->columns[column]));
    struct definition draft;
    TRY(definition_copy(ddl->arena, found, &draft));
    TRY(alter_lock_table(ddl, &draft));

    uint64_t used;
    TRY(write_identities_used(ddl->txn, &catalog_table_by_id(ddl->catalog, found->id)->layout, &used));
    struct identity identity = *found->columns[column].identity;
    identity.restart = restart_of(ast, &identity, (int64_t)used);
    TRY_ALLOC(draft.columns[column].identity = arena_copy(ddl->arena, &identity, sizeof identity));
    return ddl_store(ddl, &draft);
}
