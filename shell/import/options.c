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

enum option {
    INTO,
    INPUT_FORMAT,
    ENCODING,
    DELIMITER,
    DECIMAL,
    DATE_ORDER,
    NULL_TEXT,
    HEADER_LINE
};

#define FLAG(member) .flag = offsetof(struct import_request, member)

static const struct {
    const char *name;
    const char *word;
    const char *takes; /* NULL for a flag */
    size_t flag;
} options[] = {
    [INTO] = { "--into", "INTO", .takes = "a table's name, perhaps with (columns)" },
    [INPUT_FORMAT] = { "--input-format", "INPUT_FORMAT", .takes = "csv, tsv, jsonl, lines or spreadsheet" },
    [ENCODING] = { "--encoding", "ENCODING", .takes = "a name such as windows-1250" },
    [DELIMITER] = { "--delimiter", "DELIMITER", .takes = "one ASCII character, or tab" },
    [DECIMAL] = { "--decimal", "DECIMAL", .takes = "point or comma" },
    [DATE_ORDER] = { "--date-order", "DATE_ORDER", .takes = "dmy, mdy or ymd" },
    [NULL_TEXT] = { "--null", "NULL", .takes = "the text that stands for NULL" },
    [HEADER_LINE] = { "--header-line", "HEADER_LINE", .takes = "a line's number, from 1" },
    { "--no-header", "NO_HEADER", FLAG(no_header) },
    { "--keep-blank-rows", "KEEP_BLANK_ROWS", FLAG(keep_blank_rows) },
    { "--keep-totals", "KEEP_TOTALS", FLAG(keep_totals) },
    { "--skip-unknown", "SKIP_UNKNOWN", FLAG(skip_unknown) },
    { "--continuous", "CONTINUOUS", FLAG(continuous) },
};

/* False if the value is not what the option takes. */
static bool apply(struct import_request *request, int option, const char *value)
{
    switch (option) {
    case INTO:
        request->table = value;
        return value[0] != '\0' && table_target_length(value) == strlen(value);
    case INPUT_FORMAT:
        request->format =
            choice(value, (const char *[]){ "csv", "tsv", "jsonl", "lines", "spreadsheet", NULL });
        return request->format != IMPORT_ANY_FORMAT;
    case ENCODING:
        request->encoding = value;
        return value[0] != '\0' && strchr(value, '/') == NULL; /* iconv's //IGNORE would drop text */
    case DELIMITER:
        value = choice(value, (const char *[]){ "tab", "\\t", NULL }) > 0 ? "\t" : value;
        request->delimiter = value[0];
        return strlen(value) == 1 && (unsigned char)value[0] < 0x80 && strchr("\"\r\n", value[0]) == NULL;
    case DECIMAL:
        request->decimal_mark = "\0.,.,"[choice(value, (const char *[]){ "point", "comma", ".", ",", NULL })];
        return request->decimal_mark != '\0';
    case DATE_ORDER:
        request->date_order = choice(value, (const char *[]){ "dmy", "mdy", "ymd", NULL });
        return request->date_order != DATES_ANY_ORDER;
    case NULL_TEXT:
        request->null_text = value;
        return true;
    case HEADER_LINE:
        request->header_line = strtoul(value, NULL, 10);
        return request->header_line > 0 && strspn(value, "0123456789") == strlen(value);
    default:
        *(bool *)((char *)request + options[option].flag) = true;
        return true;
    }
}

const char *import_set_option(struct import_request *request, const char *name, const char *value)
{
    int option = 0;
    while (strcmp(name, options[option].name) != 0)
        option++;
    return apply(request, option, value) ? NULL : options[option].takes;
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
    int option = 0;
    while (!scan_words(scan, options[option].word)) {
        if (++option == COUNT_OF(options))
            return scan_expected(scan, "INTO or an option");
    }
    const char *takes = options[option].takes;
    if (takes != NULL) {
        free(values[option]);
        values[option] = option == INTO ? need_target(scan, takes) : scan_need_word(scan, takes);
        if (values[option] == NULL)
            return false;
    }
    if (apply(request, option, takes != NULL ? values[option] : ""))
        return true;
    report_error(scan->shell, ERROR_SYNTAX, "%s takes %s.", options[option].word, takes);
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
