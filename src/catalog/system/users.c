/* The system views USERS and TABLE_PRIVILEGES. */
#include <string.h>

#include "ast/privilege.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "catalog/privileges.h"
#include "catalog/system/row.h"
#include "catalog/system/view.h"

static const struct system_column user_columns[] = { TEXT_COLUMN("USER_NAME"), TEXT_COLUMN("IS_SUPERUSER"),
                                                     TEXT_COLUMN("VERIFIER") };

static int describe_user(const struct system_rows *rows, const struct definition *user)
{
    if (user->kind != OBJECT_USER || strcmp(user->name.catalog, EVERYBODY) == 0)
        return STATUS_OK;
    struct system_row row = { 0 };
    system_put_text(&row, user->name.catalog);
    system_put_flag(&row, user->user.is_superuser);
    system_put_text(&row, user->user.verifier);
    return system_add(rows, &row);
}

const struct system_view system_users = SUPERUSER_VIEW("USERS", user_columns, .describe = describe_user);

static const struct system_column privilege_columns[] = { TEXT_COLUMN("GRANTEE"), NAME_COLUMNS("TABLE"),
                                                          TEXT_COLUMN("PRIVILEGE_TYPE") };

static int describe_grants(const struct system_rows *rows, const struct definition *user)
{
    for (int i = 0; i < user->user.grant_count; i++) {
        const struct definition *object = catalog_by_id(rows->catalog, user->user.grants[i].object);
        for (unsigned rest = user->user.grants[i].privileges; object != NULL && rest != 0; rest &= rest - 1) {
            struct system_row row = { 0 };
            system_put_text(&row, user->name.catalog);
            system_put_name(&row, &object->name, object->name.object);
            system_put_text(&row, privilege_name(rest));
            TRY(system_add(rows, &row));
        }
    }
    return STATUS_OK;
}

const struct system_view system_table_privileges =
    SYSTEM_VIEW("TABLE_PRIVILEGES", privilege_columns, .describe = describe_grants);
