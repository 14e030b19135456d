/* COPY FROM STDIN. Messages need not end where rows do, so the unfinished row is kept from one to the next.
 */
#include <inttypes.h>
#include <openssl/crypto.h>
#include <string.h>

#include "server/session/copy.h"

struct load {
    struct session *session;
    const struct copy *copy;
    mx_stmt *insert;
    struct bytes pending;
    size_t scanned; /* of its first line */
    bool in_quotes;
    struct bytes field;
    int64_t lines;
    int64_t rows;
    bool is_at_end; /* the data has said so */
};

static bool refuse(const struct load *load, const char *fault)
{
    return session_error(load->session, "22P04", "COPY, line %" PRId64 ": %s", load->lines, fault);
}

static bool check(const struct load *load, int code)
{
    if (code == DECODE_MALFORMED)
        return refuse(load, "a value is not in the form that its column needs.");
    if (code < 0)
        (void)report(load->session->wire, "WARNING", "01000",
                     "COPY failed at line %" PRId64 ", and has loaded nothing.", load->lines);
    return session_check(load->session, code);
}

/* `value` is NULL for NULL. */
static bool bind_field(struct load *load, int param, const struct reader *value)
{
    if (param >= mx_param_count(load->insert))
        return refuse(load, "there are more values than columns.");
    return check(load,
                 value == NULL
                     ? mx_bind_null(load->insert, param)
                     : decode_value(load->insert, param, type_for(mx_param_type(load->insert, param)),
                                    load->copy->format == COPY_BINARY, *value, &load->session->scratch));
}

static bool insert_row(struct load *load, int count)
{
    if (count < mx_param_count(load->insert))
        return refuse(load, "there are fewer values than columns.");
    load->rows++;
    return check(load, mx_execute(load->insert));
}

static bool is_at_digit(const struct reader *line, int base)
{
    int digit = line->left == 0 ? -1 : OPENSSL_hexchar2int((unsigned char)line->next[0]);
    return digit >= 0 && digit < base;
}

static int take_digits(struct reader *line, int base, int most)
{
    int number = 0;
    for (; most > 0 && is_at_digit(line, base); most--)
        number = base * number + OPENSSL_hexchar2int((unsigned char)take_integer(line, 1));
    return number;
}

/* What follows a backslash. */
static int take_escape(struct reader *line)
{
    static const char letters[] = "bfnrtv";
    if (is_at_digit(line, 8))
        return take_digits(line, 8, 3);
    int byte = (int)take_integer(line, 1);
    if (byte == 'x' && is_at_digit(line, 16))
        return take_digits(line, 16, 2);
    const char *letter = memchr(letters, byte, sizeof letters - 1);
    return letter == NULL ? byte : "\b\f\n\r\t\v"[letter - letters];
}

static void take_field(const struct copy *copy, struct reader *line, struct bytes *field)
{
    for (bool in_quotes = false; line->left > 0 && (in_quotes || line->next[0] != copy->delimiter);) {
        int byte = (int)take_integer(line, 1);
        if (copy->format == COPY_TEXT && byte == '\\' && line->left > 0) {
            byte = take_escape(line);
        } else if (copy->format == COPY_CSV && byte == copy->quote) {
            in_quotes = !in_quotes;
            if (in_quotes || line->left == 0 || line->next[0] != copy->quote)
                continue;
            in_quotes = take_bytes(line, 1) != NULL;
        }
        put_integer(field, 1, byte);
    }
}

static bool is_text(struct reader part, const char *text)
{
    return part.left == strlen(text) && memcmp(part.next, text, part.left) == 0;
}

static bool load_line(struct load *load, struct reader line)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (load->lines++ == 0 && line.left >= 3 && memcmp(line.next, byte_order_mark, 3) == 0)
        (void)take_bytes(&line, 3);
    line.left -= line.left > 0 && line.next[line.left - 1] == '\r';
    load->is_at_end = is_text(line, "\\.");
    if (load->is_at_end || (load->lines == 1 && load->copy->has_header))
        return true;
    int count = 0;
    do {
        const char *start = line.next;
        load->field.length = 0;
        put_bytes(&load->field, "", 0);
        take_field(load->copy, &line, &load->field);
        if (load->field.is_failed)
            return session_out_of_memory(load->session);
        bool is_null =
            is_text((struct reader){ .next = start, .left = (size_t)(line.next - start) }, load->copy->null);
        if (!bind_field(load, count++,
                        is_null ? NULL
                                : &(struct reader){ .next = load->field.data, .left = load->field.length }))
            return false;
    } while (line.left > 0 && take_bytes(&line, 1) != NULL);
    return insert_row(load, count);
}

static bool load_lines(struct load *load, struct reader *rest)
{
    while (load->scanned < rest->left && !load->is_at_end) {
        char byte = rest->next[load->scanned++];
        load->in_quotes ^= load->copy->format == COPY_CSV && byte == load->copy->quote;
        load->scanned += load->copy->format == COPY_TEXT && byte == '\\';
        if (byte != '\n' || load->in_quotes)
            continue;
        struct reader line = { .next = take_bytes(rest, load->scanned), .left = load->scanned - 1 };
        load->scanned = 0;
        if (!load_line(load, line))
            return false;
    }
    return true;
}

/* Takes a row's values after its count, and binds them if `load` is not NULL. */
static bool take_values(struct load *load, struct reader *row, int count)
{
    for (int i = 0; i < count && !row->is_malformed; i++) {
        int64_t length = take_integer(row, 4);
        struct reader value = { .next = take_bytes(row, length < 0 ? 0 : (size_t)length),
                                .left = (size_t)length };
        if (load != NULL && !bind_field(load, i, length < 0 ? NULL : &value))
            return false;
    }
    return !row->is_malformed;
}

static bool load_binary(struct load *load, struct reader *rest)
{
    if (load->lines == 0) {
        struct reader header = *rest;
        const char *signature = take_bytes(&header, sizeof COPY_SIGNATURE);
        int64_t flags = take_integer(&header, 4);
        if (take_bytes(&header, (size_t)take_integer(&header, 4)) == NULL)
            return true;
        *rest = header;
        load->lines++;
        if (flags != 0 || memcmp(signature, COPY_SIGNATURE, sizeof COPY_SIGNATURE) != 0)
            return refuse(load, "this is not the header of binary data.");
    }
    for (struct reader trial = *rest; take_values(NULL, &trial, (int)take_integer(&trial, 2));
         load->lines++) {
        int count = (int)take_integer(rest, 2);
        load->is_at_end = count < 0;
        if (load->is_at_end || !take_values(load, rest, count) || !insert_row(load, count))
            return load->is_at_end;
    }
    return true;
}

static bool load_data(struct load *load, struct reader data)
{
    struct bytes *pending = &load->pending;
    put_bytes(pending, data.next, data.left);
    if (pending->is_failed)
        return session_out_of_memory(load->session);
    struct reader rest = { .next = pending->data, .left = pending->length };
    if (!load->is_at_end && !(load->copy->format == COPY_BINARY ? load_binary : load_lines)(load, &rest))
        return false;
    bytes_drop_front(pending, pending->length - rest.left);
    if (load->is_at_end && pending->length > 0)
        return refuse(load, "there is more after the mark of the end.");
    return pending->length <= LONGEST_MESSAGE || refuse(load, "the row is too long. Is a quote missing?");
}

static bool finish(struct load *load)
{
    if (load->pending.length == 0)
        return true;
    if (load->copy->format == COPY_BINARY || load->in_quotes)
        return refuse(load, "the data ends inside a row.");
    return load_line(load, (struct reader){ .next = load->pending.data, .left = load->pending.length });
}

static bool receive(struct load *load)
{
    struct wire *wire = load->session->wire;
    char type = 0;
    struct reader body;
    while (wire_read(wire, LONGEST_MESSAGE, &type, &body) == WIRE_OK) {
        if (type == 'c')
            return finish(load);
        if (type == 'f')
            return session_error(load->session, "57014", "The client has given up the COPY: %s",
                                 take_string(&body));
        if (type != 'd' && type != 'H' && type != 'S')
            break;
        if (type == 'd' && !load_data(load, body))
            return false;
    }
    (void)report(wire, "FATAL", "08P01", "COPY has had something other than its data.");
    (void)wire_flush(wire);
    wire->is_broken = true;
    return false;
}

int64_t copy_in(struct session *session, const struct copy *copy, mx_stmt *insert)
{
    struct load load = { .session = session, .copy = copy, .insert = insert };
    copy_send_start(session, copy, mx_param_count(insert));
    bool succeeded = wire_flush(session->wire) && receive(&load);
    bytes_free(&load.pending);
    bytes_free(&load.field);
    return succeeded ? load.rows : -1;
}
