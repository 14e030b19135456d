/* The table of output formats, and what they have in common. */
#include "shell/format.h"

#include <strings.h>

#include "shell/shell.h"
#include "shell/text.h"

static const struct format *const formats[] = {
    &format_mxci,
    &(const struct format){ .name = "box" },
    &(const struct format){ .name = "markdown" },
    &(const struct format){ .name = "line" },
    &format_csv,
    &(const struct format){ .name = "tsv" },
    &(const struct format){ .name = "json" },
    &format_jsonl,
};

const struct format *format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(formats[i]->name, name) == 0)
            return formats[i];
    }
    return NULL;
}

void format_list(struct output *out)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i]->row != NULL)
            output_printf(out, "%s%s", i == 0 ? "" : ", ", formats[i]->name);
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

size_t column_unpadded_length(const struct column *column)
{
    return column->type->kind == MX_TYPE_CHAR ? text_trim(column->text, column->length, " ") : column->length;
}
