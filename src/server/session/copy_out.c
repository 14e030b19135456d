/* COPY TO STDOUT: a CopyData message for each row. */
#include <string.h>

#include "server/session/copy.h"
#include "server/session/rows.h"

static void put_escaped(struct bytes *out, const struct copy *copy, const char *text, size_t length)
{
    static const char special[] = "\\\b\f\n\r\t\v";
    for (size_t i = 0; i < length; i++) {
        const char *found = memchr(special, text[i], sizeof special - 1);
        put_bytes(out, "\\", found != NULL || text[i] == copy->delimiter);
        put_bytes(out, found != NULL ? &"\\bfnrtv"[found - special] : &text[i], 1);
    }
}

/* The text has a NUL after it. */
static void put_field(struct bytes *out, const struct copy *copy, const char *text, size_t length)
{
    if (copy->format == COPY_TEXT) {
        put_escaped(out, copy, text, length);
        return;
    }
    bool is_quoted =
        strcspn(text, (const char[]){ copy->delimiter, copy->quote, '\r', '\n', '\0' }) < length ||
        strcmp(text, copy->null) == 0 || strcmp(text, "\\.") == 0;
    put_bytes(out, &copy->quote, is_quoted);
    for (size_t i = 0; i < length; i++) {
        put_bytes(out, &copy->quote, text[i] == copy->quote);
        put_bytes(out, &text[i], 1);
    }
    put_bytes(out, &copy->quote, is_quoted);
}

static bool put_line(struct session *session, const struct copy *copy, mx_stmt *handle, bool is_header)
{
    struct bytes *out = &session->wire->out;
    struct bytes *text = &session->scratch;
    for (int i = 0; i < mx_column_count(handle); i++) {
        put_bytes(out, &copy->delimiter, i > 0);
        text->length = 0;
        if (is_header) {
            put_name(text, mx_column_name(handle, i));
        } else if (mx_column_is_null(handle, i)) {
            put_bytes(out, copy->null, strlen(copy->null));
            continue;
        } else if (encode_value(text, handle, i, false)) {
            put_string(text, "");
        }
        if (text->length == 0 || text->is_failed)
            return false;
        put_field(out, copy, text->data, text->length - 1);
    }
    put_bytes(out, "\n", 1);
    return true;
}

/* The handle is on a row, unless this is the header. */
static bool send_line(struct session *session, const struct copy *copy, mx_stmt *handle, bool is_header)
{
    const struct portal binary = { .format_count = 1, .is_binary = (bool[]){ true } };
    size_t start = session->wire->out.length;
    struct bytes *out = wire_begin(session->wire, 'd');
    if (copy->format == COPY_BINARY ? rows_put_values(out, handle, &binary)
                                    : put_line(session, copy, handle, is_header)) {
        wire_end(session->wire);
        return true;
    }
    out->length = start;
    return session_out_of_memory(session);
}

static bool send_row(struct session *session, mx_stmt *handle, const void *copy)
{
    return send_line(session, copy, handle, false);
}

int64_t copy_out(struct session *session, const struct copy *copy, struct portal *portal)
{
    struct fetch fetch = { .send = send_row, .context = copy };
    if (!rows_open(session, portal))
        return -1;
    copy_send_start(session, copy, mx_column_count(portal->handle));
    if (copy->format == COPY_BINARY) {
        put_string(wire_begin(session->wire, 'd'), COPY_SIGNATURE);
        put_integer(&session->wire->out, 8, 0); /* no flags, and no extension */
        wire_end(session->wire);
    } else if (copy->has_header && !send_line(session, copy, portal->handle, true)) {
        return -1;
    }
    if (!rows_fetch(session, portal, &fetch))
        return -1;
    if (copy->format == COPY_BINARY) {
        put_integer(wire_begin(session->wire, 'd'), 2, -1);
        wire_end(session->wire);
    }
    wire_send_empty(session->wire, 'c');
    return fetch.count;
}
