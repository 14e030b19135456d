/* Every handle is prepared WITH HOLD: the server itself closes portals at the end of a transaction. */
#include "server/session/portal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct statement *statement_create(struct session *session, const char *text, size_t length)
{
    struct statement *statement = calloc(1, sizeof *statement);
    char *copy = strndup(text, length);
    if (statement == NULL || copy == NULL) {
        free(statement);
        free(copy);
        (void)session_out_of_memory(session);
        return NULL;
    }
    *statement = (struct statement){ .references = 1, .text = copy };
    session->statement_bytes += strlen(copy);
    return statement;
}

void statement_release(struct session *session, struct statement *statement)
{
    if (statement == NULL || --statement->references > 0)
        return;
    session->statement_bytes -= strlen(statement->text);
    (void)mx_free(statement->handle);
    if (statement->sql != statement->text)
        free(statement->sql);
    free(statement->text);
    free(statement->name);
    free(statement->param_oids);
    free(statement);
}

static uint64_t signature_of(const mx_stmt *handle)
{
    uint64_t signature = 0;
    for (int i = 0; i < mx_column_count(handle); i++)
        signature = signature * 8191 + type_for(mx_column_type(handle, i))->oid;
    return signature;
}

static bool expect_types(struct session *session, const struct statement *statement, mx_stmt *handle)
{
    int count = mx_param_count(handle);
    if (count == 0 || !statement->declares_types)
        return true;
    enum mx_type_kind *kinds = calloc((size_t)count, sizeof *kinds);
    if (kinds == NULL)
        return session_out_of_memory(session);
    for (int i = 0; i < count; i++)
        kinds[i] = type_by_oid(statement->param_oids[i])->kind;
    bool succeeded = session_check(session, mx_expect_params(handle, kinds, count));
    free(kinds);
    return succeeded;
}

static bool prepare_handle(struct session *session, const struct statement *statement, mx_stmt **handle)
{
    int code = mx_prepare(session->conn, statement->sql, MX_WITH_HOLD, handle);
    report_conditions(session->wire, session->conn, "ERROR",
                      statement->sql == statement->text ? statement->sql : NULL);
    return code == MX_OK;
}

bool statement_prepare(struct session *session, struct statement *statement, struct reader oids)
{
    if (statement->sql != NULL && !prepare_handle(session, statement, &statement->handle))
        return false;
    int used = mx_param_count(statement->handle);
    statement->param_count = MAX(used, (int)(oids.left / 4));
    statement->param_oids = calloc((size_t)statement->param_count + 1, sizeof *statement->param_oids);
    if (statement->param_oids == NULL)
        return session_out_of_memory(session);
    for (int i = 0; oids.left > 0; i++) {
        statement->param_oids[i] = (int32_t)take_integer(&oids, 4);
        statement->declares_types |= statement->param_oids[i] != OID_UNSAID;
    }
    if (!expect_types(session, statement, statement->handle))
        return false;
    for (int i = 0; i < statement->param_count; i++) {
        if (statement->param_oids[i] == OID_UNSAID || statement->param_oids[i] == OID_UNKNOWN)
            statement->param_oids[i] =
                (int32_t)(i < used ? type_for(mx_param_type(statement->handle, i))->oid : OID_TEXT);
    }
    statement->signature = signature_of(statement->handle);
    return true;
}

struct statement *statement_find(const struct session *session, const char *name)
{
    struct statement *statement = session->statements;
    while (statement != NULL && strcmp(statement->name, name) != 0)
        statement = statement->next;
    return statement;
}

static bool check_room(struct session *session, int count, int most, const char *what, const char *name)
{
    if (strlen(name) > LONGEST_NAME)
        return session_error(session, "42622", "A name has at most %d bytes.", LONGEST_NAME);
    if (count < most && session->statement_bytes <= MOST_STATEMENT_BYTES)
        return true;
    return session_error(session, "54000",
                         "A client has at most %d %s, and %d MiB of their text. Close some.", most, what,
                         MOST_STATEMENT_BYTES >> 20);
}

bool statement_keep(struct session *session, struct statement *statement, const char *name)
{
    int count = 0;
    for (const struct statement *other = session->statements; other != NULL; other = other->next)
        count += other->name[0] != '\0';
    if (statement_find(session, name) != NULL)
        return session_error(session, "42P05", "The prepared statement \"%s\" exists already.", name);
    if (name[0] != '\0' && !check_room(session, count, MOST_STATEMENTS, "prepared statements", name))
        return false;
    if ((statement->name = strdup(name)) == NULL)
        return session_out_of_memory(session);
    statement->references++;
    statement->next = session->statements;
    session->statements = statement;
    return true;
}

void statement_close(struct session *session, const char *name)
{
    for (struct statement **link = &session->statements, *statement; (statement = *link) != NULL;) {
        if (name != NULL && strcmp(statement->name, name) != 0) {
            link = &statement->next;
            continue;
        }
        *link = statement->next;
        statement_release(session, statement);
    }
}

struct portal *portal_find(const struct session *session, const char *name)
{
    struct portal *portal = session->portals;
    while (portal != NULL && strcmp(portal->name, name) != 0)
        portal = portal->next;
    return portal;
}

static bool find_handle(struct session *session, struct portal *portal)
{
    struct statement *statement = portal->statement;
    portal->handle = statement->handle;
    statement->handle = NULL;
    return portal->handle != NULL || statement->sql == NULL ||
           (prepare_handle(session, statement, &portal->handle) &&
            expect_types(session, statement, portal->handle));
}

struct portal *portal_create(struct session *session, const char *name, struct statement *statement)
{
    int count = 0;
    struct portal *namesake = portal_find(session, name);
    if (name[0] == '\0' && namesake != NULL) {
        portal_close(session, namesake);
    } else if (namesake != NULL) {
        (void)session_error(session, "42P03", "The cursor \"%s\" exists already.", name);
        return NULL;
    }
    for (const struct portal *other = session->portals; other != NULL; other = other->next)
        count += other->name[0] != '\0';
    if (name[0] != '\0' && !check_room(session, count, MOST_PORTALS, "portals and cursors", name))
        return NULL;
    struct portal *portal = malloc(sizeof *portal);
    if (portal == NULL) {
        (void)session_out_of_memory(session);
        return NULL;
    }
    *portal = (struct portal){ .next = session->portals, .name = strdup(name), .statement = statement };
    session->portals = portal;
    statement->references++;
    if (portal->name != NULL ? find_handle(session, portal) : session_out_of_memory(session))
        return portal;
    portal_close(session, portal);
    return NULL;
}

void portal_close(struct session *session, struct portal *portal)
{
    struct portal **link = &session->portals;
    while (*link != portal)
        link = &(*link)->next;
    *link = portal->next;
    if (portal->state != PORTAL_BOUND && mx_column_count(portal->handle) > 0)
        (void)mx_close_cursor(portal->handle);
    if (portal->statement->handle == NULL && !portal->is_cursor) /* whose handle has its name */
        portal->statement->handle = portal->handle;
    else
        (void)mx_free(portal->handle);
    statement_release(session, portal->statement);
    free(portal->is_binary);
    free(portal->name);
    free(portal);
}

void portals_close(struct session *session, bool held_too)
{
    for (struct portal *portal = session->portals, *next; portal != NULL; portal = next) {
        next = portal->next;
        if (held_too || !portal->is_held)
            portal_close(session, portal);
    }
}

bool portal_check_columns(struct session *session, const struct portal *portal)
{
    return signature_of(portal->handle) == portal->statement->signature ||
           report_changed_columns(session->wire);
}
