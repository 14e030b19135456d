/* Comma-separated values, quoted as RFC 4180 says. NULL is an empty field, and the empty string is "". */
#include "shell/format.h"

#include <string.h>

/* Blanks at either end are quoted too, because many readers drop bare ones. */
static bool needs_quotes(const char *text, size_t length)
{
    if (length == 0 || text[0] == ' ' || text[length - 1] == ' ')
        return true;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == ',' || text[i] == '"' || text[i] == '\n' || text[i] == '\r')
            return true;
    }
    return false;
}

static void print_field(struct output *out, const char *text, size_t length)
{
    if (!needs_quotes(text, length)) {
        output_write(out, text, length);
        return;
    }
    const char *end = text + length;
    output_text(out, "\"");
    for (const char *quote; (quote = memchr(text, '"', (size_t)(end - text))) != NULL; text = quote + 1) {
        output_write(out, text, (size_t)(quote - text));
        output_text(out, "\"\"");
    }
    output_write(out, text, (size_t)(end - text));
    output_text(out, "\"");
}

static bool print_header(struct output *out, struct result *result)
{
    if (result->no_header)
        return true;
    for (int i = 0; i < result->count; i++) {
        output_repeat(out, ',', i > 0);
        print_field(out, result->columns[i].name, strlen(result->columns[i].name));
    }
    output_text(out, "\n");
    return true;
}

static void print_record(struct output *out, const struct result *result)
{
    for (int i = 0; i < result->count; i++) {
        const struct column *column = &result->columns[i];
        output_repeat(out, ',', i > 0);
        if (column->text != NULL)
            print_field(out, column->text, column_unpadded_length(column));
    }
    output_text(out, "\n");
}

const struct format format_csv = { .name = "csv", .begin = print_header, .row = print_record };
