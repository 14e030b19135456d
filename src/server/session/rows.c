/* A row is fetched only when it is to be sent, and all that has been sent is flushed before a wait. */
#include "server/session/rows.h"

#include <string.h>

void rows_describe(struct session *session, const mx_stmt *handle, const struct portal *formats)
{
    int count = mx_column_count(handle);
    struct bytes *out = wire_begin(session->wire, count == 0 ? 'n' : 'T');
    if (count > 0)
        put_integer(out, 2, count);
    for (int i = 0; i < count; i++) {
        const mx_type *type = mx_column_type(handle, i);
        const char *name = mx_column_name(handle, i);
        name = strcmp(name, "(EXPR)") == 0 ? mx_column_heading(handle, i) : name;
        put_name(out, name[0] == '(' || strchr("+-*/|#", name[0]) != NULL ? "?column?" : name);
        put_integer(out, 6, 0); /* its table, and its place there */
        put_integer(out, 4, type_for(type)->oid);
        put_integer(out, 2, type_for(type)->size);
        put_integer(out, 4, type_modifier(type));
        put_integer(out, 2, formats != NULL && portal_is_binary(formats, i));
    }
    wire_end(session->wire);
}

bool rows_open(struct session *session, struct portal *portal)
{
    if (portal->state != PORTAL_BOUND)
        return true;
    portal->state = PORTAL_DONE;
    if (!session_check(session, mx_execute(portal->handle)) || !portal_check_columns(session, portal))
        return false;
    portal->state = mx_column_count(portal->handle) > 0 ? PORTAL_OPEN : PORTAL_DONE;
    return true;
}

bool rows_put_values(struct bytes *out, mx_stmt *handle, const struct portal *formats)
{
    put_integer(out, 2, mx_column_count(handle));
    for (int i = 0; i < mx_column_count(handle); i++) {
        size_t place = put_length_later(out);
        bool is_null = mx_column_is_null(handle, i);
        if (!is_null && !encode_value(out, handle, i, portal_is_binary(formats, i)))
            return false;
        put_length_now(out, place, is_null ? -1 : 0);
    }
    return true;
}

bool rows_send_data(struct session *session, mx_stmt *handle, const void *context)
{
    size_t start = session->wire->out.length;
    if (rows_put_values(wire_begin(session->wire, 'D'), handle, context)) {
        wire_end(session->wire);
        return true;
    }
    session->wire->out.length = start;
    return session_check(session, MX_NO_MEMORY);
}

/* MX_WOULD_WAIT if the fetch is to end with what it has. */
static int fetch_one(struct session *session, mx_stmt *handle, const struct fetch *fetch)
{
    if (session->wire->is_broken)
        return MX_CANCELLED;
    if ((mx_statement_traits(handle) & MX_STREAMS) == 0)
        return mx_fetch(handle);
    int code = mx_try_fetch(handle);
    if (code != MX_WOULD_WAIT || (fetch->most > 0 && fetch->count > 0))
        return code;
    return wire_flush(session->wire) ? mx_fetch(handle) : MX_CANCELLED;
}

bool rows_fetch(struct session *session, struct portal *portal, struct fetch *fetch)
{
    bool takes_rows = (mx_statement_traits(portal->handle) & MX_TAKES_ROWS) != 0 &&
                      mx_statement_kind(portal->handle) == MX_STATEMENT_SELECT;
    if (takes_rows && session->block == BLOCK_NONE && !session_is_on_follower(session))
        return session_error(session, "25P01",
                             "A dequeue or a subscription needs a transaction block, since only its COMMIT "
                             "tells the server that the rows have arrived. Send BEGIN first.");
    if (portal->state == PORTAL_FAILED)
        return session_error(session, "55000", "The cursor has failed, and gives no more rows.");
    while (portal->state == PORTAL_OPEN && (fetch->most == 0 || fetch->count < fetch->most)) {
        int code = fetch_one(session, portal->handle, fetch);
        if (code == MX_WOULD_WAIT)
            return true;
        if (code == MX_STREAM_TIMEOUT) {
            fetch->is_at_end = true;
            report_conditions(session->wire, session->conn, "WARNING", NULL);
            return true;
        }
        portal->state = code == MX_OK ? PORTAL_OPEN : code == MX_NO_DATA ? PORTAL_DONE : PORTAL_FAILED;
        if (!session_check(session, code) ||
            (code == MX_OK && !fetch->send(session, portal->handle, fetch->context)))
            return false;
        fetch->count += code == MX_OK;
        session->has_unsent_rows |= code == MX_OK;
    }
    fetch->is_at_end = portal->state == PORTAL_DONE;
    return true;
}
