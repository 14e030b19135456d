/* Loading a file into a table: --import and the IMPORT command. It loads the right values, or else nothing,
 * with a message that names the option that settles the doubt. */
#ifndef SHELL_IMPORT_H
#define SHELL_IMPORT_H

#include "shell/core/shell.h"

enum import_format {
    IMPORT_ANY_FORMAT,
    IMPORT_CSV,
    IMPORT_TSV, /* with backslash escapes; a spreadsheet's is CSV with tabs */
    IMPORT_JSONL,
    IMPORT_LINES,
    IMPORT_SPREADSHEET /* CSV with the apostrophes that --format spreadsheet adds */
};

enum date_order {
    DATES_ANY_ORDER,
    DATES_DMY,
    DATES_MDY,
    DATES_YMD
};

/* What the user has said. Whatever is zero was not said. */
struct import_request {
    const char *path;  /* "-" for standard input */
    const char *table; /* its SQL name, perhaps with a list of columns */
    const char *encoding;
    const char *null_text;
    enum import_format format;
    enum date_order date_order;
    unsigned long header_line;
    char delimiter;
    char decimal_mark;
    bool no_header;
    bool keep_blank_rows;
    bool keep_totals;
    bool skip_unknown;
    bool continuous;
    bool is_command; /* messages spell options as IMPORT does */
};

/* Applies an option of the command line. Gives NULL, or else what it takes. */
const char *import_set_option(struct import_request *request, const char *name, const char *value);

enum outcome import_run(struct shell *shell, const struct import_request *request);
enum exit_status import_task(struct shell *shell, const struct import_request *request); /* --import */
enum outcome import_command(struct shell *shell, const char *arguments);

#endif
