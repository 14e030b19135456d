/* CREATE CATALOG and CREATE SCHEMA. */
#include "catalog/name.h"
#include "exec/ddl/statements.h"

int ddl_create_container(const struct ddl *ddl, const struct ast_definition *ast,
                         const struct object_name *name)
{
    struct definition draft = { .kind = ast->object == AST_OBJECT_CATALOG ? OBJECT_CATALOG : OBJECT_SCHEMA,
                                .name = *name };
    if (draft.kind == OBJECT_SCHEMA) {
        struct object_name catalog = name_container(name);
        TRY(catalog_require_schema(ddl->catalog, ddl->diag, &catalog));
    }
    return ddl_store(ddl, &draft);
}
