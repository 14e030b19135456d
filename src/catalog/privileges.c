/* Looking up a user's privileges. One that has been dropped has none. */
#include "catalog/privileges.h"

#include <string.h>

#include "base/diag.h"
#include "base/errors.h"
#include "base/object_name.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/name.h"

unsigned privileges_possible(const struct definition *object)
{
    unsigned of_rows = PRIVILEGE_SELECT | PRIVILEGE_INSERT | PRIVILEGE_UPDATE | PRIVILEGE_DELETE;
    if (object->kind == OBJECT_TABLE || object->kind == OBJECT_VIEW)
        return object->kind == OBJECT_TABLE ? of_rows | PRIVILEGE_TRUNCATE : of_rows;
    return object->kind == OBJECT_SEQUENCE || object->kind == OBJECT_SUBSCRIPTION ? PRIVILEGE_USAGE : 0;
}

bool privileges_are_unlimited(const struct catalog *catalog, uint64_t user)
{
    const struct definition *found = user == 0 ? NULL : catalog_by_id(catalog, user);
    return user == 0 || (found != NULL && found->user.is_superuser);
}

unsigned privileges_granted(const struct definition *user, uint64_t object)
{
    for (int i = 0; user != NULL && i < user->user.grant_count; i++) {
        if (user->user.grants[i].object == object)
            return user->user.grants[i].privileges;
    }
    return 0;
}

/* Whoever may delete a table's rows can do no more harm by consuming them from a subscription. */
unsigned privileges_held(const struct catalog *catalog, uint64_t user, const struct definition *object)
{
    if (privileges_are_unlimited(catalog, user))
        return ALL_PRIVILEGES;
    const struct definition *found = catalog_by_id(catalog, user);
    if (found == NULL)
        return 0;
    const struct definition *table =
        object->kind == OBJECT_SUBSCRIPTION ? catalog_by_id(catalog, object->table_id) : NULL;
    if (table != NULL && (privileges_held(catalog, user, table) & PRIVILEGE_DELETE) != 0)
        return PRIVILEGE_USAGE;
    return privileges_granted(found, object->id) |
           privileges_granted(
               catalog_find(catalog, SPACE_USER, &(struct object_name){ .catalog = EVERYBODY }), object->id);
}

static struct name_quote name_of(const struct catalog *catalog, uint64_t user)
{
    const struct definition *found = catalog_by_id(catalog, user);
    return found == NULL ? (struct name_quote){ "that has been dropped" } : name_quote(&found->name);
}

int privileges_require(const struct catalog *catalog, struct diag *diag, uint64_t user,
                       const struct definition *object, unsigned wanted)
{
    unsigned missing = wanted & ~privileges_held(catalog, user, object);
    if (missing == 0)
        return STATUS_OK;
    return diag_error(diag, ERR_NO_PRIVILEGE, "Permission denied: the user %s lacks %s on the %s %s.",
                      name_of(catalog, user).text, privilege_name(missing), definition_noun(object),
                      name_quote(&object->name).text);
}

int privileges_require_superuser(const struct catalog *catalog, struct diag *diag, uint64_t user,
                                 const char *action)
{
    if (privileges_are_unlimited(catalog, user))
        return STATUS_OK;
    return diag_error(diag, ERR_NO_PRIVILEGE,
                      "Permission denied: the user %s would have to be a SUPERUSER to %s.",
                      name_of(catalog, user).text, action);
}

bool privileges_show(const struct catalog *catalog, uint64_t user, const struct definition *object)
{
    if (object->kind == OBJECT_USER && (object->id == user || strcmp(object->name.catalog, EVERYBODY) == 0))
        return true;
    if (object->table_id != 0)
        object = catalog_by_id(catalog, object->table_id);
    return object->kind < OBJECT_TABLE || privileges_held(catalog, user, object) != 0;
}
