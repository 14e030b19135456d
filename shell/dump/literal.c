/* Writes names and values as SQL for a dump. A string literal takes the type of the column that it is for,
 * and a value's text reads back the same. So all but exact numbers, booleans and BLOBs are written as
 * strings. No literal holds a control character, which an editor or a terminal might change. */
#include "shell/dump/literal.h"

#include <stdio.h>
#include <string.h>

#include "shell/base/text.h"

static void put_bytes(struct dump_text *text, const char *bytes, size_t length)
{
    output_write(text->out, bytes, length);
    text->length += length;
}

void dump_put(struct dump_text *text, const char *sql)
{
    put_bytes(text, sql, strlen(sql));
}

/* With `escapes`, as the inside of U&'...'. A control character's last byte is its code point. */
static void put_quoted(struct dump_text *text, char quote, bool escapes, const char *bytes, size_t length)
{
    size_t written = 0;
    put_bytes(text, &quote, 1);
    for (size_t i = 0; i < length; i++) {
        size_t control = escapes ? text_control_size(bytes + i, length - i) : 0;
        if (control > 0) {
            char escape[sizeof "\\0000"];
            (void)snprintf(escape, sizeof escape, "\\%04X", (unsigned char)bytes[i + control - 1]);
            put_bytes(text, bytes + written, i - written);
            dump_put(text, escape);
            written = i + control;
        } else if (bytes[i] == quote || (escapes && bytes[i] == '\\')) {
            put_bytes(text, bytes + written, i + 1 - written);
            written = i;
        }
    }
    put_bytes(text, bytes + written, length - written);
    put_bytes(text, &quote, 1);
}

void dump_put_name(struct dump_text *text, const char *name)
{
    put_quoted(text, '"', false, name, strlen(name));
}

void dump_put_string(struct dump_text *text, bool is_blob, const char *bytes, size_t length)
{
    bool has_control = text_has_control(bytes, length);
    if (is_blob || has_control)
        dump_put(text, is_blob ? "X" : "U&");
    put_quoted(text, '\'', has_control, bytes, length);
}

bool dump_put_value(struct dump_text *text, mx_stmt *row, int column)
{
    if (mx_column_is_null(row, column)) {
        dump_put(text, "NULL");
        return true;
    }
    size_t length;
    const char *value = mx_column_text(row, column, &length);
    if (value == NULL)
        return false;
    switch (mx_column_type(row, column)->kind) {
    case MX_TYPE_BOOLEAN:
    case MX_TYPE_SMALLINT:
    case MX_TYPE_INTEGER:
    case MX_TYPE_LARGEINT:
    case MX_TYPE_NUMERIC:
    case MX_TYPE_DECIMAL:
        put_bytes(text, value, length);
        break;
    case MX_TYPE_BLOB:
        dump_put_string(text, true, value, length);
        break;
    case MX_TYPE_CHAR:
        dump_put_string(text, false, value, text_trim(value, length, " "));
        break;
    default:
        dump_put_string(text, false, value, length);
    }
    return true;
}
