/* DROP CATALOG, SCHEMA, TABLE, VIEW, SEQUENCE, TRIGGER and SUBSCRIPTION. Indexes and constraints are part of
 * their table, so RESTRICT drops them as CASCADE does. */
#include "catalog/name.h"
#include "exec/ddl/removal.h"

static int drop_contents(struct removal *removal, const struct definition *container)
{
    const struct ddl *ddl = removal->ddl;
    for (size_t i = catalog_count(ddl->catalog); i-- > 0;) {
        const struct definition *inside = catalog_at(ddl->catalog, i);
        if (inside == container || inside->kind == OBJECT_USER ||
            !name_within(&inside->name, &container->name))
            continue;
        if (!removal->cascade)
            return diag_error(ddl->diag, ERR_SCHEMA_NOT_EMPTY,
                              "The %s %s still holds %s. Add CASCADE to drop all that it holds.",
                              definition_noun(container), name_quote(&container->name).text,
                              name_quote(&inside->name).text);
        removal_drop(removal, inside);
    }
    return STATUS_OK;
}

int ddl_drop_object(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    if (found->id == 0)
        return diag_error(ddl->diag, ERR_UNSUPPORTED,
                          "The %s %s is part of every database and cannot be dropped. Drop what it holds.",
                          definition_noun(found), name_quote(&found->name).text);
    struct removal removal;
    TRY(removal_start(ddl, ast->cascade, &removal));
    removal_drop(&removal, found);
    if (found->kind == OBJECT_CATALOG || found->kind == OBJECT_SCHEMA)
        TRY(drop_contents(&removal, found));
    return removal_finish(&removal);
}
