/* TRUNCATE. It has each table to itself and deletes the rows one by one, so that a change feed has them all
 * and a rollback brings them back. No trigger fires, and no foreign key acts: whatever refers to a table is
 * emptied with it. */
#include "ast/definition.h"
#include "ast/privilege.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/privileges.h"
#include "exec/ddl/alter.h"
#include "exec/ddl/ddl.h"
#include "exec/ddl/names.h"
#include "exec/ddl/statements.h"
#include "txn/lock/lock.h"
#include "txn/parts.h"
#include "txn/schema.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/write.h"

static void add_table(const struct ddl *ddl, const struct table *table, bool *is_listed,
                      const struct table **tables, size_t *count)
{
    bool *flag = &is_listed[catalog_position(ddl->catalog, table->layout.id)];
    if (!*flag)
        tables[(*count)++] = table;
    *flag = true;
}

static int list_tables(const struct ddl *ddl, const struct ast_definition *ast, const struct table **tables,
                       size_t *count)
{
    bool *is_listed = ARENA_ARRAY(ddl->arena, bool, catalog_count(ddl->catalog));
    TRY_ALLOC(is_listed);
    for (int i = 0; i < ast->truncate.count; i++) {
        const struct table *table = NULL;
        TRY(ddl_require_table(ddl, &ast->truncate.tables[i], &table));
        add_table(ddl, table, is_listed, tables, count);
    }
    for (size_t i = 0; i < *count; i++) {
        const struct referrer *referrers = NULL;
        for (size_t n = catalog_referrers(ddl->catalog, tables[i]->layout.id, &referrers); n-- > 0;) {
            const struct table *child = referrers[n].child;
            if (!ast->cascade && !is_listed[catalog_position(ddl->catalog, child->layout.id)])
                return diag_error(ddl->diag, ERR_DEPENDENT_CONSTRAINT,
                                  "%s refers to %s by a foreign key. List it too, or add CASCADE to empty "
                                  "it; or write DELETE.",
                                  child->layout.name, tables[i]->layout.name);
            add_table(ddl, child, is_listed, tables, count);
        }
    }
    return STATUS_OK;
}

struct emptying {
    struct txn *txn;
    const struct layout *layout;
};

static int delete_row(void *context, const struct record *record)
{
    const struct emptying *emptying = context;
    return write_delete(emptying->txn, emptying->layout, record);
}

static int restart_identity(const struct ddl *ddl, const struct definition *table)
{
    for (int i = 0; i < table->column_count; i++) {
        if (table->columns[i].identity != NULL)
            return alter_restart(
                ddl, &(struct ast_alter_table){ .column = { table->columns[i].name, NO_SPAN } }, table);
    }
    return STATUS_OK;
}

int ddl_truncate(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    (void)found;
    const struct table **tables = ARENA_ARRAY(ddl->arena, const struct table *, catalog_count(ddl->catalog));
    size_t count = 0;
    TRY_ALLOC(tables);
    TRY(list_tables(ddl, ast, tables, &count));
    for (size_t i = 0; i < count; i++)
        TRY(privileges_require(ddl->catalog, ddl->diag, ddl->context->run.client->user_id,
                               tables[i]->definition, PRIVILEGE_TRUNCATE));
    for (size_t i = 0; i < count; i++)
        TRY(lock_table(txn_locker(ddl->txn), &tables[i]->layout, TABLE_EXCLUSIVE));
    for (size_t i = 0; i < count; i++) {
        TRY(schema_visit_rows(ddl->txn, &tables[i]->layout, delete_row,
                              &(struct emptying){ ddl->txn, &tables[i]->layout }));
        if (ast->truncate.restarts_identity)
            TRY(restart_identity(ddl, tables[i]->definition));
    }
    return STATUS_OK;
}
