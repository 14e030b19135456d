/* CREATE and DROP of catalogs and schemas. */
#include "catalog/name.h"
#include "catalog/rows.h"
#include "exec/ddl/statements.h"
#include "txn/schema.h"

int ddl_create_container(const struct ddl *ddl, const struct ast_definition *ast,
                         const struct object_name *name)
{
    struct definition draft = { .kind = ast->object == AST_OBJECT_CATALOG ? OBJECT_CATALOG : OBJECT_SCHEMA,
                                .name = *name };
    if (draft.kind == OBJECT_SCHEMA) {
        struct object_name catalog = name_container(name);
        TRY(catalog_require_schema(ddl->catalog, ddl->diag, &catalog));
    }
    TRY(schema_new_id(ddl->txn, &draft.id));
    return catalog_insert(ddl->txn, ddl->diag, ddl->arena, &draft);
}

static const char *noun(const struct definition *container)
{
    return name_space_noun(container->kind == OBJECT_CATALOG ? SPACE_CATALOG : SPACE_SCHEMA);
}

int ddl_drop_container(const struct ddl *ddl, const struct ast_definition *ast,
                       const struct definition *found)
{
    if (found->id == 0)
        return diag_error(ddl->diag, ERR_UNSUPPORTED,
                          "The %s %s is part of every database and cannot be dropped. Drop what it holds.",
                          noun(found), name_quote(&found->name).text);

    /* Newest first: an object goes before whatever was there when it was created. */
    for (size_t i = catalog_count(ddl->catalog); i-- > 0;) {
        const struct definition *inside = catalog_at(ddl->catalog, i);
        if (!name_within(&inside->name, &found->name))
            continue;
        if (inside != found && !ast->cascade)
            return diag_error(ddl->diag, ERR_SCHEMA_NOT_EMPTY,
                              "The %s %s still holds %s. Add CASCADE to drop all that it holds.", noun(found),
                              name_quote(&found->name).text, name_quote(&inside->name).text);
        TRY(inside->kind == OBJECT_TABLE ? ddl_drop_table(ddl, ast, inside)
                                         : catalog_delete(ddl->txn, ddl->diag, inside->id));
    }
    return STATUS_OK;
}
