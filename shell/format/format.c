/* The table of output formats, and what they have in common. */
#include "shell/format/format.h"

#include <string.h>
#include <strings.h>

#include "shell/base/text.h"

static const struct format *const formats[] = {
    &format_mxci,        &format_box, &format_markdown, &format_line,  &format_csv,
    &format_spreadsheet, &format_tsv, &format_json,     &format_jsonl,
};

const struct format *format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(formats[i]->name, name) == 0)
            return formats[i];
    }
    return NULL;
}

const char *format_name(int index)
{
    return (size_t)index < COUNT_OF(formats) ? formats[index]->name : NULL;
}

void format_list(struct output *out)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        output_printf(out, "%s%s", i == 0 ? "" : ", ", formats[i]->name);
}

void format_fit_columns(const struct format *format, struct result *result)
{
    for (int i = 0; i < result->count; i++) {
        size_t width = format->width(&result->columns[i]);
        if (width > result->columns[i].width)
            result->columns[i].width = width;
    }
}

bool column_is_number(const struct column *column)
{
    switch (column->type->kind) {
    case MX_TYPE_SMALLINT:
    case MX_TYPE_INTEGER:
    case MX_TYPE_LARGEINT:
    case MX_TYPE_NUMERIC:
    case MX_TYPE_DECIMAL:
    case MX_TYPE_REAL:
    case MX_TYPE_DOUBLE:
        return true;
    default:
        return false;
    }
}

size_t column_heading_width(const struct column *column)
{
    return text_width(column->heading, strlen(column->heading));
}

size_t column_unpadded_length(const struct column *column)
{
    return column->type->kind == MX_TYPE_CHAR ? text_trim(column->text, column->length, " ") : column->length;
}

const char *column_shown(const struct column *column, size_t *length)
{
    const char *text = column->text != NULL ? column->text : "NULL";
    *length = column->text != NULL ? column_unpadded_length(column) : strlen(text);
    return text;
}
