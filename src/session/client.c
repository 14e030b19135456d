/* A session's client: the process itself, or one that a server has let in. The process's user and time zone
 * are looked up when they are needed, since a program may change them. */
#include "session/client.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/limits.h"
#include "base/utf8.h"
#include "catalog/definition.h"
#include "catalog/privileges.h"
#include "session/pg_parameters.h"
#include "session/session.h"

enum {
    ENTRY_SIZE = 4096 /* for the strings of a user's entry */
};

/* A user without a name that SQL can hold goes by number. */
static int effective_user(const struct client *client, struct arena *arena, struct slice *name)
{
    (void)client;
    struct passwd entry;
    struct passwd *found = NULL;
    char room[ENTRY_SIZE];
    if (getpwuid_r(geteuid(), &entry, room, sizeof room, &found) == ENOMEM)
        return STATUS_NO_MEMORY;
    size_t size = found == NULL ? 0 : strlen(found->pw_name);
    bool has_name =
        size > 0 && size <= LIMIT_NAME_CHARACTERS && utf8_valid_prefix(found->pw_name, size) == size;
    const char *text = has_name ? arena_strdup(arena, found->pw_name) : arena_printf(arena, "%u", geteuid());
    TRY_ALLOC(text);
    *name = slice_of_string(text);
    return STATUS_OK;
}

static bool local_offset(const struct client *client, int64_t time, int64_t *offset)
{
    (void)client;
    struct tm local;
    if (localtime_r(&(time_t){ time }, &local) == NULL)
        return false;
    *offset = local.tm_gmtoff;
    return true;
}

const struct client process_client = { .user = effective_user, .utc_offset = local_offset };

static const mx_conn *session_of(const struct client *client)
{
    return (const mx_conn *)(const void *)((const char *)client - offsetof(mx_conn, client));
}

const char *client_setting(const struct client *client, const char *name)
{
    return pg_parameter_value(session_of(client), name);
}

static int logged_in_user(const struct client *client, struct arena *arena, struct slice *name)
{
    (void)arena;
    *name = slice_of_string(session_of(client)->user_name);
    return STATUS_OK;
}

static bool hides_rows(const struct diag *diag, uint64_t table)
{
    const mx_conn *conn = (const mx_conn *)(const void *)((const char *)diag - offsetof(mx_conn, diag));
    const struct definition *found = catalog_by_id(conn->catalog, table);
    return found == NULL
               ? !privileges_are_unlimited(conn->catalog, conn->client.user_id)
               : (privileges_held(conn->catalog, conn->client.user_id, found) & PRIVILEGE_SELECT) == 0;
}

static int log_in(mx_conn *conn, const char *name, const char *verifier)
{
    TRY(catalog_refresh(conn->txn, &conn->diag, &conn->catalog));
    for (size_t i = 0; i < catalog_count(conn->catalog); i++) {
        const struct definition *user = catalog_at(conn->catalog, i);
        if (user->user.verifier == NULL || strcmp(user->user.verifier, verifier) != 0 ||
            c_strcasecmp(user->name.catalog, name) != 0)
            continue;
        conn->client.user_id = user->id;
        conn->client.user = logged_in_user;
        conn->diag.hides_rows = hides_rows;
        (void)snprintf(conn->user_name, sizeof conn->user_name, "%s", name);
        return STATUS_OK;
    }
    return diag_error(&conn->diag, ERR_NO_USER, "There is no user of that name and password.");
}

int client_serve(mx_conn *conn, const char *user, const char *verifier)
{
    if (conn->client.is_served || conn->statements != NULL || (user == NULL) != (verifier == NULL) ||
        transaction_state(conn) != MX_TRANSACTION_NONE)
        return diag_error(&conn->diag, ERR_MISUSE,
                          "mx_serve needs a new connection, and a verifier with a user.");
    if (user != NULL)
        TRY(log_in(conn, user, verifier));
    conn->client.is_served = true;
    conn->transaction.autocommit = false;
    conn->settings.txn.is_looked_after = true;
    return STATUS_OK;
}

int client_require_superuser(mx_conn *conn, const char *action)
{
    if (conn->client.user_id == 0)
        return STATUS_OK;
    TRY(catalog_refresh(conn->txn, &conn->diag, &conn->catalog));
    return privileges_require_superuser(conn->catalog, &conn->diag, conn->client.user_id, action);
}
