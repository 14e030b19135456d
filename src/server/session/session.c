/* What every part of a session sends: errors, tags and the state of its settings. */
#include "server/session/session.h"

#include <string.h>

bool session_check(struct session *session, int code)
{
    if (code != MX_CANCELLED || !*session->must_end)
        report_conditions(session->wire, session->conn, "ERROR", NULL);
    return code >= 0;
}

bool session_exec(struct session *session, const char *sql)
{
    return session_check(session, mx_exec(session->conn, sql));
}

bool session_out_of_memory(struct session *session)
{
    return session_error(session, "53200", "The server is out of memory.");
}

bool session_is_on_follower(const struct session *session)
{
    return strcmp(mx_setting(session->conn, "in_hot_standby", NULL), "on") == 0;
}

void session_send_parameters(struct session *session)
{
    static const char *const names[] = {
        "application_name", "client_encoding",
        "DateStyle",        "default_transaction_read_only",
        "in_hot_standby",   "integer_datetimes",
        "IntervalStyle",    "server_encoding",
        "server_version",   "standard_conforming_strings",
        "TimeZone",
    };
    struct bytes values = { 0 };
    struct reader before = { .next = session->reported.data,
                             .left = session->reported.length,
                             .is_malformed = session->reported.data == NULL };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = mx_setting(session->conn, names[i], NULL);
        value = strcmp(value, "SYSTEM") == 0 && strcmp(names[i], "TimeZone") == 0 ? "UTC" : value;
        put_string(&values, value);
        if (!before.is_malformed && strcmp(take_string(&before), value) == 0)
            continue;
        put_format(wire_begin(session->wire, 'S'), "%s%c%s%c", names[i], 0, value, 0);
        wire_end(session->wire);
    }
    bytes_free(&session->reported);
    session->reported = values;
    session->settings_may_have_changed = session_is_on_follower(session); /* which may come to lead */
}

void session_send_ready(struct session *session)
{
    if (session->settings_may_have_changed)
        session_send_parameters(session);
    if (session->scratch.capacity > (size_t)LONGEST_NAME * 256 || session->scratch.is_failed)
        bytes_free(&session->scratch);
    put_integer(wire_begin(session->wire, 'Z'), 1, session->block);
    wire_end(session->wire);
    (void)wire_flush(session->wire);
    session->has_unsent_rows = false;
}

void session_send_tag(struct session *session)
{
    if (session->tag[0] == '\0')
        return;
    put_string(wire_begin(session->wire, 'C'), session->tag);
    wire_end(session->wire);
    session->tag[0] = '\0';
}
