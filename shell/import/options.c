/* The options of an import, and the IMPORT command, which spells --date-order as DATE_ORDER. */
#include <stdlib.h>

#include "shell/core/command.h"
#include "shell/core/scan.h"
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

static bool apply_header_line(struct import_request *request, const char *value)
{
    char *end;
    request->header_line = strtoul(value, &end, 10);
    return is_digit(value[0]) && *end == '\0' && request->header_line > 0;
}

#define FLAG(member) .flag = offsetof(struct import_request, member)

static const struct option {
    const char *name;
    const char *word;
    const char *takes;                                                /* NULL for a flag */
    bool (*apply)(struct import_request *request, const char *value); /* false if it is not what it takes */
    size_t flag;
} options[] = {
    { "--into", "INTO", "a table's name, perhaps with (columns)", .apply = apply_table },
    { "--input-format", "INPUT_FORMAT", "csv, tsv, jsonl, lines or spreadsheet", .apply = apply_format },
    { "--encoding", "ENCODING", "a name such as windows-1250", .apply = apply_encoding },
    { "--delimiter", "DELIMITER", "one ASCII character, or tab", .apply = apply_delimiter },
    { "--decimal", "DECIMAL", "point or comma", .apply = apply_decimal },
    { "--date-order", "DATE_ORDER", "dmy, mdy or ymd", .apply = apply_date_order },
    { "--null", "NULL", "the text that stands for NULL", .apply = apply_null },
    { "--header-line", "HEADER_LINE", "a line's number, from 1", .apply = apply_header_line },
    { "--no-header", "NO_HEADER", FLAG(no_header) },
    { "--keep-blank-rows", "KEEP_BLANK_ROWS", FLAG(keep_blank_rows) },
    { "--keep-totals", "KEEP_TOTALS", FLAG(keep_totals) },
    { "--skip-unknown", "SKIP_UNKNOWN", FLAG(skip_unknown) },
    { "--continuous", "CONTINUOUS", FLAG(continuous) },
};

static const struct option *find_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (strcmp(name, options[i].name) == 0 || strcasecmp(name, options[i].word) == 0)
            return &options[i];
    }
    return NULL;
}

const char *import_set_option(struct import_request *request, const char *name, const char *value)
{
    const struct option *option = find_option(name);
    if (option->takes == NULL)
        *(bool *)((char *)request + option->flag) = true;
    return option->takes == NULL || option->apply(request, value) ? NULL : option->takes;
}

static char *need_target(struct scan *scan, const char *wanted)
{
    size_t length = table_target_length(scan->next);
    char *target = length > 0 || scan_expected(scan, wanted) ? strndup(scan->next, length) : NULL;
    if (length > 0 && target == NULL)
        command_out_of_memory(scan->shell);
    scan->next = scan_skip(scan->next + length);
    return target;
}

/* `values` keeps the last value of each option, for the request to point into. */
static bool parse_option(struct scan *scan, struct import_request *request, char **values)
{
    char *word = scan_need_word(scan, "an option");
    const struct option *option = word != NULL ? find_option(word) : NULL;
    if (word != NULL && option == NULL)
        report_error(scan->shell, ERROR_SYNTAX, "IMPORT has no option %s. Write IMPORT 'file' INTO table.",
                     word);
    free(word);
    if (option == NULL)
        return false;
    char **value = &values[option - options];
    if (option->takes != NULL) {
        free(*value);
        *value = (option->apply == apply_table ? need_target : scan_need_word)(scan, option->takes);
        if (*value == NULL)
            return false;
    }
    if (import_set_option(request, option->name, *value) == NULL)
        return true;
    report_error(scan->shell, ERROR_SYNTAX, "%s takes %s.", option->word, option->takes);
    return false;
}

enum outcome import_command(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    char *values[COUNT_OF(options)] = { 0 };
    char *path = scan_need_path(&scan);
    struct import_request request = { .path = path, .is_command = true };
    bool valid = path != NULL && strcmp(path, "-") != 0;
    if (path != NULL && !valid)
        report_error(shell, ERROR_SYNTAX, "IMPORT takes a file. For standard input, run mxci --import -.");
    while (valid && !scan_at_end(&scan))
        valid = parse_option(&scan, &request, values);
    valid = valid && (request.table != NULL || scan_expected(&scan, "INTO"));
    enum outcome outcome = valid ? import_run(shell, &request) : OUTCOME_FAILED;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        free(values[i]);
    free(path);
    return outcome;
}
