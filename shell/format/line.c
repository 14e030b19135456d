/* The line format: a line for each value, after its heading, and a blank line before each row. */
#include "shell/format/format.h"

#include <string.h>

#define SEPARATOR " = "

static bool align_headings(struct output *out, struct result *result)
{
    (void)out;
    size_t widest = 0;
    for (int i = 0; i < result->count; i++) {
        size_t width = column_heading_width(&result->columns[i]);
        widest = width > widest ? width : widest;
    }
    for (int i = 0; i < result->count; i++)
        result->columns[i].width = widest;
    return true;
}

/* Its further lines are indented, so that none can pass for another column. */
static void print_value(struct output *out, const struct column *column, size_t indent)
{
    size_t length;
    const char *text = column_shown(column, &length);
    const char *end = text + length;
    for (const char *stop; (stop = memchr(text, '\n', (size_t)(end - text))) != NULL; text = stop + 1) {
        output_visible(out, text, (size_t)(stop - text));
        output_text(out, "\n");
        output_repeat(out, ' ', indent);
    }
    output_visible(out, text, (size_t)(end - text));
    output_text(out, "\n");
}

static void print_row(struct output *out, struct result *result)
{
    output_gap(out);
    for (int i = 0; i < result->count; i++) {
        const struct column *column = &result->columns[i];
        if (!result->no_header) {
            output_repeat(out, ' ', column->width - column_heading_width(column));
            output_visible(out, column->heading, strlen(column->heading));
            output_text(out, SEPARATOR);
        }
        print_value(out, column, result->no_header ? 0 : column->width + strlen(SEPARATOR));
    }
}

const struct format format_line = {
    .name = "line",
    .transcript = true,
    .begin = align_headings,
    .row = print_row,
};
