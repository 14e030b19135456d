/* The options of an import, and reading them from an IMPORT command. */
#include "shell/import/import.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/import/table.h"
#include "shell/report.h"
#include "shell/text.h"

struct import_option {
    const char *name;
    const char *word;  /* in IMPORT */
    const char *takes; /* NULL if it has no value */
    bool (*apply)(struct import_request *request, const char *value);
};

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
    size_t length = import_target_length(value);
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

static const struct import_option *find_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (strcmp(name, options[i].name) == 0 || strcasecmp(name, options[i].word) == 0)
            return &options[i];
    }
    return NULL;
}

const char *import_set_option(struct import_request *request, const char *name, const char *value)
{
    const struct import_option *option = find_option(name);
    return option->apply(request, value) ? NULL : option->takes;
}

const char *import_spelling(const struct import_request *request, const char *name)
{
    return request->is_command ? find_option(name)->word : name;
}

/* ---- The command ---- */

struct words {
    const char *rest;
    char *copies; /* room for every word that is left */
};

static bool at_end(struct words *words)
{
    mx_split split = { 0 };
    size_t length = strlen(words->rest);
    words->rest += mx_split_statement(words->rest, length, &split) == MX_SPLIT_EMPTY ? length : split.start;
    return words->rest[0] == '\0' || words->rest[0] == ';';
}

static const char *take(struct words *words, size_t length)
{
    char *copy = words->copies;
    memcpy(copy, words->rest, length);
    copy[length] = '\0';
    words->copies += length + 1;
    words->rest += length;
    return copy;
}

/* A bare word or an SQL string; NULL if there is none. */
static const char *next_word(struct words *words)
{
    if (at_end(words))
        return NULL;
    char quote = words->rest[0];
    if (quote != '\'' && quote != '"')
        return take(words, strcspn(words->rest, TEXT_BLANKS ";"));
    const char *word = words->copies;
    for (words->rest++; words->rest[0] != '\0'; words->rest++) {
        if (words->rest[0] == quote && *++words->rest != quote)
            break;
        *words->copies++ = words->rest[0];
    }
    *words->copies++ = '\0';
    return word;
}

static bool parse_option(struct shell *shell, struct words *words, struct import_request *request)
{
    const char *word = next_word(words);
    const struct import_option *option = find_option(word);
    if (option == NULL) {
        report_error(shell, ERROR_SYNTAX, "IMPORT has no option %s. Write IMPORT 'file' INTO table.", word);
        return false;
    }
    const char *value = "";
    if (option->apply == apply_table)
        value = at_end(words) ? NULL : take(words, import_target_length(words->rest));
    else if (option->takes != NULL)
        value = next_word(words);
    if (value != NULL && option->apply(request, value))
        return true;
    report_error(shell, ERROR_SYNTAX, "%s takes %s.", option->word, option->takes);
    return false;
}

static enum outcome parse_and_run(struct shell *shell, struct words *words)
{
    struct import_request request = { .path = next_word(words), .is_command = true };
    while (!at_end(words)) {
        if (!parse_option(shell, words, &request))
            return OUTCOME_FAILED;
    }
    if (request.path == NULL || request.table == NULL)
        report_error(shell, ERROR_SYNTAX, "Write IMPORT 'file' INTO table.");
    else if (strcmp(request.path, "-") == 0)
        report_error(shell, ERROR_SYNTAX, "IMPORT takes a file. For standard input, run mxci --import -.");
    else
        return import_run(shell, &request);
    return OUTCOME_FAILED;
}

enum outcome import_command(struct shell *shell, const char *arguments)
{
    char *copies = malloc(2 * strlen(arguments) + 2);
    if (copies == NULL) {
        report_error(shell, ERROR_NO_MEMORY, "Out of memory.");
        return OUTCOME_FAILED;
    }
    enum outcome outcome = parse_and_run(shell, &(struct words){ .rest = arguments, .copies = copies });
    free(copies);
    return outcome;
}
