/* Tab-separated values. Escapes keep every row on one line, and NULL is \N. */
#include "shell/format/format.h"

#include <string.h>

static void print_field(struct output *out, const char *text, size_t length)
{
    static const char characters[] = "\\\t\n\r";
    static const char letters[] = "\\tnr";
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        const char *special = memchr(characters, text[i], sizeof characters - 1);
        if (special == NULL)
            continue;
        output_write(out, text + written, i - written);
        output_write(out, (const char[]){ '\\', letters[special - characters] }, 2);
        written = i + 1;
    }
    output_write(out, text + written, length - written);
}

static bool print_header(struct output *out, struct result *result)
{
    if (result->no_header)
        return true;
    for (int i = 0; i < result->count; i++) {
        output_repeat(out, '\t', i > 0);
        print_field(out, result->columns[i].name, strlen(result->columns[i].name));
    }
    output_text(out, "\n");
    return true;
}

static void print_record(struct output *out, struct result *result)
{
    for (int i = 0; i < result->count; i++) {
        const struct column *column = &result->columns[i];
        output_repeat(out, '\t', i > 0);
        if (column->text == NULL)
            output_text(out, "\\N");
        else
            print_field(out, column->text, column_unpadded_length(column));
    }
    output_text(out, "\n");
}

const struct format format_tsv = { .name = "tsv", .begin = print_header, .row = print_record };
