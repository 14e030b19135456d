/* A table in GitHub Flavored Markdown. Whatever a renderer would take for markup is escaped. */
#include "shell/format/format.h"

#include <ctype.h>
#include <string.h>

#include "shell/base/text.h"

#define LINE_BREAK "<br>"

enum {
    NARROWEST_COLUMN = 3,
    WIDEST_COLUMN = 80 /* a wider value sticks out, so that the other rows need no such padding */
};

/* An underscore inside a word is no emphasis. */
static bool is_markup(const char *text, size_t length, size_t i)
{
    if (text[i] == '_')
        return i == 0 || i + 1 == length || !isalnum((unsigned char)text[i - 1]) ||
               !isalnum((unsigned char)text[i + 1]);
    return text[i] != '\0' && strchr("\\|*`[]<>&~$", text[i]) != NULL;
}

static size_t escaped_width(const char *text, size_t length)
{
    size_t width = text_width(text, length);
    for (size_t i = 0; i < length; i++)
        width += text[i] == '\n' ? strlen(LINE_BREAK) - 1 : (size_t)is_markup(text, length, i);
    return width;
}

static size_t value_width(const struct column *column)
{
    size_t length;
    const char *text = column_shown(column, &length);
    size_t width = escaped_width(text, length);
    return width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
}

static void print_escaped(struct output *out, const char *text, size_t length)
{
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        bool newline = text[i] == '\n';
        if (!newline && !is_markup(text, length, i))
            continue;
        output_visible(out, text + written, i - written);
        output_text(out, newline ? LINE_BREAK : "\\");
        written = i + newline;
    }
    output_visible(out, text + written, length - written);
}

static void print_cell(struct output *out, const struct column *column, const char *text, size_t length)
{
    size_t used = escaped_width(text, length);
    size_t padding = used < column->width ? column->width - used : 0;
    size_t before = column_is_number(column) ? padding : 0;
    output_text(out, "|");
    output_repeat(out, ' ', 1 + before);
    print_escaped(out, text, length);
    output_repeat(out, ' ', 1 + padding - before);
}

static bool fit_headings(struct output *out, struct result *result)
{
    (void)out;
    for (int i = 0; i < result->count; i++) {
        struct column *column = &result->columns[i];
        size_t width = escaped_width(column->heading, strlen(column->heading));
        column->width = width > NARROWEST_COLUMN ? width : NARROWEST_COLUMN;
    }
    return true;
}

static void print_header(struct output *out, const struct result *result)
{
    if (result->no_header)
        return;
    for (int i = 0; i < result->count; i++)
        print_cell(out, &result->columns[i], result->columns[i].heading, strlen(result->columns[i].heading));
    output_text(out, "|\n");
    for (int i = 0; i < result->count; i++) {
        output_text(out, "|");
        output_repeat(out, '-', result->columns[i].width + 1);
        output_text(out, column_is_number(&result->columns[i]) ? ":" : "-");
    }
    output_text(out, "|\n");
}

static void print_row(struct output *out, struct result *result)
{
    format_fit_columns(&format_markdown, result);
    if (result->rows == 0)
        print_header(out, result);
    for (int i = 0; i < result->count; i++) {
        size_t length;
        const char *text = column_shown(&result->columns[i], &length);
        print_cell(out, &result->columns[i], text, length);
    }
    output_text(out, "|\n");
}

/* Without the blank line, the next table would be read as more rows of this one. */
static void print_end(struct output *out, const struct result *result)
{
    if (result->rows == 0)
        print_header(out, result);
    if (!result->no_header)
        output_gap(out);
}

const struct format format_markdown = {
    .name = "markdown",
    .begin = fit_headings,
    .width = value_width,
    .row = print_row,
    .end = print_end,
};
