/* CREATE TABLE and DROP TABLE. */
#include "catalog/rows.h"
#include "exec/ddl/draft.h"
#include "txn/schema.h"

static int draft_table(const struct ddl *ddl, const struct ast_create_table *ast, struct definition *draft)
{
    if (ast->like.object != NULL)
        return diag_error_at(ddl->diag, ERR_UNSUPPORTED, ast->like.span,
                             "CREATE TABLE ... LIKE is not supported. List the columns.");
    if (ast->query != NULL)
        return diag_error(
            ddl->diag, ERR_UNSUPPORTED,
            "CREATE TABLE ... AS is not supported. List the columns, then use INSERT ... SELECT.");
    TRY(definition_add_key(ddl->arena, draft, &(struct key_definition){ .role = KEY_STORAGE }));
    TRY(draft_add_elements(ddl, draft, &ast->elements));
    TRY(draft_choose_table_key(ddl, draft, &ast->storage));
    TRY(draft_check_partitioning(ddl, draft, &ast->storage));
    return draft_check_index_count(ddl, draft);
}

int ddl_create_table(const struct ddl *ddl, const struct ast_definition *ast, const struct object_name *name)
{
    struct definition draft = { .kind = OBJECT_TABLE, .name = *name };
    TRY(catalog_require_schema(ddl->catalog, ddl->diag, name));
    TRY(draft_table(ddl, &ast->table, &draft));
    for (int i = 0; i < draft.key_count; i++)
        TRY(schema_create_tree(ddl->txn, &draft.keys[i].tree));
    draft.id = draft.keys[0].tree;
    return catalog_insert(ddl->txn, ddl->diag, ddl->arena, &draft);
}

/* Indexes are part of their table, so RESTRICT drops them as CASCADE does. */
int ddl_drop_table(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    (void)ast;
    TRY(schema_seize_table(ddl->txn, &catalog_table_by_id(ddl->catalog, found->id)->layout));
    for (int i = 0; i < found->key_count; i++)
        TRY(schema_drop_tree(ddl->txn, found->keys[i].tree));
    return catalog_delete(ddl->txn, ddl->diag, found->id);
}
