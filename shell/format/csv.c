/* Comma-separated values, quoted as RFC 4180 says. NULL is an empty field, and the empty string is "".
 *
 * Quotes do not stop a spreadsheet from evaluating a field. Its own format puts an apostrophe before such
 * text. */
#include "shell/format/format.h"

#include <string.h>

#include "shell/base/text.h"

/* Prints a field that is not NULL. `column` is NULL for a heading. */
typedef void field_printer(struct output *out, const struct column *column, const char *text, size_t length);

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

static void print_quoted(struct output *out, const char *opening, const char *text, size_t length)
{
    const char *end = text + length;
    output_text(out, opening);
    for (const char *quote; (quote = memchr(text, '"', (size_t)(end - text))) != NULL; text = quote + 1) {
        output_write(out, text, (size_t)(quote - text));
        output_text(out, "\"\"");
    }
    output_write(out, text, (size_t)(end - text));
    output_text(out, "\"");
}

static void print_field(struct output *out, const struct column *column, const char *text, size_t length)
{
    (void)column;
    if (needs_quotes(text, length))
        print_quoted(out, "\"", text, length);
    else
        output_write(out, text, length);
}

/* Text is always quoted, for the spreadsheets that also split at semicolons or tabs. */
static void print_cell(struct output *out, const struct column *column, const char *text, size_t length)
{
    enum mx_type_kind kind = column != NULL ? column->type->kind : MX_TYPE_VARCHAR;
    if (kind == MX_TYPE_CHAR || kind == MX_TYPE_VARCHAR || kind == MX_TYPE_BLOB || kind == MX_TYPE_INTERVAL ||
        kind == MX_TYPE_JSON || kind == MX_TYPE_UUID)
        print_quoted(out, text_needs_guard(text, length) ? "\"'" : "\"", text, length);
    else
        print_field(out, column, text, length);
}

static void print_names(struct output *out, const struct result *result, field_printer *print)
{
    if (result->no_header)
        return;
    for (int i = 0; i < result->count; i++) {
        output_repeat(out, ',', i > 0);
        print(out, NULL, result->columns[i].name, strlen(result->columns[i].name));
    }
    output_text(out, "\n");
}

static void print_values(struct output *out, const struct result *result, field_printer *print)
{
    for (int i = 0; i < result->count; i++) {
        const struct column *column = &result->columns[i];
        output_repeat(out, ',', i > 0);
        if (column->text != NULL)
            print(out, column, column->text, column_unpadded_length(column));
    }
    output_text(out, "\n");
}

static bool begin_csv(struct output *out, struct result *result)
{
    print_names(out, result, print_field);
    return true;
}

static void print_record(struct output *out, struct result *result)
{
    print_values(out, result, print_field);
}

/* Without the mark, Excel reads UTF-8 as the local code page. Rows without a header are for appending. */
static bool begin_sheet(struct output *out, struct result *result)
{
    if (!out->terminal && !out->used && !result->no_header)
        output_text(out, TEXT_BYTE_ORDER_MARK);
    print_names(out, result, print_cell);
    return true;
}

static void print_sheet_row(struct output *out, struct result *result)
{
    print_values(out, result, print_cell);
}

const struct format format_csv = { .name = "csv", .begin = begin_csv, .row = print_record };
const struct format format_spreadsheet = { .name = "spreadsheet",
                                           .begin = begin_sheet,
                                           .row = print_sheet_row };
