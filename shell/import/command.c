/* Reading an IMPORT command into a request. */
#include <stdlib.h>
#include <string.h>

#include "shell/command.h"
#include "shell/import/options.h"
#include "shell/import/table.h"
#include "shell/report.h"
#include "shell/scan.h"

enum {
    MOST_OPTIONS = 32
};

struct parser {
    struct scan scan;
    struct import_request request;
    char *values[MOST_OPTIONS]; /* that the request points into */
    int count;
};

static char *need_target(struct scan *scan, const char *wanted)
{
    size_t length = table_target_length(scan->next);
    if (length == 0) {
        scan_expected(scan, wanted);
        return NULL;
    }
    char *target = strndup(scan->next, length);
    if (target == NULL)
        command_out_of_memory(scan->shell);
    scan->next = scan_skip(scan->next + length);
    return target;
}

static const struct import_option *need_option(struct scan *scan)
{
    char *word = scan_need_word(scan, "an option");
    const struct import_option *option = word != NULL ? import_find_option(word) : NULL;
    if (word != NULL && option == NULL)
        report_error(scan->shell, ERROR_SYNTAX, "IMPORT has no option %s. Write IMPORT 'file' INTO table.",
                     word);
    free(word);
    return option;
}

static bool parse_option(struct parser *parser)
{
    struct scan *scan = &parser->scan;
    if (parser->count == MOST_OPTIONS) {
        report_error(scan->shell, ERROR_LIMIT, "IMPORT takes at most %d options.", MOST_OPTIONS);
        return false;
    }
    const struct import_option *option = need_option(scan);
    if (option == NULL)
        return false;
    char **value = &parser->values[parser->count++];
    if (option->takes != NULL) {
        *value = (strcmp(option->word, "INTO") == 0 ? need_target : scan_need_word)(scan, option->takes);
        if (*value == NULL)
            return false;
    }
    if (option->apply(&parser->request, *value))
        return true;
    report_error(scan->shell, ERROR_SYNTAX, "%s takes %s.", option->word, option->takes);
    return false;
}

static bool parse_options(struct parser *parser)
{
    while (!scan_at_end(&parser->scan)) {
        if (!parse_option(parser))
            return false;
    }
    return parser->request.table != NULL || scan_expected(&parser->scan, "INTO");
}

enum outcome import_command(struct shell *shell, const char *arguments)
{
    struct parser parser = { .scan = { shell, arguments } };
    char *path = scan_need_path(&parser.scan);
    parser.request = (struct import_request){ .path = path, .is_command = true };
    enum outcome outcome = OUTCOME_FAILED;
    if (path != NULL && strcmp(path, "-") == 0)
        report_error(shell, ERROR_SYNTAX, "IMPORT takes a file. For standard input, run mxci --import -.");
    else if (path != NULL && parse_options(&parser))
        outcome = import_run(shell, &parser.request);
    for (int i = 0; i < parser.count; i++)
        free(parser.values[i]);
    free(path);
    return outcome;
}
