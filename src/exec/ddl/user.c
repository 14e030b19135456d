/* CREATE, ALTER and DROP USER; GRANT and REVOKE. */
#include <string.h>

#include "ast/definition.h"
#include "ast/privilege.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/object_name.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/name.h"
#include "catalog/privileges.h"
#include "catalog/rows.h"
#include "catalog/verifier.h"
#include "exec/ddl/names.h"
#include "exec/ddl/statements.h"

int ddl_no_user(const struct ddl *ddl, const char *name)
{
    return diag_error(ddl->diag, ERR_NO_USER, "There is no user %s.", name_quote_part(name).text);
}

static int apply_options(const struct ddl *ddl, const struct ast_user *said, struct definition *draft)
{
    if (strcmp(draft->name.catalog, EVERYBODY) == 0)
        return diag_error(ddl->diag, ERR_BAD_DEFINITION,
                          EVERYBODY " stands for all users, and is none itself.");
    if (said->says_superuser)
        draft->user.is_superuser = said->is_superuser;
    if (said->says_password)
        draft->user.verifier = NULL;
    return said->password == NULL
               ? STATUS_OK
               : verifier_make(ddl->arena, ddl->diag, said->password, &draft->user.verifier);
}

int ddl_create_user(const struct ddl *ddl, const struct ast_definition *ast, const struct object_name *name)
{
    struct definition draft = { .kind = OBJECT_USER, .name = *name };
    TRY(apply_options(ddl, &ast->user, &draft));
    return ddl_store(ddl, &draft);
}

int ddl_alter_user(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    struct definition draft = *found;
    TRY(apply_options(ddl, &ast->user, &draft));
    return ddl_store(ddl, &draft);
}

int ddl_drop_user(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    (void)ast;
    return strcmp(found->name.catalog, EVERYBODY) == 0 ? ddl_no_user(ddl, EVERYBODY)
                                                       : catalog_delete(ddl->txn, ddl->diag, found->id);
}

static int mark_object(const struct ddl *ddl, const struct ast_definition *ast,
                       const struct definition *object, unsigned *changes)
{
    unsigned possible = privileges_possible(object);
    unsigned said = ast->grant.privileges == 0 ? possible : ast->grant.privileges;
    if (possible == 0 ||
        ((said & ~possible) != 0 && (!ast->grant.is_for_schema || object->kind != OBJECT_VIEW)))
        return diag_error(ddl->diag, ERR_BAD_DEFINITION, "A %s has no privilege %s.", definition_noun(object),
                          possible == 0 ? "to grant" : privilege_name(said & ~possible));
    changes[catalog_position(ddl->catalog, object->id)] = said & possible;
    return STATUS_OK;
}

/* `changes` is by position in the catalog. */
static int mark_named(const struct ddl *ddl, const struct ast_definition *ast, enum name_space space,
                      const struct object_name *name, unsigned *changes)
{
    if (!ast->grant.is_for_schema) {
        const struct definition *found = NULL;
        TRY(catalog_require(ddl->catalog, ddl->diag, ERR_NO_OBJECT, space, name, &found));
        if (space == SPACE_INDEX)
            return diag_error(ddl->diag, ERR_BAD_DEFINITION, "An index has no privilege to grant.");
        return mark_object(ddl, ast, found, changes);
    }
    TRY(catalog_require_schema(ddl->catalog, ddl->diag, name));
    for (size_t i = 0; i < catalog_count(ddl->catalog); i++) {
        const struct definition *object = catalog_at(ddl->catalog, i);
        if (name_within(&object->name, name) && catalog_find(ddl->catalog, space, &object->name) == object)
            TRY(mark_object(ddl, ast, object, changes));
    }
    return STATUS_OK;
}

/* The grants are listed anew, which leaves out those on what has been dropped. */
static int change_user(const struct ddl *ddl, bool grants, const unsigned *changes, const char *name)
{
    const struct catalog *latest = NULL;
    struct definition draft = { .kind = OBJECT_USER, .name.catalog = name };
    TRY(ddl_reload(ddl, &latest));
    const struct definition *user = catalog_find(latest, SPACE_USER, &draft.name);
    if (user == NULL && strcmp(name, EVERYBODY) != 0)
        return ddl_no_user(ddl, name);
    if (user != NULL)
        draft = *user;
    draft.user.grant_count = 0;
    TRY_ALLOC(draft.user.grants = ARENA_ARRAY(ddl->arena, struct grant, catalog_count(ddl->catalog)));
    for (size_t i = 0; i < catalog_count(ddl->catalog); i++) {
        uint64_t id = catalog_at(ddl->catalog, i)->id;
        unsigned held = privileges_granted(user, id);
        held = grants ? held | changes[i] : held & ~changes[i];
        if (held != 0)
            draft.user.grants[draft.user.grant_count++] = (struct grant){ id, held };
    }
    return ddl_store(ddl, &draft);
}

int ddl_grant(const struct ddl *ddl, const struct ast_definition *ast, enum name_space space)
{
    unsigned *changes = ARENA_ARRAY(ddl->arena, unsigned, catalog_count(ddl->catalog));
    TRY_ALLOC(changes);
    for (int i = 0; i < ast->grant.object_count; i++) {
        struct object_name name = ddl_complete_name(ddl, &ast->grant.objects[i]);
        TRY(mark_named(ddl, ast, space, &name, changes));
    }
    for (int i = 0; i < ast->grant.users.count; i++)
        TRY(change_user(ddl, ast->verb == AST_GRANT, changes, ast->grant.users.items[i].text));
    return STATUS_OK;
}
