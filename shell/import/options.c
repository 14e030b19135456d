/* The table of an import's options. */
#include "shell/import/options.h"

#include <string.h>
#include <strings.h>

#include "shell/import/table.h"

/* Counted from 1; 0 if the value is none of them. */
static int choice(const char *value, const char *const *names)
{
    for (int i = 0; names[i] != NULL; i++) {
        if (strcasecmp(value, names[i]) == 0)
            return i + 1;
    }
    return 0;
}

static bool apply_table(struct import_request *request, const char *value)
{
    size_t length = table_target_length(value);
    request->table = value;
    return length > 0 && value[length] == '\0';
}

static bool apply_format(struct import_request *request, const char *value)
{
    request->format = choice(value, (const char *[]){ "csv", "tsv", "jsonl", "lines", "spreadsheet", NULL });
    return request->format != IMPORT_ANY_FORMAT;
}

static bool apply_encoding(struct import_request *request, const char *value)
{
    request->encoding = value;
    return value[0] != '\0' && strchr(value, '/') == NULL; /* iconv's //IGNORE would drop text */
}

static bool apply_delimiter(struct import_request *request, const char *value)
{
    if (choice(value, (const char *[]){ "tab", "\\t", NULL }) > 0)
        value = "\t";
    request->delimiter = value[0];
    return strlen(value) == 1 && (unsigned char)value[0] < 0x80 && strchr("\"\r\n", value[0]) == NULL;
}

static bool apply_decimal(struct import_request *request, const char *value)
{
    request->decimal_mark = "\0.,.,"[choice(value, (const char *[]){ "point", "comma", ".", ",", NULL })];
    return request->decimal_mark != '\0';
}

static bool apply_date_order(struct import_request *request, const char *value)
{
    request->date_order = choice(value, (const char *[]){ "dmy", "mdy", "ymd", NULL });
    return request->date_order != DATES_ANY_ORDER;
}

static bool apply_null(struct import_request *request, const char *value)
{
    request->null_text = value;
    return true;
}

static bool apply_no_header(struct import_request *request, const char *value)
{
    (void)value;
    request->no_header = true;
    return true;
}

static bool apply_keep_blank_rows(struct import_request *request, const char *value)
{
    (void)value;
    request->keep_blank_rows = true;
    return true;
}

static bool apply_skip_unknown(struct import_request *request, const char *value)
{
    (void)value;
    request->skip_unknown = true;
    return true;
}

static bool apply_continuous(struct import_request *request, const char *value)
{
    (void)value;
    request->continuous = true;
    return true;
}

static const struct import_option options[] = {
    { "--into", "INTO", "a table's name, perhaps with (columns)", apply_table },
    { "--input-format", "INPUT_FORMAT", "csv, tsv, jsonl, lines or spreadsheet", apply_format },
    { "--encoding", "ENCODING", "a name such as windows-1250", apply_encoding },
    { "--delimiter", "DELIMITER", "one ASCII character, or tab", apply_delimiter },
    { "--decimal", "DECIMAL", "point or comma", apply_decimal },
    { "--date-order", "DATE_ORDER", "dmy, mdy or ymd", apply_date_order },
    { "--null", "NULL", "the text that stands for NULL", apply_null },
    { "--no-header", "NO_HEADER", NULL, apply_no_header },
    { "--keep-blank-rows", "KEEP_BLANK_ROWS", NULL, apply_keep_blank_rows },
    { "--skip-unknown", "SKIP_UNKNOWN", NULL, apply_skip_unknown },
    { "--continuous", "CONTINUOUS", NULL, apply_continuous },
};

const struct import_option *import_find_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (strcmp(name, options[i].name) == 0 || strcasecmp(name, options[i].word) == 0)
            return &options[i];
    }
    return NULL;
}

const char *import_set_option(struct import_request *request, const char *name, const char *value)
{
    const struct import_option *option = import_find_option(name);
    return option->apply(request, value) ? NULL : option->takes;
}

const char *import_spelling(const struct import_request *request, const char *name)
{
    return request->is_command ? import_find_option(name)->word : name;
}
